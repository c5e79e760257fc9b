"""From Outlook's .msg and .pst files to records."""
