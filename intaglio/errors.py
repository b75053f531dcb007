"""Errors that are the user's to fix."""


class InputError(Exception):
    """Bad input or set-up. The message is one line, names the cause and is shown as it is."""


class LimitExceeded(InputError):
    """Input past a stated limit. The message names the limit and its setting."""
