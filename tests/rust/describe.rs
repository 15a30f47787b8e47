//! Prints what the compiler makes of each name in things.rs, as describe.cpp does for C.

use std::any::type_name;
use std::mem::{align_of, size_of, MaybeUninit};
use std::ptr::addr_of;

use cupola::sys::{self, Api};

fn pointee_name<T>(_: *const T) -> &'static str {
    type_name::<T>()
}

macro_rules! constant {
    ($name:ident) => {
        println!("{} = {}", stringify!($name), sys::$name)
    };
}

macro_rules! function {
    ($name:ident) => {{
        let api = MaybeUninit::<Api>::uninit();
        println!("{}: {}", stringify!($name), pointee_name(unsafe { addr_of!((*api.as_ptr()).$name) }))
    }};
}

macro_rules! alias {
    ($name:ident) => {
        println!("{}: {}", stringify!($name), type_name::<sys::$name>())
    };
}

macro_rules! layout {
    ($name:ident) => {
        println!("{}: {} aligned to {}", stringify!($name), size_of::<sys::$name>(), align_of::<sys::$name>())
    };
}

macro_rules! field {
    ($name:ident, $($path:ident).+) => {{
        let whole = MaybeUninit::<sys::$name>::uninit();
        let field = unsafe { addr_of!((*whole.as_ptr()).$($path).+) };
        let path = concat!(stringify!($name), $(".", stringify!($path)),+);
        println!("{path}: {} at {}", pointee_name(field), field as usize - whole.as_ptr() as usize)
    }};
}

fn main() {
    include!("things.rs")
}
