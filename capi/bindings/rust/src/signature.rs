use std::fmt;
use std::str::FromStr;

use crate::element::receive;
use crate::ffi::{c_string, text, Handle};
use crate::{sys, Args, DType, Error, Params, Result};

c_enum! {
    /// Where a signature's types came from, which says how much a launch can check.
    SignatureOrigin else Other {
        /// The compiler, which gives the full C++ types.
        Compiler = CUPOLA_SIGNATURE_COMPILER,
        /// A precompiled C++ kernel's name. An enum or a struct is known by its size alone.
        MangledName = CUPOLA_SIGNATURE_MANGLED_NAME,
        /// The caller's word.
        Declared = CUPOLA_SIGNATURE_DECLARED,
        /// Nowhere: only the sizes are known.
        Sizes = CUPOLA_SIGNATURE_SIZES,
    }
}

c_enum! {
    /// What a parameter is.
    ParamKind else Other {
        /// Only its size is known.
        Unknown = CUPOLA_PARAM_UNKNOWN,
        /// A number, a `bool` or an enum.
        Scalar = CUPOLA_PARAM_SCALAR,
        /// A pointer.
        Pointer = CUPOLA_PARAM_POINTER,
        /// A struct.
        Struct = CUPOLA_PARAM_STRUCT,
    }
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParamInfo {
    /// Such as `const float*`, or `8 bytes`.
    pub text: String,
    /// Among the kernel's parameters, in bytes.
    pub offset: usize,
    /// In bytes.
    pub size: usize,
    /// In bytes, where it is known.
    pub alignment: Option<usize>,
    /// What it is.
    pub kind: ParamKind,
    /// A scalar's type, or that of a pointer's elements; none for a pointer that takes any slice.
    pub dtype: Option<DType>,
    /// Whether it points to `const`.
    pub read_only: bool,
}

/// A kernel's parameters. It displays as `saxpy(float, const float*, float*, int)`, and `parse` lays
/// one out from types such as `const u64*, f32`, with no device.
#[derive(Debug)]
pub struct Signature {
    handle: Handle<sys::cupola_signature_s>,
    text: String,
    param_count: usize,
    size: usize,
    origin: SignatureOrigin,
}

impl Signature {
    pub(crate) fn adopt(raw: sys::cupola_signature) -> Result<Self> {
        let handle = Handle(raw);
        let info = unsafe { get_info!(cupola_signature_get_info(raw)) }?;
        Ok(Self {
            text: unsafe { text(info.text) },
            param_count: info.param_count,
            size: info.size,
            origin: SignatureOrigin::from_raw(info.origin),
            handle,
        })
    }

    /// The size of all the parameters, in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Where its types came from.
    pub fn origin(&self) -> SignatureOrigin {
        self.origin
    }

    /// The parameters, in order.
    pub fn params(&self) -> Result<Vec<ParamInfo>> {
        let param = |index| {
            let raw = unsafe { get_info!(cupola_signature_get_param(self.as_raw(), index)) }?;
            Ok(ParamInfo {
                text: unsafe { text(raw.text) },
                offset: raw.offset,
                size: raw.size,
                alignment: (raw.alignment != 0).then_some(raw.alignment),
                kind: ParamKind::from_raw(raw.kind),
                dtype: (raw.type_ != sys::CUPOLA_TYPE_NONE).then_some(DType(raw.type_)),
                read_only: raw.read_only != 0,
            })
        };
        (0..self.param_count).map(param).collect()
    }

    /// Checks `params` as a launch does, and gives the bytes that the kernel would get.
    pub fn pack(&self, params: impl Params) -> Result<Vec<u8>> {
        let mut bytes = vec![0u8; self.size];
        Args::with(&params, self.lacks_types(), |args, count| {
            receive(&mut bytes, |destination, size| unsafe {
                call!(cupola_signature_pack(self.as_raw(), args, count, destination, size))
            })
        })?;
        Ok(bytes)
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_signature {
        self.handle.0
    }

    #[inline]
    pub(crate) fn lacks_types(&self) -> bool {
        self.origin == SignatureOrigin::Sizes
    }
}

impl FromStr for Signature {
    type Err = Error;

    fn from_str(types: &str) -> Result<Self> {
        let types = c_string("the list of types", types)?;
        Self::adopt(unsafe { get!(cupola_signature_parse(types.as_ptr())) }?)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}
