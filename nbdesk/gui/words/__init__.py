"""The Words tab: the vocabulary, and the user's own rules."""
