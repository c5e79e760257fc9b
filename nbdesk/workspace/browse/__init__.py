"""Finding, sorting and grouping messages."""
