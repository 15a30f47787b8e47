//! The C interface as it is, for what the safe types lack. The C headers give each contract.
//!
//! Functions are fields of [`Api`]. A name that is a Rust keyword ends in `_`.
//!
//! ```
//! let api = cupola::sys::api()?;
//! assert_eq!(unsafe { (api.cupola_abi_version)() }, cupola::sys::CUPOLA_ABI_VERSION);
//! # Ok::<(), cupola::Error>(())
//! ```
#![allow(missing_docs, missing_debug_implementations, non_camel_case_types)]

macro_rules! functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        /// Every function of the loaded library.
        #[non_exhaustive]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter: $type),*) $(-> $result)?,)*
        }

        impl Api {
            /// Fails with the name of the first function that `library` lacks. The pointers are
            /// valid only while it stays loaded.
            pub(crate) unsafe fn resolve(library: &libloading::Library) -> Result<Self, &'static str> {
                Ok(Self {
                    $($name: crate::library::function(library, stringify!($name))?,)*
                })
            }
        }
    };
}

#[rustfmt::skip]
mod generated;

pub use crate::library::api;
pub use generated::*;
