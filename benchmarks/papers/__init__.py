"""The published methods that Intaglio builds on, each run by its own protocol."""
