"""Thunderbird's mail folders, in which an index (.msf) lies beside each mailbox."""
