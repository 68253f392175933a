"""Errors that end a command with a message in place of a traceback."""


class UsageError(Exception):
    """Bad usage or input. The message names the cause; the command exits with code 2."""


class ProgramError(Exception):
    """The C program gave up. `said` is its messages, or None if it has shown them itself."""

    def __init__(self, status: int, said: str | None) -> None:
        super().__init__(status, said)
        self.status = status
        self.said = said
