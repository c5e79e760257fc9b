"""A workspace on disk: SQLite holds the truth, and everything else can be rebuilt from it."""
