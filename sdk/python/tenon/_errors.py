"""The exceptions. Each carries the library's own message."""


class Error(RuntimeError):
    """A plugin, a device or a write failed. Also the base class of tenon's other exceptions."""


class UnsupportedError(Error):
    """The request is valid, but tenon or its backends do not support it."""


class InvalidError(Error, ValueError):
    """A bad argument, model or input, or one that exceeds a limit."""


class NotFoundError(Error, LookupError):
    """A file, a plugin or an entry point does not exist."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class CancelledError(Error):
    """The run was cancelled, or exceeded its time limit."""


def type_for(status: int) -> type[Error]:
    by_status = [UnsupportedError, InvalidError, NotFoundError, OutOfMemoryError, CancelledError]
    return dict(enumerate(by_status, start=1)).get(status, Error)
