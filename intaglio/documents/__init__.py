"""Document types, and finding, recognizing and following a document in a capture."""
