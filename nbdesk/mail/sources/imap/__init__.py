"""An IMAP account as a source. Start with `source.py`."""
