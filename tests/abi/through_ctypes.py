"""Launches a kernel with nothing but ctypes: the structs are plain enough for `struct` to fill."""

import array
import ctypes
import struct
from ctypes import byref, c_size_t, c_void_p

CUPOLA_F32, ARG_REAL, ARG_SLICE = 10, 4, 5

library = ctypes.CDLL("libcupola.so.1")
library.cupola_last_error.restype = ctypes.c_char_p


def call(name, *args):
    if getattr(library, f"cupola_{name}")(*args) != 0:
        raise RuntimeError(library.cupola_last_error().decode())


def make(name, *args):
    handle = c_void_p()
    call(name, *args, byref(handle))
    return handle


context = make("context_create", b"auto")
stream = make("stream_create", context)
module = make(
    "module_compile", context, b"__global__ void scale(float a, float* x) { x[threadIdx.x] *= a; }", None
)
scale = make("module_get_kernel", module, b"scale")

values = array.array("f", [1, 2, 3])
memory, size = c_void_p(values.buffer_info()[0]), c_size_t(12)
x = ctypes.create_string_buffer(40)
call("buffer_slice", make("buffer_create", stream, CUPOLA_F32, c_size_t(3)), c_size_t(0), c_size_t(3), x)
call("upload", stream, x, memory, size)

args = struct.pack("iid48x", ARG_REAL, 0, 2.5) + struct.pack("ii40s16x", ARG_SLICE, 0, x.raw)
config = struct.pack("7N", 56, 1, 1, 1, 3, 1, 1)  # its size, the grid and the block; the rest takes defaults
call("launch", stream, scale, config, args, c_size_t(2))
call("download", stream, memory, size, x)
print(values.tolist())
