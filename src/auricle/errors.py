"""The error that stands for a user's mistake rather than a bug."""


class AuricleError(Exception):
    """Bad input. The message names the cause and the remedy, and is shown without a traceback."""
