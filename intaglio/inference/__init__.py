"""Model bundles, and running their networks."""
