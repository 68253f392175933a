"""Errors that end a command with a message in place of a traceback."""


class UsageError(Exception):
    """Bad usage or input. The message names the cause; the command exits with code 2."""
