"""The error that a user can put right."""


class LivemerError(Exception):
    """Its message is one line that names the cause and the remedy."""


class ArgumentError(LivemerError, ValueError):
    """A value that the Python interface cannot take."""


class LivemerWarning(UserWarning):
    """Something that the user should know, though the work goes on."""
