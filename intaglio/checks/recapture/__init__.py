"""Screens, prints and scans, told by ridge filters and by peaks in the spectrum."""

from intaglio.checks.recapture.check import CHECK

__all__ = ["CHECK"]
