"""Opening inputs, writing outputs safely, and tables in both directions."""
