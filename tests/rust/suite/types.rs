use cupola::ErrorKind::*;
use cupola::{convert, DType, E2M1x2, Flex32, Plain, Result, Scalar, TypeKind, TypeUses};
use cupola::{BF16, E2M1, E2M3, E3M2, E4M3, E5M2, F16, TF32, UE8M0};

use crate::support::refused;

#[test]
fn each_rust_type_has_the_librarys_name_size_and_alignment() -> Result<()> {
    macro_rules! check {
        ($($type:ty),*) => {$(
            let info = DType::of::<$type>()?.info()?;
            assert_eq!(info.name, stringify!($type).to_lowercase());
            assert_eq!((info.size, info.alignment), (std::mem::size_of::<$type>(), std::mem::align_of::<$type>()));
        )*};
    }
    check!(i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, bool);
    check!(E2M1, E2M3, E3M2, E4M3, E5M2, UE8M0, F16, BF16, Flex32, TF32, E2M1x2);
    assert_eq!((DType::of::<usize>()?, DType::of::<isize>()?), (DType::U64, DType::I64));
    assert_eq!(DType::of::<[u16; 3]>()?.to_string(), "opaque<6, 2>");
    Ok(())
}

#[test]
fn a_type_of_the_users_can_stand_for_a_built_in_one() -> Result<()> {
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    struct Half(u16);
    unsafe impl Plain for Half {
        const DTYPE: Option<DType> = Some(DType::F16);
    }
    assert_eq!(convert::<f32, _>(&[Half(0xc100)])?, [-2.5]);
    Ok(())
}

#[test]
fn types_parse_promote_and_give_their_limits() -> Result<()> {
    assert_eq!(("__half".parse::<DType>()?, "float32".parse::<DType>()?), (DType::F16, DType::F32));
    refused("f17".parse::<DType>(), NotFound, "f17");
    assert_eq!(DType::U8.promote(DType::I8)?, DType::I16);
    let (real, integer) = (DType::F32.info()?, DType::I8.info()?);
    assert_eq!(
        (real.kind, real.highest, real.epsilon),
        (TypeKind::Float, f32::MAX.into(), f32::EPSILON.into())
    );
    assert_eq!((integer.integer_min, integer.integer_max, integer.has_nan), (-128, 127, false));
    let support = cupola::type_uses("auto", DType::F32)?;
    assert!(support.uses.contains(TypeUses::ARITHMETIC | TypeUses::ATOMIC_ADD));
    assert!(!cupola::type_uses("auto", DType::TF32)?
        .uses
        .contains(TypeUses::ARITHMETIC | TypeUses::CONVERSION));
    Ok(())
}

#[test]
fn values_convert_on_the_host() -> Result<()> {
    assert_eq!(F16::from_f64(1.5)?.to_bits(), 0x3e00);
    assert_eq!(E4M3::from_f64(1e9)?.to_f64()?, 448.0);
    assert_eq!(convert::<bool, _>(&[0, 256])?, [false, true]);
    assert_eq!(convert::<E2M1x2, _>(&[0.5, 6.0])?, [E2M1x2::from_bits(0x71)]);
    assert_eq!(convert::<f32, _>(&[E2M1x2::from_bits(0x71)])?, [0.5, 6.0]);
    refused(convert::<E2M1x2, _>(&[0.5]), InvalidValue, "whole number");
    assert!(convert::<[u8; 3], _>(&[1]).unwrap_err().message().contains("opaque<3, 1>"));
    Ok(())
}

#[test]
fn a_scalar_of_a_chosen_type_equals_rusts_own_and_must_fit() -> Result<()> {
    assert_eq!(Scalar::from_int(DType::I16, -2)?, Scalar::from(-2i16));
    assert_eq!(Scalar::from_uint(DType::U64, u64::MAX)?, Scalar::from(u64::MAX));
    assert_eq!(Scalar::from_bool(DType::F32, true)?, Scalar::from(1.0f32));
    refused(Scalar::from_int(DType::U8, 256), OutOfRange, "256");
    Ok(())
}
