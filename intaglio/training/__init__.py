"""Fitting and exporting models. Serving code never imports this."""
