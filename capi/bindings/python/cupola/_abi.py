"""The C interface's structs, constants and functions. tests/python/test_abi.py holds them to the headers."""

import ctypes
from ctypes import (
    POINTER,
    c_char,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
)
from enum import IntEnum
from typing import Any

ABI_VERSION = 1
MAX_ARG_DEPTH = 32
MAX_RANK = 16
ARG_SCALAR, ARG_INT, ARG_UINT, ARG_REAL, ARG_SLICE, ARG_ADDRESS = range(1, 7)
ARG_BYTES, ARG_STRUCT, ARG_GROUP, ARG_PACK, ARG_ARRAY = range(7, 12)
ACCESS_READ, ACCESS_WRITE = 1, 2
ARRAY_READ_ONLY, ARRAY_CONTIGUOUS, ARRAY_PENDING, ARRAY_SHARED = 1, 2, 4, 8
BACKEND_CUDA = 2
COPY_IF_NEEDED, COPY_ALWAYS, COPY_NEVER = range(3)
EVENT_NO_TIMING = 1
INDEX_RANGE, INDEX_POINT, INDEX_NEW_AXIS, INDEX_ELLIPSIS = range(4)
INDEX_OPEN = -(2**63)
LAUNCH_COOPERATIVE = 1
SLICE_READ_ONLY = 1

# An enumeration's members in lower case, from the value 0.
DEPENDENCY = (None, "driver", "nvrtc", "cublaslt", "host_compiler", "nvcc")
KIND = (None, "float", "signed", "unsigned", "bool", "opaque")
LOG = ("off", "error", "warning", "info", "debug")
MEMORY = ("pool", "plain", "pinned", "foreign")
PARAM = ("unknown", "scalar", "pointer", "struct")
REDUCE = (None, "sum", "prod", "min", "max", "mean", "var", "std", "all", "any", "argmin", "argmax")
SIGNATURE = (None, "compiler", "mangled_name", "declared", "sizes")
# A set's members, from its lowest bit.
USE = (
    "conversion",
    "arithmetic",
    "dot_product",
    "buffer",
    "atomic_load_store",
    "atomic_add",
    "atomic_min_max",
)


class Op(IntEnum):
    ABS, NEGATIVE, POSITIVE, SIGN, SQUARE, SQRT, EXP, EXPM1, LOG, LOG1P, LOG2, LOG10 = range(1, 13)
    FLOOR, CEIL, ROUND, TRUNC, SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH = range(13, 26)
    ASINH, ACOSH, ATANH, ISNAN, ISINF, ISFINITE, LOGICAL_NOT, BITWISE_INVERT = range(26, 34)
    SIGNBIT, RECIPROCAL = range(34, 36)
    ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, REMAINDER, POW, LOG_BASE, ATAN2 = range(101, 110)
    MINIMUM, MAXIMUM, EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL = range(110, 118)
    LOGICAL_AND, LOGICAL_OR, LOGICAL_XOR, BITWISE_AND, BITWISE_OR, BITWISE_XOR = range(118, 124)
    BITWISE_LEFT_SHIFT, BITWISE_RIGHT_SHIFT, HYPOT, COPYSIGN, LOGADDEXP = range(124, 129)
    WHERE, CLIP = range(201, 203)


STRUCTS: dict[str, Any] = {}


def _struct(c_name: str, /, **fields: Any) -> Any:
    STRUCTS[c_name] = type(c_name, (ctypes.Structure,), {"_fields_": list(fields.items())})
    return STRUCTS[c_name]


def _sized(c_name: str, /, **fields: Any) -> Any:
    return _struct(c_name, struct_size=c_size_t, **fields)


# fmt: off
RawSlice = _struct("slice", buffer=c_void_p, byte_offset=c_uint64, count=c_uint64, type=c_int32,
                   flags=c_uint32, reserved=c_uint64)
RawArg = _struct("arg", kind=c_int32, type=c_int32, value=c_uint64 * 5, reserved=c_uint64 * 2)
RawChunks = _struct("chunks", rest=RawSlice, length=c_uint64, reserved=c_uint64 * 2)
TypeBinding = _struct("type_binding", name=c_char_p, type=c_int32, uses=c_uint32)
Header = _struct("header", name=c_char_p, text=c_char_p)
CompileOptions = _sized("compile_options", name=c_char_p, flags=POINTER(c_char_p), flag_count=c_size_t,
                        instantiations=POINTER(c_char_p), instantiation_count=c_size_t,
                        types=POINTER(TypeBinding), type_count=c_size_t, include_paths=POINTER(c_char_p),
                        include_path_count=c_size_t, headers=POINTER(Header), header_count=c_size_t)
_sized("array_info", rank=c_size_t, shape=POINTER(c_int64), strides=POINTER(c_int64), count=c_size_t,
       type=c_int32, flags=c_uint32)
_sized("binary_info", image=c_void_p, image_size=c_size_t, log=c_char_p, kernel_count=c_size_t)
_sized("cache_info", path=c_char * 4096, problem=c_char * 512, entry_count=c_size_t, size=c_size_t,
       limit=c_size_t)
_sized("dependency_info", path=c_char * 4096, version=c_char * 128)
_sized("program", paths=POINTER(c_char_p), path_count=c_size_t, host_flags=POINTER(c_char_p),
       host_flag_count=c_size_t, arguments=POINTER(c_char_p), argument_count=c_size_t, on_finding=c_void_p,
       user=c_void_p)
_sized("buffer_info", count=c_size_t, size=c_size_t, type=c_int32, memory=c_int32)
ContextOptions = _sized("context_options", check=c_uint64)
_FindingPlace = _struct("finding_place", action=c_char_p, file=c_char_p, source=c_char_p, line=c_uint64,
                        thread=c_uint32 * 3, block=c_uint32 * 3)
_sized("finding", kind=c_int32, is_warning=c_int32, kernel=c_char_p, summary=c_char_p, memory=c_char_p,
       text=c_char_p, place_count=c_size_t, places=_FindingPlace * 2)
_sized("context_stats", launches=c_uint64, compiles=c_uint64, cache_hits=c_uint64, bytes_in_use=c_uint64)
_sized("device_info", id=c_char * 32, name=c_char * 256, uuid=c_uint8 * 16, backend=c_int32,
       compute_major=c_int32, compute_minor=c_int32, multiprocessor_count=c_int32, total_memory=c_size_t,
       warp_size=c_size_t, max_threads_per_block=c_size_t, max_block=c_size_t * 3, max_grid=c_size_t * 3,
       max_shared_bytes=c_size_t, max_param_bytes=c_size_t, max_cluster_blocks=c_size_t)
_sized("graph_info", launch_count=c_size_t)
_sized("kernel_info", name=c_char_p, max_threads_per_block=c_size_t, max_dynamic_shared_bytes=c_size_t,
       static_shared_bytes=c_size_t, local_bytes=c_size_t, registers=c_size_t)
_sized("memory_stats", in_use=c_size_t, peak_in_use=c_size_t, held=c_size_t, limit=c_size_t,
       device_free=c_size_t, device_total=c_size_t)
_sized("param_info", text=c_char_p, offset=c_size_t, size=c_size_t, alignment=c_size_t, kind=c_int32,
       type=c_int32, read_only=c_int32, padding=c_uint32)
_sized("signature_info", text=c_char_p, param_count=c_size_t, size=c_size_t, origin=c_int32, padding=c_uint32)
_sized("type_info", name=c_char * 32, kind=c_int32, packing=c_uint32, size=c_size_t, bits=c_size_t,
       alignment=c_size_t, integer_min=c_int64, integer_max=c_uint64, lowest=c_double, highest=c_double,
       smallest_normal=c_double, smallest_positive=c_double, epsilon=c_double, has_infinity=c_int32,
       has_nan=c_int32)
ReduceOptions = _sized("reduce_options", axes=c_char_p, axis_count=c_size_t, keepdims=c_int32, type=c_int32,
                       correction=c_double)

# Each function that returns a status, without "cupola_". A letter is a parameter: p a pointer or a handle,
# s a string, i and I 32-bit and q and Q 64-bit integers (a capital is unsigned), and d a double. After ">"
# come the outputs: letters, or the names of structs.
FUNCTIONS = {
    "log_set_level": "i", "log_set_callback": "pp", "stop_callbacks": "",
    "type_get_info": "i>type_info", "type_parse": "s>i", "type_opaque": "QQ>i", "type_promote": "ii>i",
    "convert": "ipipQ",
    "scalar_from_int": "iq>arg", "scalar_from_uint": "iQ>arg", "scalar_from_real": "id>arg",
    "scalar_from_bool": "ii>arg",
    "device_count": ">Q", "device_get_info": "s>device_info", "device_get_type_uses": "si>I,I",
    "context_create": "s>p", "context_release": "p", "context_get_device_info": "p>device_info",
    "context_get_stats": "p>context_stats", "context_get_memory_stats": "p>memory_stats",
    "context_set_memory_limit": "pQ", "context_trim": "pQ", "context_can_access_peer": "pp>i",
    "context_enable_peer_access": "pp", "context_get_native": "p>p", "context_set_fusion": "pi",
    "context_get_fusion": "p>i", "context_create_with": "sp>p", "context_is_checking": "p>i",
    "context_get_finding_count": "p>Q", "context_get_finding": "pQ>finding",
    "stream_create": "p>p", "stream_create_with_priority": "pi>p", "stream_wrap": "pppp>p",
    "stream_release": "p", "stream_query": "p>i", "stream_synchronize": "p", "stream_add_callback": "ppp",
    "stream_record_event": "pp", "stream_wait_event": "pp", "stream_get_native": "p>p",
    "stream_begin_capture": "p", "stream_end_capture": "p>p",
    "event_create": "pI>p", "event_release": "p", "event_query": "p>i", "event_synchronize": "p",
    "event_get_elapsed_ms": "pp>d", "event_get_native": "p>p",
    "graph_release": "p", "graph_get_info": "p>graph_info", "graph_replay": "pp", "graph_set_args": "pQpQ",
    "graph_get_native": "p>p",
    "buffer_create": "piQ>p", "buffer_create_in": "piiQ>p", "buffer_wrap": "pQiQpp>p",
    "buffer_register": "ppiQpp>p", "buffer_release": "p", "buffer_get_info": "p>buffer_info",
    "buffer_access": "ppi", "buffer_slice": "pQQ>slice",
    "slice_subslice": "pQQ>slice", "slice_split": "pQ>slice,slice", "slice_read_only": "p>slice",
    "slice_reinterpret": "pi>slice", "slice_get_address": "p>Q", "slice_get_host_pointer": "p>p",
    "slice_chunks": "pQ>chunks", "chunks_next": "p>slice", "chunks_next_back": "p>slice", "chunks_skip": "pQ",
    "chunks_skip_back": "pQ", "chunks_count": "p>Q", "chunks_last": "p>slice", "chunks_at": "pQ>slice",
    "upload": "pppQ", "download": "ppQp", "copy": "ppp", "copy_between_devices": "ppp", "fill": "ppp",
    "module_compile": "psp>p", "module_compile_file": "psp>p", "module_load": "ppQ>p",
    "module_load_file": "ps>p", "module_release": "p", "module_get_log": "p>s",
    "module_get_kernel_count": "p>Q", "module_get_kernel_name": "pQ>s", "module_resolve_type": "ps>i",
    "module_get_kernel": "ps>p", "module_declare_kernel": "pss>p", "module_get_variable": "ps>slice",
    "module_set_variable": "ppspQ", "module_get_native": "p>p",
    "kernel_release": "p", "kernel_get_signature": "p>p", "kernel_get_info": "p>kernel_info",
    "kernel_get_occupancy": "pQQ>Q", "kernel_suggest_block_size": "pQ>Q", "kernel_get_native": "p>p",
    "launch": "ppppQ",
    "binary_compile": "ssp>p", "binary_compile_file": "ssp>p", "binary_release": "p",
    "binary_get_info": "p>binary_info", "binary_get_kernel_info": "pQ>kernel_info",
    "binary_get_kernel_signature": "pQ>p",
    "dependency_get_info": "i>dependency_info", "cache_get_info": ">cache_info", "cache_clear": "",
    "program_run": "pp>i",
    "signature_parse": "s>p", "signature_release": "p", "signature_get_info": "p>signature_info",
    "signature_get_param": "pQ>param_info", "signature_pack": "ppQpQ",
    "pack_create": ">p", "pack_release": "p", "pack_push": "pp", "pack_push_bytes": "pipQ",
    "pack_get_word_count": "p>Q", "pack_finish": "ppQ>Q", "pack_clear": "p", "pack_get_declaration": "ps>s",
    "array_release": "p", "array_get_info": "p>array_info", "array_eval": "pp", "array_download": "ppQp",
    "array_eval_all": "ppQ", "array_accumulate": "pipiii>p",
    "array_get_slice": "pp>slice", "array_explain": "pp>s", "fusion_begin": "", "fusion_end": "",
    "fusion_set_task": "Q", "array_uniform_unseeded": "pipQ>p", "array_normal_unseeded": "pipQ>p",
    "array_empty": "pipQ>p", "array_zeros": "pipQ>p", "array_ones": "pipQ>p", "array_full": "pipQp>p",
    "array_empty_like": "pp>p", "array_zeros_like": "pp>p", "array_ones_like": "pp>p",
    "array_full_like": "ppp>p", "array_arange": "piqqq>p", "array_arange_real": "piddd>p",
    "array_linspace": "piddqi>p", "array_eye": "piqqq>p", "array_meshgrid": "ppQip",
    "array_uniform": "pipQQ>p", "array_normal": "pipQQ>p", "array_from_host": "pipQpQ>p",
    "array_from_slice": "ppppQ>p",
    "array_index": "ppQ>p", "array_reshape": "pppQi>p", "array_broadcast_to": "ppQ>p",
    "array_permute_dims": "ppQ>p", "array_squeeze": "ppQ>p", "array_expand_dims": "ppQ>p",
    "array_flip": "ppQ>p", "array_diagonal": "pqii>p", "array_unstack": "piQp",
    "array_apply": "pipQ>p", "array_update": "pipp", "array_astype": "ppi>p", "custom_op_create": "sQiis>p",
    "custom_op_release": "p", "array_apply_custom": "pppQ>p", "array_reduce": "pipp>p",
    "array_cumulative_sum": "ppiii>p", "array_diff": "ppiq>p", "array_matmul": "ppp>p",
    "array_assign": "ppp", "array_assign_where": "pppp", "array_take": "ppipQ>p", "array_put": "ppipQp",
    "array_concat": "ppQi>p", "array_stack": "ppQi>p", "array_roll": "ppppQ>p",
    "array_to_dlpack": "pp>p", "array_from_dlpack": "pp>p", "array_to_dlpack_unversioned": "pp>p",
    "array_from_dlpack_unversioned": "pp>p",
}
# fmt: on
