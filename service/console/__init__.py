"""The review console: pages rendered on the server, which load nothing from elsewhere."""
