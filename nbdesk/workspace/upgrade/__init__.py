"""Bringing what an earlier nbdesk stored up to date: its format, its reading of the mail, and its tokens."""
