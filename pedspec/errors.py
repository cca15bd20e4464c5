"""Failures that are reported as a message, never as a traceback."""


class PedspecError(Exception):
    """pedspec could not run. The message says why, and what to do."""

    exit_status = 2


class InputError(PedspecError):
    """The answer is no: the spec, or a file that it names, is wrong."""

    exit_status = 1
