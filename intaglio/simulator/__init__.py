"""Fictional documents, and the cameras, screens, printers and scanners that see them."""
