"""Plumbing that knows nothing of ontologies."""
