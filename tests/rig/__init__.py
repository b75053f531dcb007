"""Real servers and processes for the tests and the fault benchmark, all on free loopback ports."""
