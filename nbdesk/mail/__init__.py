"""Mail as programs store it: from files to records, and from records to messages."""
