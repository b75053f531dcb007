"""Measuring a release on labelled captures, and setting its thresholds from them."""
