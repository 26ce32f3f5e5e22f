"""Learning one corpus's habits from its annotations, and following them."""
