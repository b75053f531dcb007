"""Alembic's scripts. `intaglio migrate` runs them."""
