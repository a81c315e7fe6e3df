"""The library's errors, which the compiled part raises by name."""


class Error(Exception):
    """The base of everything that Kernwell raises."""


class UsageError(Error, ValueError):
    """An argument or option that the call cannot accept."""


class FileError(Error, OSError):
    """A file that cannot be read or understood."""


class DeviceError(Error, RuntimeError):
    """A device or its driver is missing or has failed."""

    code: int = 0
    """The driver's own status, or 0 if no driver call failed."""


class CompileError(DeviceError):
    """A kernel's source did not compile. The message holds the compiler's log."""


class OutOfMemoryError(DeviceError, MemoryError):
    """The job does not fit the device's memory."""


class KernwellWarning(UserWarning):
    """The job was done, but not quite as asked: on another device, or without some edges."""
