//! The bytes that values become. Expected layouts are C's, written out.

use cupola::ErrorKind::*;
use cupola::{
    Address, Args, Buffer, ByValue, DType, Params, Result, Scalar, ScalarPack, Signature, SliceMut, BF16, F16,
};

use crate::support::{kernel, refused, run, stream};

fn packed(types: &str, params: impl Params) -> Result<Vec<u8>> {
    types.parse::<Signature>()?.pack(params)
}

fn ints(count: usize) -> String {
    vec!["i32"; count].join(", ")
}

fn counting(count: i32) -> Vec<u8> {
    (0..count).flat_map(i32::to_le_bytes).collect()
}

#[test]
fn each_scalar_has_its_own_type_and_bytes() -> Result<()> {
    macro_rules! check {
        ($($type:ident),*) => {$(
            for value in [$type::MIN, $type::MAX] {
                assert_eq!(packed(stringify!($type), value)?, value.to_le_bytes());
                refused(packed("bool", value), TypeMismatch, concat!("a scalar of ", stringify!($type)));
            }
        )*};
    }
    check!(i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);
    assert_eq!(packed("bool, bool", (true, false))?, [1, 0]);
    assert_eq!(packed("f16", F16::from_bits(0x3c01))?, [0x01, 0x3c]);
    assert_eq!(packed("bf16", Scalar::from_real(DType::BF16, 1.0)?)?, [0x80, 0x3f]);
    refused(packed("f16", BF16::default()), TypeMismatch, "a scalar of bf16");
    Ok(())
}

#[test]
fn a_size_takes_the_parameters_type_if_it_fits() -> Result<()> {
    assert_eq!(packed("i32", 7usize)?, [7, 0, 0, 0]);
    assert_eq!(packed("u64", usize::MAX)?, [255; 8]);
    assert_eq!(packed("i16", -2isize)?, [254, 255]);
    refused(packed("i32", 1usize << 31), OutOfRange, "2147483648");
    refused(packed("u32", -1isize), OutOfRange, "-1");
    Ok(())
}

#[test]
fn tuples_arrays_boxes_and_references_flatten_in_order() -> Result<()> {
    assert_eq!(packed("", ())?, []);
    assert_eq!(packed(&ints(16), (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))?, counting(16));
    let boxed: Box<dyn Params> = Box::new((4, Some(5)));
    let nested = ((), ((0,), [[1], [2]]), &&3, boxed, &mut [6, 7][..], vec![8], [0; 0]);
    assert_eq!(packed(&ints(9), nested)?, counting(9));
    assert_eq!(packed(&ints(300), (0..300).collect::<Vec<i32>>())?, counting(300));
    Ok(())
}

#[test]
fn a_byte_string_or_plain_data_is_one_parameter() -> Result<()> {
    assert_eq!(packed("opaque<3, 1>", b"abc")?, b"abc");
    assert_eq!(packed("u8, opaque<2, 1>, u8", (1u8, vec![2u8, 3], &b"\x04"[..]))?, [1, 2, 3, 4]);
    assert_eq!(packed("opaque<12, 4>", ByValue([0, 1, 2]))?, counting(3));
    refused(packed("i32", b"abc"), TypeMismatch, "3 bytes");
    Ok(())
}

#[test]
fn plain_data_past_the_room_on_the_stack_keeps_its_order() -> Result<()> {
    let bytes = counting(2250);
    let parts: Vec<&[u8]> = bytes.chunks(3000).collect();
    assert_eq!(packed("opaque<3000, 1>, opaque<3000, 1>, opaque<3000, 1>", parts)?, bytes);
    Ok(())
}

struct Pushes<F>(F);

impl<F: Fn(&mut Args)> Params for Pushes<F> {
    fn append_to(&self, args: &mut Args) {
        self.0(args);
    }
}

#[test]
fn a_struct_is_laid_out_by_cs_rules_from_temporaries() -> Result<()> {
    // struct alignas(32) { uint8_t a; struct { uint16_t b[2]; } inner; size_t c; int32_t d[1]; }, then a size.
    let value = Pushes(|args: &mut Args| {
        args.push_aligned_struct(32, |members| {
            members.push(&1u8);
            members.push_struct(|inner| inner.push(&[2u16, 3]));
            members.push(&4usize);
            members.push_bytes(vec![5i32; 1].as_slice());
        });
    });
    let mut expected = [0; 33];
    for (offset, byte) in [(0, 1), (2, 2), (4, 3), (8, 4), (16, 5), (32, 6)] {
        expected[offset] = byte;
    }
    assert_eq!(packed("opaque<32, 32>, u8", (value, 6usize))?, expected);
    Ok(())
}

#[test]
fn a_pointer_gets_its_slices_address_or_null() -> Result<()> {
    let buffer = Buffer::<f32>::zeros(&stream(), 4)?;
    let params = (buffer.slice(1..)?, None::<&Buffer<f32>>, Address(256));
    let expected = [buffer.address()? + 4, 0, 256].map(u64::to_le_bytes).concat();
    assert_eq!(packed("const f32*, f32*, void*", params)?, expected);
    refused(packed("const f64*", &buffer), TypeMismatch, "a slice of f32");
    Ok(())
}

#[test]
fn only_exclusive_access_makes_a_writable_pointer() -> Result<()> {
    let mut buffer = Buffer::<f32>::zeros(&stream(), 4)?;
    let shared = Buffer::<f32>::zeros(&stream(), 4)?;
    packed("const f32*, f32*", (&shared, &mut buffer))?;
    packed("f32*", Box::new(Some([buffer.as_slice_mut()])))?;
    packed("f32*", &mut (&mut buffer,))?;

    let read_only = |result| refused(result, TypeMismatch, "read-only");
    read_only(packed("f32*", &shared));
    read_only(packed("f32*", shared.as_slice()));
    read_only(packed("f32*", (&buffer.as_slice_mut(),)));
    read_only(packed("f32*", (&(&mut buffer,),)));
    #[allow(clippy::needless_borrows_for_generic_args)] // the outer borrow is what is tested
    read_only(packed("f32*", &mut &shared));
    Ok(())
}

#[test]
fn an_error_counts_arguments_as_they_were_written() {
    refused(packed(&ints(3), (0, 1, 2.0)), TypeMismatch, "argument 3 is a scalar of f64");
    refused(packed(&ints(3), ((0, 1.0), 2)), TypeMismatch, "argument 1, member 2 is");
    refused(packed(&ints(3), (0, 1)), TypeMismatch, "takes 3 arguments, but got 2");
}

struct Image<'a> {
    pixels: SliceMut<'a, i32>,
    size: [i32; 2],
}

impl Params for Image<'_> {
    fn append_to(&self, args: &mut Args) {
        args.push_struct(|members| {
            members.push(&self.pixels);
            members.push(&self.size);
        });
    }
}

#[test]
fn a_kernel_reads_a_struct_that_holds_a_slice_and_a_scalar_pack() -> Result<()> {
    let stream = stream();
    let mut pack = ScalarPack::new()?;
    pack.push(7)?;
    pack.push(1.5f32)?;
    pack.extend_from_slice(&[8, 9])?;
    let source = pack.declaration("Info")?
        + "struct Image { int* pixels; int size[2]; };
        __global__ void paint(Image image, const __grid_constant__ Info info) {
          image.pixels[0] = image.size[0] * image.size[1];
          image.pixels[1] = info.f32[0] * info.i32[1] + info.i32[2];
        }";
    let mut pixels = Buffer::zeros(&stream, 2)?;
    let image = Image { pixels: pixels.as_slice_mut(), size: [640, 480] };
    run(&stream, &kernel(&stream, &source), 1, (image, &pack))?;
    assert_eq!(pixels.to_vec(&stream)?, [307_200, 21]);
    Ok(())
}

#[test]
fn a_pack_groups_by_type_pads_and_is_empty_once_finished() -> Result<()> {
    let mut pack = ScalarPack::new()?;
    pack.push(7u8)?;
    pack.push(1.0f32)?;
    pack.push(8u8)?;
    assert_eq!(pack.word_count()?, 2);
    assert_eq!(pack.finish()?, [0, 0, 0x80, 0x3f, 0, 0, 0, 0, 7, 8, 0, 0, 0, 0, 0, 0]);
    assert_eq!(pack.finish()?, []);
    pack.push(true)?;
    pack.clear()?;
    assert_eq!(pack.word_count()?, 0);
    Ok(())
}
