"""One module or folder a check. `contract` says what a check is."""
