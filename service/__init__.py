"""The front doors: command line, HTTP API, review console and supervisor."""
