"""The textbook models on the bench: runs with any settings, the search for α, and the steps from text to counts."""
