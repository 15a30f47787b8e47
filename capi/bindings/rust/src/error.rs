use std::fmt;

use crate::ffi::text;
use crate::sys;

/// The result of anything that calls the library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

c_enum! {
    /// Why a call failed: the C interface's statuses.
    ErrorKind else Other {
        /// A value that the call does not take.
        InvalidValue = CUPOLA_ERROR_INVALID_VALUE,
        /// A handle that was released through the C interface.
        InvalidHandle = CUPOLA_ERROR_INVALID_HANDLE,
        /// An index or range outside its object, a size that overflows, or a number that does not fit.
        OutOfRange = CUPOLA_ERROR_OUT_OF_RANGE,
        /// An argument of the wrong type, size or access, or the wrong number of them.
        TypeMismatch = CUPOLA_ERROR_TYPE_MISMATCH,
        /// Past a limit of the device, the kernel or Cupola.
        LimitExceeded = CUPOLA_ERROR_LIMIT_EXCEEDED,
        /// No kernel, variable, type or file has that name.
        NotFound = CUPOLA_ERROR_NOT_FOUND,
        /// The device or the host has too little memory. The context stays usable.
        OutOfMemory = CUPOLA_ERROR_OUT_OF_MEMORY,
        /// The source does not compile. The message holds the compiler's log.
        Compile = CUPOLA_ERROR_COMPILE,
        /// PTX, a cubin or a fatbin that is damaged, or is not for this device.
        InvalidBinary = CUPOLA_ERROR_INVALID_BINARY,
        /// There is no such device.
        NoDevice = CUPOLA_ERROR_NO_DEVICE,
        /// Cupola's library, the driver or a compiler is missing or too old.
        MissingDependency = CUPOLA_ERROR_MISSING_DEPENDENCY,
        /// This device or back end cannot do that.
        Unsupported = CUPOLA_ERROR_UNSUPPORTED,
        /// A kernel crashed, or a collective failed. From then on every context of that device gives this.
        DeviceFault = CUPOLA_ERROR_DEVICE_FAULT,
        /// The object, or the driver, was inherited through `fork`.
        Forked = CUPOLA_ERROR_FORKED,
        /// Any other failure of the CUDA driver.
        Driver = CUPOLA_ERROR_DRIVER,
        /// The operating system refused a file, a process or a thread.
        System = CUPOLA_ERROR_SYSTEM,
        /// A bug in Cupola.
        Internal = CUPOLA_ERROR_INTERNAL,
        /// The call is not possible now: during a capture, say, or inside a stream's callback.
        InvalidState = CUPOLA_ERROR_INVALID_STATE,
        /// In the checking mode: a kernel has a bug, or two streams race.
        CheckFailed = CUPOLA_ERROR_CHECK_FAILED,
        /// The ranks of a communicator did not all arrive in time, or NCCL or MPI refused a call.
        Communication = CUPOLA_ERROR_COMMUNICATION,
    }
}

/// A refused or failed call.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of your own, such as one that abandons a capture.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    /// The kind of cause, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, for people.
    pub fn message(&self) -> &str {
        &self.message
    }

    #[inline]
    pub(crate) fn check(api: &sys::Api, status: sys::cupola_status) -> Result<()> {
        match status {
            sys::CUPOLA_OK => Ok(()),
            _ => Err(Self::last(api, status)),
        }
    }

    #[cold]
    fn last(api: &sys::Api, status: sys::cupola_status) -> Self {
        let message = unsafe { text((api.cupola_last_error)()) };
        Self::new(ErrorKind::from_raw(status), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

// `main` and `unwrap` print this form, so a compiler's log must keep its lines in it.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}
