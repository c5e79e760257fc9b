"""One message explained: the tinted text, and the reasons beside it."""
