"""Handing sorted mail back as mailboxes or a table."""
