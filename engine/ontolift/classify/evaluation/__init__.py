"""Cross-validation, and the measures and curves that come of it."""
