"""The Bench tab, the accuracy of a scored table, and the steps from text to counts."""
