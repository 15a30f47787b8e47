"""The exceptions. Each derives from Error, and from the built-in that Python users expect."""


class Error(Exception):
    """The base of every error that Cupola raises."""


class InvalidValueError(Error, ValueError):
    """A value that the call does not take, such as shapes that do not broadcast."""


class InvalidHandleError(Error, ValueError):
    """The object has been closed."""


class OutOfRangeError(Error, IndexError, ValueError, OverflowError):
    """An index, an axis or a range outside its object, or a number that does not fit its type."""


class InvalidIndexError(Error, IndexError, TypeError):
    """Something that cannot index an array."""


class TypeMismatchError(Error, TypeError):
    """An argument of the wrong type, or the wrong number of them."""


class LimitError(Error, ValueError):
    """Past a limit of the device, the kernel or Cupola."""


class NotFoundError(Error, LookupError, ValueError):
    """No kernel, variable or type has that name."""


class NoSuchFileError(NotFoundError, FileNotFoundError):
    """There is no such file."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has too little memory. The context stays usable."""


class CompileError(Error, ValueError):
    """The source does not compile. The message holds the compiler's log."""


class InvalidBinaryError(Error, ValueError):
    """PTX, a cubin or a fatbin that is damaged, or is not for this device."""


class NoDeviceError(Error, RuntimeError, ValueError):
    """There is no such device."""


class MissingDependencyError(Error, RuntimeError):
    """The library, the driver or a compiler is missing. The message says what to install."""


class UnsupportedError(Error, NotImplementedError):
    """This device or back end cannot do that."""


class MissingFunctionError(UnsupportedError, TypeError):
    """One of NumPy's functions got an Array, and Cupola has no such function."""


class DeviceFaultError(Error, RuntimeError):
    """A kernel crashed, or a collective failed. Every context of that device raises this from then on."""


class ForkedError(Error, RuntimeError):
    """The object, or the driver, was inherited through fork()."""


class DriverError(Error, RuntimeError):
    """Any other failure of the CUDA driver."""


class OperatingSystemError(Error, OSError):
    """The operating system refused a file, a process or a thread."""


class InternalError(Error, RuntimeError):
    """A bug in Cupola."""


class InvalidStateError(Error, RuntimeError):
    """The call is not possible now: during a capture, say, or inside a stream's callback."""


class CheckFailedError(Error, RuntimeError):
    """In the checking mode: a kernel has a bug, or two streams race. See `Context.findings`."""


class CommunicationError(Error, RuntimeError):
    """The ranks of a communicator did not all arrive in time, or NCCL or MPI refused a call."""


class ExchangeError(Error, BufferError):
    """An array cannot be shared with another library in the way that was asked."""


class NeedsCopyError(ExchangeError, InvalidValueError):
    """A tensor is on another device than was asked for, and copying it was ruled out."""


class UnsupportedTensorError(ExchangeError, TypeMismatchError):
    """A tensor has an element type that an array cannot hold."""


# By cupola_status.
BY_STATUS: dict[int, type[Error]] = {
    1: InvalidValueError,
    2: InvalidHandleError,
    3: OutOfRangeError,
    4: TypeMismatchError,
    5: LimitError,
    6: NotFoundError,
    7: OutOfMemoryError,
    8: CompileError,
    9: InvalidBinaryError,
    10: NoDeviceError,
    11: MissingDependencyError,
    12: UnsupportedError,
    13: DeviceFaultError,
    14: ForkedError,
    15: DriverError,
    16: OperatingSystemError,
    17: InternalError,
    18: InvalidStateError,
    19: CheckFailedError,
    20: CommunicationError,
}
