"""Parsing and tokenizing in batches, on worker processes. Importing and classifying share it."""
