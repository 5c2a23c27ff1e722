"""The exceptions. Each carries the library's own message."""


class Error(RuntimeError):
    """A plugin, a device or a write failed. Also the base of the others."""


class UnsupportedError(Error):
    """Valid, but not something that tenon or its backends can do."""


class InvalidError(Error, ValueError):
    """A bad argument, model or input, or one that is past a limit."""


class NotFoundError(Error, LookupError):
    """A file, a plugin or an entry point does not exist."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class CancelledError(Error):
    """The run was cancelled, or passed its time limit."""


def type_for(status: int) -> type[Error]:
    by_status = [UnsupportedError, InvalidError, NotFoundError, OutOfMemoryError, CancelledError]
    return dict(enumerate(by_status, start=1)).get(status, Error)
