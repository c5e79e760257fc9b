"""What can go wrong in the user's situation. Any other exception is a bug of ours."""


class NbdeskError(Exception):
    """A refusal. Its text is a sentence for the user that names the thing and the cause."""


class Cancelled(NbdeskError):
    """The user stopped a long task."""
