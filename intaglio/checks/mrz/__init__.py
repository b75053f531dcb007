"""Reading and validating the machine-readable zone."""
