"""The error that users are meant to read."""


class PitwatchError(Exception):
    """Pitwatch could not do what was asked. The message says why, in words fit to show."""
