"""A struct is checked member by member, wherever the compiler can list the members."""

import ctypes

import numpy as np
import pytest
from support import kernel_of

import cupola
from cupola import float32, float64, int16, int32, struct, uint32

SOURCE = """
struct Inner { double weight; short tags[2]; };
struct Particle { float3 at; const float* mass; Inner inner[2]; int id; };
struct Base { int a; };
struct Derived : Base { float b; };
struct Flags { unsigned low : 4, high : 4; float value; };
struct Hidden { __device__ float get() const { return value; } private: float value; };
struct Either { union { int i; float f; }; float rest; };
struct Table { float values[600]; int count; };
__global__ void vector(float3 v, float* out) { *out = v.x + v.y + v.z; }
extern "C" __global__ void particle(int skip, Particle p, float* out) {
  *out = p.at.z + *p.mass + p.inner[1].weight + p.inner[1].tags[1] + p.id;
}
__global__ void derived(Derived d, float* out) { *out = d.a + d.b; }
__global__ void flags(Flags f, float* out) { *out = f.high + f.value; }
__global__ void hidden(Hidden h, float* out) { *out = h.get(); }
__global__ void either(Either e, float* out) { *out = e.f + e.rest; }
__global__ void table(Table t, float* out) { *out = t.values[599] + t.count; }
__global__ void shape(dim3 d, float* out) { *out = d.x * d.y * d.z; }
__global__ void plain(float x, float* out) { *out = x; }
__device__ Derived setting;
__device__ float weights[2];
"""


@pytest.fixture
def module(context):
    return context.compile(SOURCE)


@pytest.fixture
def run(module):
    def launch(name, *args):
        out = cupola.zeros(1, float32)
        module.kernel(name).launch(1, 1, *args, out)
        return out.item()

    return launch


def three(kind):
    class Three(ctypes.Structure):
        _fields_ = [("x", kind), ("rest", kind * 2)]

    return Three(1, (2, 3))


def spellings(dtype, c_type):
    record = np.array((1, (2, 3)), [("x", dtype), ("rest", dtype, 2)])
    return (
        struct(dtype(1), dtype(2), dtype(3)),
        struct((dtype(1), dtype(2), dtype(3))),
        record,
        record[()],
        three(c_type),
    )


def test_a_vector_takes_its_own_type_however_it_is_spelled(run):
    for right in spellings(float32, ctypes.c_float):
        assert run("vector", right) == 6
    for wrong in spellings(int32, ctypes.c_int):
        with pytest.raises(TypeError, match=r"member 1 is a scalar of i32, but float3 has f32 at byte 0"):
            run("vector", wrong)
    assert run("shape", struct(uint32(2), uint32(3), uint32(4))) == 24
    with pytest.raises(TypeError, match="dim3 has u32 at byte 0"):
        run("shape", struct(float32(2), float32(3), float32(4)))


def test_bytes_are_checked_by_their_size_alone(run):
    assert run("vector", np.float32([1, 2, 3]).tobytes()) == 6
    assert run("vector", struct(float32(1), np.float32([2, 3]).tobytes())) == 6


def test_nested_structs_arrays_and_pointers_are_checked(run):
    def particle(mass_type=float32, tag=int16, identity=int32):
        inner = struct(float64(100), (tag(0), tag(1000)))
        at = struct(float32(0), float32(0), float32(1))
        return struct(at, cupola.full(1, 10, mass_type), (inner, inner), identity(10_000))

    assert run("particle", 0, particle()) == 11_111
    for wrong, message in (
        (particle(mass_type=float64), "member 2 is an array, but Particle has a pointer to f32 at byte 16"),
        (particle(tag=cupola.float16), "a scalar of f16, but Particle has i16 at byte 32"),
        (particle(identity=float32), "member 4 is a scalar of f32, but Particle has i32 at byte 56"),
    ):
        with pytest.raises(TypeError, match=message):
            run("particle", 0, wrong)


def test_a_base_class_and_a_long_array_are_checked(run):
    assert run("derived", struct(int32(1), float32(2))) == 3
    with pytest.raises(TypeError, match="Derived has i32 at byte 0"):
        run("derived", struct(float32(1), int32(2)))
    assert run("table", struct((float32(1),) * 600, int32(2))) == 3
    with pytest.raises(TypeError, match="Table has i32 at byte 2400"):
        run("table", struct((float32(1),) * 601))


def test_what_cannot_be_listed_takes_any_type(run):
    assert run("flags", struct(uint32(0x30), float32(1))) == 4
    assert run("hidden", struct(float32(2))) == 2
    assert run("either", struct(float32(1), float32(2))) == 3
    assert run("either", struct(int32(0), float32(2))) == 2
    with pytest.raises(TypeError, match="Either has f32 at byte 4"):
        run("either", struct(int32(0), int32(2)))


def test_a_struct_for_a_plain_number_and_a_pack_are_checked(run):
    assert run("plain", struct(float32(2))) == 2
    with pytest.raises(TypeError, match="float has f32 at byte 0"):
        run("plain", struct(int32(2)))
    pack = cupola.ScalarPack()
    pack.push(int32(1))
    pack.push(int32(2))
    with pytest.raises(TypeError, match="argument 1 has i32, but Derived has f32 at byte 4"):
        run("derived", pack)


def test_a_variable_is_checked_as_a_parameter_is(module):
    module.set_variable("setting", struct(int32(1), float32(2)))
    with pytest.raises(TypeError, match="Derived has f32 at byte 4"):
        module.set_variable("setting", struct(int32(1), int32(2)))
    module.set_variable("weights", np.array((1, 2), "f4,f4"))
    assert module.variable("weights").numpy().tolist() == [1, 2]
    with pytest.raises(TypeError, match=r"float\[2\] has f32 at byte 4"):
        module.set_variable("weights", np.array((1, 2), "f4,i4"))


def test_a_packed_record_suits_a_packed_struct():
    kernel = kernel_of("""
        #pragma pack(1)
        struct Packed { char tag; float value; short more; char last; };
        __global__ void k(Packed p, float* out) { *out = p.tag + p.value + p.more + p.last; }""")
    out = cupola.zeros(1, float32)
    kernel.launch(1, 1, np.array((1, 2, 3, 4), "i1,f4,i2,u1"), out)
    assert out.item() == 10
