"""Icons, stopword lists and the sample mailbox; installed as `nbdesk.resources`."""
