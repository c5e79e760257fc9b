"""Testing models on labelled mail that they have not seen."""
