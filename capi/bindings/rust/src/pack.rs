use crate::args::blank_arg;
use crate::element::{bytes_of, receive};
use crate::ffi::{c_string, text, Handle};
use crate::{sys, Args, DType, Element, Params, Result, Scalar};

/// Gathers scalars of mixed types into one kernel parameter.
///
/// They are grouped by type, in the order of the C interface's type constants, and keep their push
/// order within a type. Each group is padded to 8 bytes. A launch does not empty the pack.
#[derive(Debug)]
pub struct ScalarPack(Handle<sys::cupola_pack_s>);

impl ScalarPack {
    /// An empty pack.
    pub fn new() -> Result<Self> {
        unsafe { get!(cupola_pack_create()) }.map(|raw| Self(Handle(raw)))
    }

    /// Adds one value.
    pub fn push(&mut self, value: impl Into<Scalar>) -> Result<()> {
        let arg = value.into().to_arg();
        unsafe { call!(cupola_pack_push(self.as_raw(), &arg)) }
    }

    /// Adds values of one built-in type.
    pub fn extend_from_slice<T: Element>(&mut self, values: &[T]) -> Result<()> {
        let (dtype, bytes) = (DType::of::<T>()?, bytes_of(values));
        let (data, size) = (bytes.as_ptr().cast(), bytes.len());
        unsafe { call!(cupola_pack_push_bytes(self.as_raw(), dtype.0, data, size)) }
    }

    /// The length in 8-byte words.
    pub fn word_count(&self) -> Result<usize> {
        unsafe { get!(cupola_pack_get_word_count(self.as_raw())) }
    }

    /// CUDA source for `struct name`, which reads the present contents.
    pub fn declaration(&self, name: &str) -> Result<String> {
        let name = c_string("the struct's name", name)?;
        unsafe { Ok(text(get!(cupola_pack_get_declaration(self.as_raw(), name.as_ptr()))?)) }
    }

    /// Gives the pack's bytes, and empties it.
    pub fn finish(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.finish_into(&mut bytes)?;
        Ok(bytes)
    }

    /// As [`finish`](Self::finish), in place of the contents of `bytes`. Both keep their storage, so
    /// filling them again allocates nothing.
    pub fn finish_into(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.resize(self.word_count()? * 8, 0);
        receive(bytes, |destination, size| {
            unsafe { get!(cupola_pack_finish(self.as_raw(), destination, size)) }.map(drop)
        })
    }

    /// Empties the pack, and keeps its storage.
    pub fn clear(&mut self) -> Result<()> {
        unsafe { call!(cupola_pack_clear(self.as_raw())) }
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_pack {
        self.0 .0
    }
}

impl Params for ScalarPack {
    fn append_to(&self, args: &mut Args) {
        let mut arg = blank_arg(sys::CUPOLA_ARG_PACK);
        arg.value.pack = self.as_raw();
        args.push_raw(arg);
    }
}
