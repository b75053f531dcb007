"""Thin tasks made from the table of steps, the reconciler, and webhook delivery."""
