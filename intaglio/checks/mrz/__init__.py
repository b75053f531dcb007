"""Reading and validating the machine-readable zone."""

from intaglio.checks.mrz.check import CHECK, Zone, find_zone

__all__ = ["CHECK", "Zone", "find_zone"]
