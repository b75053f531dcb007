"""Whether the type's own hologram lit up, moved as diffraction does, and covered one portrait."""

from intaglio.checks.hologram.check import CHECK

__all__ = ["CHECK"]
