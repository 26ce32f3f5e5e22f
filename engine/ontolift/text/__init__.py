"""What a word is, how it is spelled, and the lists of words that rules share."""
