use std::any::Any;
use std::os::raw::c_void;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::{fmt, mem, ptr, slice};

use super::operand::Sealed;
use super::{Array, Op, Operand};
use crate::ffi::{blank, Handle};
use crate::{sys, Error, ErrorKind, Result, Stream};

const MOST_RESULTS: usize = 256;

/// A number that a function under [`Jit`] has. A float is a parameter: its value may differ in each call.
#[derive(Clone, Copy)]
pub struct Number(sys::cupola_arg);

impl Operand for Number {}

impl Sealed for Number {
    fn to_arg(&self) -> sys::cupola_arg {
        self.0
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Number")
    }
}

/// What a function under [`Jit`] gets.
pub struct JitCall<'a> {
    stream: Stream,
    args: &'a [sys::cupola_arg],
}

impl JitCall<'_> {
    /// The stream for new arrays and for launches.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    fn arg(&self, index: usize, is_array: bool) -> Result<sys::cupola_arg> {
        let found = self.args.get(index).filter(|arg| (arg.kind == sys::CUPOLA_ARG_ARRAY) == is_array);
        let wanted = if is_array { "an array" } else { "a number" };
        found
            .copied()
            .ok_or_else(|| Error::new(ErrorKind::TypeMismatch, format!("argument {index} is not {wanted}")))
    }

    /// The argument at `index`, which must be an array.
    pub fn array(&self, index: usize) -> Result<Array> {
        let raw = unsafe { self.arg(index, true)?.value.array };
        Array::adopt(&self.stream, unsafe { get!(cupola_array_index(raw, ptr::null(), 0)) }?)
    }

    /// The argument at `index`, which must be a number.
    pub fn number(&self, index: usize) -> Result<Number> {
        self.arg(index, false).map(Number)
    }

    /// Arithmetic on numbers, which keeps a parameter one.
    pub fn apply(&self, op: Op, operands: &[&dyn Operand]) -> Result<Number> {
        let raw: Vec<_> = operands.iter().map(|operand| operand.to_arg()).collect();
        unsafe { get!(cupola_jit_parameter_apply(self.stream.as_raw(), op as i32, raw.as_ptr(), raw.len())) }
            .map(Number)
    }

    /// Its value. The recording then serves only calls in which it has the same.
    pub fn read(&self, number: Number) -> Result<f64> {
        unsafe { get!(cupola_jit_parameter_read(self.stream.as_raw(), &number.0)) }
    }
}

impl fmt::Debug for JitCall<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "JitCall with {} arguments", self.args.len())
    }
}

type Function = dyn Fn(&JitCall<'_>) -> Result<Vec<Array>> + Send + Sync;

/// A function that runs once for each kind of arguments, and whose work is replayed after that.
///
/// ```
/// # let stream = cupola::Stream::new(&cupola::Context::new("auto")?)?;
/// let scale = cupola::Jit::new(|call| Ok(vec![(call.array(0)? * call.number(1)?)?]))?;
/// let x = cupola::Array::from_host(&stream, &[2], &[1.0f32, 2.0])?;
/// assert_eq!(scale.call(&stream, &[&x, &3.0])?[0].to_vec::<f32>()?, [3.0, 6.0]);
/// # Ok::<(), cupola::Error>(())
/// ```
pub struct Jit {
    handle: Handle<sys::cupola_jit_s>,
    function: Box<Function>,
}

struct Running<'a> {
    function: &'a Function,
    stream: &'a Stream,
    error: Option<Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl Running<'_> {
    fn results(
        &self,
        stream: sys::cupola_stream,
        args: &[sys::cupola_arg],
    ) -> Result<Vec<Handle<sys::cupola_array_s>>> {
        let is_callers = stream == self.stream.as_raw();
        let stream =
            if is_callers { self.stream.clone() } else { Stream::adopt(self.stream.context(), stream) };
        let arrays = (self.function)(&JitCall { stream, args })?;
        if arrays.len() > MOST_RESULTS {
            let message = format!("jit: a function may return at most {MOST_RESULTS} arrays");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let copy =
            |array: &Array| unsafe { get!(cupola_array_index(array.as_raw(), ptr::null(), 0)) }.map(Handle);
        arrays.iter().map(copy).collect()
    }

    unsafe extern "C" fn run(
        stream: sys::cupola_stream,
        args: *const sys::cupola_arg,
        count: usize,
        results: *mut sys::cupola_jit_results,
        user: *mut c_void,
    ) -> sys::cupola_status {
        let running = &mut *user.cast::<Running<'_>>();
        let args = if count == 0 { &[] } else { slice::from_raw_parts(args, count) };
        match catch_unwind(AssertUnwindSafe(|| running.results(stream, args))) {
            Ok(Ok(handles)) => {
                (*results).count = handles.len();
                for (index, handle) in handles.into_iter().enumerate() {
                    (*results).arrays.add(index).write(handle.0);
                    mem::forget(handle);
                }
                return sys::CUPOLA_OK;
            }
            Ok(Err(error)) => running.error = Some(error),
            Err(panic) => running.panic = Some(panic),
        }
        sys::CUPOLA_ERROR_INVALID_STATE
    }
}

impl Jit {
    /// Nothing is recorded until the first call.
    pub fn new(
        function: impl Fn(&JitCall<'_>) -> Result<Vec<Array>> + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self { handle: Handle(unsafe { get!(cupola_jit_create()) }?), function: Box::new(function) })
    }

    /// Queues the function's work for these arrays and numbers, and gives its results.
    pub fn call(&self, stream: &Stream, args: &[&dyn Operand]) -> Result<Vec<Array>> {
        let raw: Vec<_> = args.iter().map(|arg| arg.to_arg()).collect();
        let mut running = Running { function: &*self.function, stream, error: None, panic: None };
        let user = (&mut running as *mut Running<'_>).cast();
        let mut handles = [ptr::null_mut(); MOST_RESULTS];
        let mut results = sys::cupola_jit_results {
            arrays: handles.as_mut_ptr(),
            capacity: handles.len(),
            ..unsafe { blank() }
        };
        let outcome = unsafe {
            call!(cupola_jit_call(
                stream.as_raw(),
                self.handle.0,
                Some(Running::run),
                user,
                raw.as_ptr(),
                raw.len(),
                &mut results
            ))
        };
        if let Some(panic) = running.panic {
            resume_unwind(panic);
        }
        running.error.map_or(outcome, Err)?;
        Array::adopt_all(stream, handles[..results.count].to_vec())
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Jit").field(&self.handle).finish()
    }
}
