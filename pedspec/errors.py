"""Failures that are reported as a message, never as a traceback."""


class PedspecError(Exception):
    """pedspec could not run. The message says why, and what to do."""

    exit_status = 2

    def __reduce__(self) -> tuple[object, ...]:
        """Leave a worker whole. The default would call a subclass with the message alone, and break the pool."""
        return Exception.__new__, (type(self), *self.args), self.__dict__


class InputError(PedspecError):
    """The answer is no: the spec, or a file that it names, is wrong."""

    exit_status = 1
