// Written by generate.py from the C headers. Do not edit.

use std::os::raw::{c_char, c_void};

pub const CUPOLA_MAX_ARG_DEPTH: usize = 32;

#[repr(C)]
pub struct cupola_pack_s {
    _opaque: [u8; 0],
}
pub type cupola_pack = *mut cupola_pack_s;

#[repr(C)]
pub struct cupola_array_s {
    _opaque: [u8; 0],
}
pub type cupola_array = *mut cupola_array_s;

#[repr(C)]
pub struct cupola_tensor_map_s {
    _opaque: [u8; 0],
}
pub type cupola_tensor_map = *mut cupola_tensor_map_s;

pub type cupola_arg_kind = i32;

pub const CUPOLA_ARG_SCALAR: cupola_arg_kind = 1;
pub const CUPOLA_ARG_INT: cupola_arg_kind = 2;
pub const CUPOLA_ARG_UINT: cupola_arg_kind = 3;
pub const CUPOLA_ARG_REAL: cupola_arg_kind = 4;
pub const CUPOLA_ARG_SLICE: cupola_arg_kind = 5;
pub const CUPOLA_ARG_ADDRESS: cupola_arg_kind = 6;
pub const CUPOLA_ARG_BYTES: cupola_arg_kind = 7;
pub const CUPOLA_ARG_STRUCT: cupola_arg_kind = 8;
pub const CUPOLA_ARG_GROUP: cupola_arg_kind = 9;
pub const CUPOLA_ARG_PACK: cupola_arg_kind = 10;
pub const CUPOLA_ARG_ARRAY: cupola_arg_kind = 11;
pub const CUPOLA_ARG_JIT_PARAMETER: cupola_arg_kind = 12;
pub const CUPOLA_ARG_COMPLEX: cupola_arg_kind = 13;
pub const CUPOLA_ARG_TENSOR_MAP: cupola_arg_kind = 14;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_arg_bytes_value {
    pub data: *const c_void,
    pub size: u64,
    pub alignment: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_arg_members_value {
    pub count: u64,
    pub alignment: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union cupola_arg_value {
    pub words: [u64; 5],
    pub i8: i8,
    pub i16: i16,
    pub i32: i32,
    pub i64: i64,
    pub u8: u8,
    pub u16: u16,
    pub u32: u32,
    pub u64: u64,
    pub f32: f32,
    pub f64: f64,
    pub c64: [f32; 2],
    pub c128: [f64; 2],
    pub slice: cupola_slice,
    pub bytes: cupola_arg_bytes_value,
    pub members: cupola_arg_members_value,
    pub pack: cupola_pack,
    pub array: cupola_array,
    pub tensor_map: cupola_tensor_map,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_arg {
    pub kind: cupola_arg_kind,
    pub type_: cupola_type,
    pub value: cupola_arg_value,
    pub reserved: [u64; 2],
}

pub const CUPOLA_MAX_RANK: usize = 16;

pub const CUPOLA_ARRAY_READ_ONLY: u32 = 1;
pub const CUPOLA_ARRAY_CONTIGUOUS: u32 = 2;
pub const CUPOLA_ARRAY_PENDING: u32 = 4;
pub const CUPOLA_ARRAY_SHARED: u32 = 8;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_array_info {
    pub struct_size: usize,
    pub rank: usize,
    pub shape: *const i64,
    pub strides: *const i64,
    pub count: usize,
    pub type_: cupola_type,
    pub flags: u32,
}

pub type cupola_op = i32;

pub const CUPOLA_OP_ABS: cupola_op = 1;
pub const CUPOLA_OP_NEGATIVE: cupola_op = 2;
pub const CUPOLA_OP_POSITIVE: cupola_op = 3;
pub const CUPOLA_OP_SIGN: cupola_op = 4;
pub const CUPOLA_OP_SQUARE: cupola_op = 5;
pub const CUPOLA_OP_SQRT: cupola_op = 6;
pub const CUPOLA_OP_EXP: cupola_op = 7;
pub const CUPOLA_OP_EXPM1: cupola_op = 8;
pub const CUPOLA_OP_LOG: cupola_op = 9;
pub const CUPOLA_OP_LOG1P: cupola_op = 10;
pub const CUPOLA_OP_LOG2: cupola_op = 11;
pub const CUPOLA_OP_LOG10: cupola_op = 12;
pub const CUPOLA_OP_FLOOR: cupola_op = 13;
pub const CUPOLA_OP_CEIL: cupola_op = 14;
pub const CUPOLA_OP_ROUND: cupola_op = 15;
pub const CUPOLA_OP_TRUNC: cupola_op = 16;
pub const CUPOLA_OP_SIN: cupola_op = 17;
pub const CUPOLA_OP_COS: cupola_op = 18;
pub const CUPOLA_OP_TAN: cupola_op = 19;
pub const CUPOLA_OP_ASIN: cupola_op = 20;
pub const CUPOLA_OP_ACOS: cupola_op = 21;
pub const CUPOLA_OP_ATAN: cupola_op = 22;
pub const CUPOLA_OP_SINH: cupola_op = 23;
pub const CUPOLA_OP_COSH: cupola_op = 24;
pub const CUPOLA_OP_TANH: cupola_op = 25;
pub const CUPOLA_OP_ASINH: cupola_op = 26;
pub const CUPOLA_OP_ACOSH: cupola_op = 27;
pub const CUPOLA_OP_ATANH: cupola_op = 28;
pub const CUPOLA_OP_ISNAN: cupola_op = 29;
pub const CUPOLA_OP_ISINF: cupola_op = 30;
pub const CUPOLA_OP_ISFINITE: cupola_op = 31;
pub const CUPOLA_OP_LOGICAL_NOT: cupola_op = 32;
pub const CUPOLA_OP_BITWISE_INVERT: cupola_op = 33;
pub const CUPOLA_OP_SIGNBIT: cupola_op = 34;
pub const CUPOLA_OP_RECIPROCAL: cupola_op = 35;
pub const CUPOLA_OP_REAL: cupola_op = 36;
pub const CUPOLA_OP_IMAG: cupola_op = 37;
pub const CUPOLA_OP_CONJ: cupola_op = 38;
pub const CUPOLA_OP_ANGLE: cupola_op = 39;
pub const CUPOLA_OP_BITWISE_COUNT: cupola_op = 40;
pub const CUPOLA_OP_CBRT: cupola_op = 41;
pub const CUPOLA_OP_RSQRT: cupola_op = 42;
pub const CUPOLA_OP_EXP2: cupola_op = 43;
pub const CUPOLA_OP_EXP10: cupola_op = 44;
pub const CUPOLA_OP_SINPI: cupola_op = 45;
pub const CUPOLA_OP_COSPI: cupola_op = 46;
pub const CUPOLA_OP_ERF: cupola_op = 47;
pub const CUPOLA_OP_ERFC: cupola_op = 48;
pub const CUPOLA_OP_ERFCX: cupola_op = 49;
pub const CUPOLA_OP_ERFINV: cupola_op = 50;
pub const CUPOLA_OP_ERFCINV: cupola_op = 51;
pub const CUPOLA_OP_NDTR: cupola_op = 52;
pub const CUPOLA_OP_NDTRI: cupola_op = 53;
pub const CUPOLA_OP_GAMMA: cupola_op = 54;
pub const CUPOLA_OP_GAMMALN: cupola_op = 55;
pub const CUPOLA_OP_J0: cupola_op = 56;
pub const CUPOLA_OP_J1: cupola_op = 57;
pub const CUPOLA_OP_Y0: cupola_op = 58;
pub const CUPOLA_OP_Y1: cupola_op = 59;
pub const CUPOLA_OP_I0: cupola_op = 60;
pub const CUPOLA_OP_I1: cupola_op = 61;
pub const CUPOLA_OP_ADD: cupola_op = 101;
pub const CUPOLA_OP_SUBTRACT: cupola_op = 102;
pub const CUPOLA_OP_MULTIPLY: cupola_op = 103;
pub const CUPOLA_OP_DIVIDE: cupola_op = 104;
pub const CUPOLA_OP_FLOOR_DIVIDE: cupola_op = 105;
pub const CUPOLA_OP_REMAINDER: cupola_op = 106;
pub const CUPOLA_OP_POW: cupola_op = 107;
pub const CUPOLA_OP_LOG_BASE: cupola_op = 108;
pub const CUPOLA_OP_ATAN2: cupola_op = 109;
pub const CUPOLA_OP_MINIMUM: cupola_op = 110;
pub const CUPOLA_OP_MAXIMUM: cupola_op = 111;
pub const CUPOLA_OP_EQUAL: cupola_op = 112;
pub const CUPOLA_OP_NOT_EQUAL: cupola_op = 113;
pub const CUPOLA_OP_LESS: cupola_op = 114;
pub const CUPOLA_OP_LESS_EQUAL: cupola_op = 115;
pub const CUPOLA_OP_GREATER: cupola_op = 116;
pub const CUPOLA_OP_GREATER_EQUAL: cupola_op = 117;
pub const CUPOLA_OP_LOGICAL_AND: cupola_op = 118;
pub const CUPOLA_OP_LOGICAL_OR: cupola_op = 119;
pub const CUPOLA_OP_LOGICAL_XOR: cupola_op = 120;
pub const CUPOLA_OP_BITWISE_AND: cupola_op = 121;
pub const CUPOLA_OP_BITWISE_OR: cupola_op = 122;
pub const CUPOLA_OP_BITWISE_XOR: cupola_op = 123;
pub const CUPOLA_OP_BITWISE_LEFT_SHIFT: cupola_op = 124;
pub const CUPOLA_OP_BITWISE_RIGHT_SHIFT: cupola_op = 125;
pub const CUPOLA_OP_HYPOT: cupola_op = 126;
pub const CUPOLA_OP_COPYSIGN: cupola_op = 127;
pub const CUPOLA_OP_LOGADDEXP: cupola_op = 128;
pub const CUPOLA_OP_MAKE_COMPLEX: cupola_op = 129;
pub const CUPOLA_OP_NEXTAFTER: cupola_op = 130;
pub const CUPOLA_OP_FMOD: cupola_op = 131;
pub const CUPOLA_OP_FMIN: cupola_op = 132;
pub const CUPOLA_OP_FMAX: cupola_op = 133;
pub const CUPOLA_OP_LDEXP: cupola_op = 134;
pub const CUPOLA_OP_GCD: cupola_op = 135;
pub const CUPOLA_OP_HEAVISIDE: cupola_op = 136;
pub const CUPOLA_OP_WHERE: cupola_op = 201;
pub const CUPOLA_OP_CLIP: cupola_op = 202;

#[repr(C)]
pub struct cupola_custom_op_s {
    _opaque: [u8; 0],
}
pub type cupola_custom_op = *mut cupola_custom_op_s;

pub type cupola_reduction = i32;

pub const CUPOLA_REDUCE_SUM: cupola_reduction = 1;
pub const CUPOLA_REDUCE_PROD: cupola_reduction = 2;
pub const CUPOLA_REDUCE_MIN: cupola_reduction = 3;
pub const CUPOLA_REDUCE_MAX: cupola_reduction = 4;
pub const CUPOLA_REDUCE_MEAN: cupola_reduction = 5;
pub const CUPOLA_REDUCE_VAR: cupola_reduction = 6;
pub const CUPOLA_REDUCE_STD: cupola_reduction = 7;
pub const CUPOLA_REDUCE_ALL: cupola_reduction = 8;
pub const CUPOLA_REDUCE_ANY: cupola_reduction = 9;
pub const CUPOLA_REDUCE_ARGMIN: cupola_reduction = 10;
pub const CUPOLA_REDUCE_ARGMAX: cupola_reduction = 11;
pub const CUPOLA_REDUCE_COUNT_NONZERO: cupola_reduction = 12;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_reduce_options {
    pub struct_size: usize,
    pub axes: *const i32,
    pub axis_count: usize,
    pub keepdims: i32,
    pub type_: cupola_type,
    pub correction: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_key_item {
    pub index: cupola_index,
    pub array: cupola_array,
    pub values: *const c_void,
    pub shape: *const i64,
    pub rank: usize,
    pub type_: cupola_type,
    pub reserved: u32,
}

pub const CUPOLA_INDEX_OPEN: i64 = i64::MIN;

pub type cupola_index_kind = i32;

pub const CUPOLA_INDEX_RANGE: cupola_index_kind = 0;
pub const CUPOLA_INDEX_POINT: cupola_index_kind = 1;
pub const CUPOLA_INDEX_NEW_AXIS: cupola_index_kind = 2;
pub const CUPOLA_INDEX_ELLIPSIS: cupola_index_kind = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_index {
    pub kind: cupola_index_kind,
    pub reserved: u32,
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

pub type cupola_copy_mode = i32;

pub const CUPOLA_COPY_IF_NEEDED: cupola_copy_mode = 0;
pub const CUPOLA_COPY_ALWAYS: cupola_copy_mode = 1;
pub const CUPOLA_COPY_NEVER: cupola_copy_mode = 2;

#[repr(C)]
pub struct cupola_binary_s {
    _opaque: [u8; 0],
}
pub type cupola_binary = *mut cupola_binary_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_binary_info {
    pub struct_size: usize,
    pub image: *const c_void,
    pub image_size: usize,
    pub log: *const c_char,
    pub kernel_count: usize,
    pub targets: *const *const c_char,
    pub target_count: usize,
    pub headers: *const *const c_char,
    pub header_count: usize,
}

#[repr(C)]
pub struct cupola_buffer_s {
    _opaque: [u8; 0],
}
pub type cupola_buffer = *mut cupola_buffer_s;

pub type cupola_memory_kind = i32;

pub const CUPOLA_MEMORY_POOL: cupola_memory_kind = 0;
pub const CUPOLA_MEMORY_PLAIN: cupola_memory_kind = 1;
pub const CUPOLA_MEMORY_PINNED: cupola_memory_kind = 2;
pub const CUPOLA_MEMORY_FOREIGN: cupola_memory_kind = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_buffer_info {
    pub struct_size: usize,
    pub count: usize,
    pub size: usize,
    pub type_: cupola_type,
    pub memory: cupola_memory_kind,
}

pub type cupola_access = i32;

pub const CUPOLA_ACCESS_READ: cupola_access = 1;
pub const CUPOLA_ACCESS_WRITE: cupola_access = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_cache_info {
    pub struct_size: usize,
    pub path: [c_char; 4096],
    pub problem: [c_char; 512],
    pub entry_count: usize,
    pub size: usize,
    pub limit: usize,
}

pub type cupola_finding_kind = i32;

pub const CUPOLA_FINDING_DATA_RACE: cupola_finding_kind = 1;
pub const CUPOLA_FINDING_BAD_ACCESS: cupola_finding_kind = 2;
pub const CUPOLA_FINDING_UNINITIALIZED_READ: cupola_finding_kind = 3;
pub const CUPOLA_FINDING_BARRIER: cupola_finding_kind = 4;
pub const CUPOLA_FINDING_WARP_OPERATION: cupola_finding_kind = 5;
pub const CUPOLA_FINDING_ARITHMETIC: cupola_finding_kind = 6;
pub const CUPOLA_FINDING_LIMIT: cupola_finding_kind = 7;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_finding_place {
    pub action: *const c_char,
    pub file: *const c_char,
    pub source: *const c_char,
    pub line: u64,
    pub thread: [u32; 3],
    pub block: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_finding {
    pub struct_size: usize,
    pub kind: cupola_finding_kind,
    pub is_warning: i32,
    pub kernel: *const c_char,
    pub summary: *const c_char,
    pub memory: *const c_char,
    pub text: *const c_char,
    pub place_count: usize,
    pub places: [cupola_finding_place; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_chunks {
    pub rest: cupola_slice,
    pub length: u64,
    pub reserved: [u64; 2],
}

pub const CUPOLA_COMMUNICATOR_ID_SIZE: usize = 128;

#[repr(C)]
pub struct cupola_communicator_s {
    _opaque: [u8; 0],
}
pub type cupola_communicator = *mut cupola_communicator_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_communicator_options {
    pub struct_size: usize,
    pub timeout_seconds: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_communicator_info {
    pub struct_size: usize,
    pub rank: i32,
    pub size: i32,
}

#[repr(C)]
pub struct cupola_context_s {
    _opaque: [u8; 0],
}
pub type cupola_context = *mut cupola_context_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_context_stats {
    pub struct_size: usize,
    pub launches: u64,
    pub compiles: u64,
    pub cache_hits: u64,
    pub bytes_in_use: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_context_options {
    pub struct_size: usize,
    pub check: u64,
}

pub type cupola_dependency = i32;

pub const CUPOLA_DEPENDENCY_DRIVER: cupola_dependency = 1;
pub const CUPOLA_DEPENDENCY_NVRTC: cupola_dependency = 2;
pub const CUPOLA_DEPENDENCY_CUBLASLT: cupola_dependency = 3;
pub const CUPOLA_DEPENDENCY_HOST_COMPILER: cupola_dependency = 4;
pub const CUPOLA_DEPENDENCY_NVCC: cupola_dependency = 5;
pub const CUPOLA_DEPENDENCY_CUSOLVER: cupola_dependency = 6;
pub const CUPOLA_DEPENDENCY_LAPACK: cupola_dependency = 7;
pub const CUPOLA_DEPENDENCY_CUFFT: cupola_dependency = 8;
pub const CUPOLA_DEPENDENCY_FFTW: cupola_dependency = 9;
pub const CUPOLA_DEPENDENCY_NVJITLINK: cupola_dependency = 10;
pub const CUPOLA_DEPENDENCY_NCCL: cupola_dependency = 11;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_dependency_info {
    pub struct_size: usize,
    pub path: [c_char; 4096],
    pub version: [c_char; 128],
}

pub type cupola_backend = i32;

pub const CUPOLA_BACKEND_HOST: cupola_backend = 1;
pub const CUPOLA_BACKEND_CUDA: cupola_backend = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_device_info {
    pub struct_size: usize,
    pub id: [c_char; 32],
    pub name: [c_char; 256],
    pub uuid: [u8; 16],
    pub backend: cupola_backend,
    pub compute_major: i32,
    pub compute_minor: i32,
    pub multiprocessor_count: i32,
    pub total_memory: usize,
    pub warp_size: usize,
    pub max_threads_per_block: usize,
    pub max_block: [usize; 3],
    pub max_grid: [usize; 3],
    pub max_shared_bytes: usize,
    pub max_param_bytes: usize,
    pub max_cluster_blocks: usize,
}

#[repr(C)]
pub struct DLManagedTensorVersioned {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct DLManagedTensor {
    _opaque: [u8; 0],
}

#[repr(C)]
pub struct cupola_event_s {
    _opaque: [u8; 0],
}
pub type cupola_event = *mut cupola_event_s;

pub const CUPOLA_EVENT_NO_TIMING: u32 = 1;

#[repr(C)]
pub struct cupola_graph_s {
    _opaque: [u8; 0],
}
pub type cupola_graph = *mut cupola_graph_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_graph_info {
    pub struct_size: usize,
    pub launch_count: usize,
}

pub type cupola_release_callback = Option<unsafe extern "C" fn(user: *mut c_void)>;

pub const CUPOLA_MAX_JIT_RECORDINGS: usize = 64;

#[repr(C)]
pub struct cupola_jit_s {
    _opaque: [u8; 0],
}
pub type cupola_jit = *mut cupola_jit_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_jit_results {
    pub struct_size: usize,
    pub arrays: *mut cupola_array,
    pub capacity: usize,
    pub count: usize,
    pub tag: u64,
}

pub type cupola_jit_function = Option<unsafe extern "C" fn(stream: cupola_stream, args: *const cupola_arg, arg_count: usize, results: *mut cupola_jit_results, user: *mut c_void) -> cupola_status>;

#[repr(C)]
pub struct cupola_kernel_s {
    _opaque: [u8; 0],
}
pub type cupola_kernel = *mut cupola_kernel_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_kernel_info {
    pub struct_size: usize,
    pub name: *const c_char,
    pub max_threads_per_block: usize,
    pub max_dynamic_shared_bytes: usize,
    pub static_shared_bytes: usize,
    pub local_bytes: usize,
    pub registers: usize,
}

pub const CUPOLA_LAUNCH_COOPERATIVE: u64 = 1;
pub const CUPOLA_LAUNCH_DEPENDENT: u64 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_launch_config {
    pub struct_size: usize,
    pub grid: [usize; 3],
    pub block: [usize; 3],
    pub shared_bytes: usize,
    pub cluster: [usize; 3],
    pub flags: u64,
    pub priority: i32,
    pub shared_carveout_percent: u32,
    pub l2_window: cupola_slice,
    pub l2_hit_percent: u32,
    pub padding: u32,
}

pub type cupola_log_level = i32;

pub const CUPOLA_LOG_OFF: cupola_log_level = 0;
pub const CUPOLA_LOG_ERROR: cupola_log_level = 1;
pub const CUPOLA_LOG_WARNING: cupola_log_level = 2;
pub const CUPOLA_LOG_INFO: cupola_log_level = 3;
pub const CUPOLA_LOG_DEBUG: cupola_log_level = 4;

pub type cupola_log_callback = Option<unsafe extern "C" fn(level: cupola_log_level, message: *const c_char, user: *mut c_void)>;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_memory_stats {
    pub struct_size: usize,
    pub in_use: usize,
    pub peak_in_use: usize,
    pub held: usize,
    pub limit: usize,
    pub device_free: usize,
    pub device_total: usize,
}

#[repr(C)]
pub struct cupola_module_s {
    _opaque: [u8; 0],
}
pub type cupola_module = *mut cupola_module_s;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_type_binding {
    pub name: *const c_char,
    pub type_: cupola_type,
    pub uses: cupola_type_uses,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_header {
    pub name: *const c_char,
    pub text: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_source {
    pub name: *const c_char,
    pub text: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_compile_options {
    pub struct_size: usize,
    pub name: *const c_char,
    pub flags: *const *const c_char,
    pub flag_count: usize,
    pub instantiations: *const *const c_char,
    pub instantiation_count: usize,
    pub types: *const cupola_type_binding,
    pub type_count: usize,
    pub include_paths: *const *const c_char,
    pub include_path_count: usize,
    pub headers: *const cupola_header,
    pub header_count: usize,
    pub links: *const cupola_source,
    pub link_count: usize,
}

pub type cupola_finding_callback = Option<unsafe extern "C" fn(finding: *const cupola_finding, user: *mut c_void)>;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_program {
    pub struct_size: usize,
    pub paths: *const *const c_char,
    pub path_count: usize,
    pub host_flags: *const *const c_char,
    pub host_flag_count: usize,
    pub arguments: *const *const c_char,
    pub argument_count: usize,
    pub on_finding: cupola_finding_callback,
    pub user: *mut c_void,
}

#[repr(C)]
pub struct cupola_signature_s {
    _opaque: [u8; 0],
}
pub type cupola_signature = *mut cupola_signature_s;

pub type cupola_signature_origin = i32;

pub const CUPOLA_SIGNATURE_COMPILER: cupola_signature_origin = 1;
pub const CUPOLA_SIGNATURE_MANGLED_NAME: cupola_signature_origin = 2;
pub const CUPOLA_SIGNATURE_DECLARED: cupola_signature_origin = 3;
pub const CUPOLA_SIGNATURE_SIZES: cupola_signature_origin = 4;

pub type cupola_param_kind = i32;

pub const CUPOLA_PARAM_UNKNOWN: cupola_param_kind = 0;
pub const CUPOLA_PARAM_SCALAR: cupola_param_kind = 1;
pub const CUPOLA_PARAM_POINTER: cupola_param_kind = 2;
pub const CUPOLA_PARAM_STRUCT: cupola_param_kind = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_signature_info {
    pub struct_size: usize,
    pub text: *const c_char,
    pub param_count: usize,
    pub size: usize,
    pub origin: cupola_signature_origin,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_param_info {
    pub struct_size: usize,
    pub text: *const c_char,
    pub offset: usize,
    pub size: usize,
    pub alignment: usize,
    pub kind: cupola_param_kind,
    pub type_: cupola_type,
    pub read_only: i32,
    pub padding: u32,
}

pub const CUPOLA_SLICE_READ_ONLY: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_slice {
    pub buffer: cupola_buffer,
    pub byte_offset: u64,
    pub count: u64,
    pub type_: cupola_type,
    pub flags: u32,
    pub reserved: u64,
}

pub type cupola_status = i32;

pub const CUPOLA_OK: cupola_status = 0;
pub const CUPOLA_ERROR_INVALID_VALUE: cupola_status = 1;
pub const CUPOLA_ERROR_INVALID_HANDLE: cupola_status = 2;
pub const CUPOLA_ERROR_OUT_OF_RANGE: cupola_status = 3;
pub const CUPOLA_ERROR_TYPE_MISMATCH: cupola_status = 4;
pub const CUPOLA_ERROR_LIMIT_EXCEEDED: cupola_status = 5;
pub const CUPOLA_ERROR_NOT_FOUND: cupola_status = 6;
pub const CUPOLA_ERROR_OUT_OF_MEMORY: cupola_status = 7;
pub const CUPOLA_ERROR_COMPILE: cupola_status = 8;
pub const CUPOLA_ERROR_INVALID_BINARY: cupola_status = 9;
pub const CUPOLA_ERROR_NO_DEVICE: cupola_status = 10;
pub const CUPOLA_ERROR_MISSING_DEPENDENCY: cupola_status = 11;
pub const CUPOLA_ERROR_UNSUPPORTED: cupola_status = 12;
pub const CUPOLA_ERROR_DEVICE_FAULT: cupola_status = 13;
pub const CUPOLA_ERROR_FORKED: cupola_status = 14;
pub const CUPOLA_ERROR_DRIVER: cupola_status = 15;
pub const CUPOLA_ERROR_SYSTEM: cupola_status = 16;
pub const CUPOLA_ERROR_INTERNAL: cupola_status = 17;
pub const CUPOLA_ERROR_INVALID_STATE: cupola_status = 18;
pub const CUPOLA_ERROR_CHECK_FAILED: cupola_status = 19;
pub const CUPOLA_ERROR_COMMUNICATION: cupola_status = 20;

#[repr(C)]
pub struct cupola_stream_s {
    _opaque: [u8; 0],
}
pub type cupola_stream = *mut cupola_stream_s;

pub type cupola_stream_callback = Option<unsafe extern "C" fn(user: *mut c_void)>;

pub const CUPOLA_TENSOR_MAP_READ_ONLY: u64 = 1;
pub const CUPOLA_TENSOR_MAP_NAN_FILL: u64 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_tensor_map_options {
    pub struct_size: usize,
    pub steps: *const i64,
    pub step_count: usize,
    pub swizzle_bytes: usize,
    pub l2_promotion_bytes: usize,
    pub flags: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_tune_parameter {
    pub name: *const c_char,
    pub values: *const c_char,
}

pub const CUPOLA_TUNE_QUIET: u64 = 1;
pub const CUPOLA_TUNE_AGAIN: u64 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_tune_options {
    pub struct_size: usize,
    pub kernel: *const c_char,
    pub parameters: *const cupola_tune_parameter,
    pub parameter_count: usize,
    pub blocks: *const *const c_char,
    pub block_count: usize,
    pub per_block: *const c_char,
    pub shared_bytes: *const c_char,
    pub key: *const c_char,
    pub tolerance: f64,
    pub flags: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_tune_choice {
    pub struct_size: usize,
    pub kernel: *const c_char,
    pub values: *const c_char,
    pub table: *const c_char,
    pub grid: [usize; 3],
    pub block: [usize; 3],
    pub shared_bytes: usize,
}

pub type cupola_type = i32;

pub const CUPOLA_TYPE_NONE: cupola_type = 0;
pub const CUPOLA_E2M1: cupola_type = 1;
pub const CUPOLA_E2M3: cupola_type = 2;
pub const CUPOLA_E3M2: cupola_type = 3;
pub const CUPOLA_E4M3: cupola_type = 4;
pub const CUPOLA_E5M2: cupola_type = 5;
pub const CUPOLA_UE8M0: cupola_type = 6;
pub const CUPOLA_F16: cupola_type = 7;
pub const CUPOLA_BF16: cupola_type = 8;
pub const CUPOLA_FLEX32: cupola_type = 9;
pub const CUPOLA_F32: cupola_type = 10;
pub const CUPOLA_TF32: cupola_type = 11;
pub const CUPOLA_F64: cupola_type = 12;
pub const CUPOLA_I8: cupola_type = 13;
pub const CUPOLA_I16: cupola_type = 14;
pub const CUPOLA_I32: cupola_type = 15;
pub const CUPOLA_I64: cupola_type = 16;
pub const CUPOLA_U8: cupola_type = 17;
pub const CUPOLA_U16: cupola_type = 18;
pub const CUPOLA_U32: cupola_type = 19;
pub const CUPOLA_U64: cupola_type = 20;
pub const CUPOLA_BOOL: cupola_type = 21;
pub const CUPOLA_E2M1X2: cupola_type = 22;
pub const CUPOLA_C64: cupola_type = 23;
pub const CUPOLA_C128: cupola_type = 24;

pub type cupola_type_kind = i32;

pub const CUPOLA_KIND_FLOAT: cupola_type_kind = 1;
pub const CUPOLA_KIND_SIGNED: cupola_type_kind = 2;
pub const CUPOLA_KIND_UNSIGNED: cupola_type_kind = 3;
pub const CUPOLA_KIND_BOOL: cupola_type_kind = 4;
pub const CUPOLA_KIND_OPAQUE: cupola_type_kind = 5;
pub const CUPOLA_KIND_COMPLEX: cupola_type_kind = 6;

pub type cupola_type_uses = u32;

pub const CUPOLA_USE_CONVERSION: cupola_type_uses = 1;
pub const CUPOLA_USE_ARITHMETIC: cupola_type_uses = 2;
pub const CUPOLA_USE_DOT_PRODUCT: cupola_type_uses = 4;
pub const CUPOLA_USE_BUFFER: cupola_type_uses = 8;
pub const CUPOLA_USE_ATOMIC_LOAD_STORE: cupola_type_uses = 16;
pub const CUPOLA_USE_ATOMIC_ADD: cupola_type_uses = 32;
pub const CUPOLA_USE_ATOMIC_MIN_MAX: cupola_type_uses = 64;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct cupola_type_info {
    pub struct_size: usize,
    pub name: [c_char; 32],
    pub kind: cupola_type_kind,
    pub packing: u32,
    pub size: usize,
    pub bits: usize,
    pub alignment: usize,
    pub integer_min: i64,
    pub integer_max: u64,
    pub lowest: f64,
    pub highest: f64,
    pub smallest_normal: f64,
    pub smallest_positive: f64,
    pub epsilon: f64,
    pub has_infinity: i32,
    pub has_nan: i32,
}

pub const CUPOLA_VERSION_MAJOR: i32 = 1;
pub const CUPOLA_VERSION_MINOR: i32 = 1;
pub const CUPOLA_VERSION_PATCH: i32 = 0;
pub const CUPOLA_ABI_VERSION: i32 = 1;

functions! {
    fn cupola_scalar_from_int(type_: cupola_type, value: i64, out: *mut cupola_arg) -> cupola_status;
    fn cupola_scalar_from_uint(type_: cupola_type, value: u64, out: *mut cupola_arg) -> cupola_status;
    fn cupola_scalar_from_real(type_: cupola_type, value: f64, out: *mut cupola_arg) -> cupola_status;
    fn cupola_scalar_from_bool(type_: cupola_type, value: i32, out: *mut cupola_arg) -> cupola_status;
    fn cupola_array_release(array: cupola_array) -> cupola_status;
    fn cupola_array_get_info(array: cupola_array, info: *mut cupola_array_info) -> cupola_status;
    fn cupola_array_eval(stream: cupola_stream, array: cupola_array) -> cupola_status;
    fn cupola_array_eval_all(stream: cupola_stream, arrays: *const cupola_array, count: usize) -> cupola_status;
    fn cupola_array_download(stream: cupola_stream, destination: *mut c_void, size: usize, array: cupola_array) -> cupola_status;
    fn cupola_array_get_slice(stream: cupola_stream, array: cupola_array, out: *mut cupola_slice) -> cupola_status;
    fn cupola_array_explain(stream: cupola_stream, array: cupola_array, out: *mut *const c_char) -> cupola_status;
    fn cupola_type_promote(a: cupola_type, b: cupola_type, out: *mut cupola_type) -> cupola_status;
    fn cupola_type_promote_all(types: *const cupola_type, count: usize, constant_kind: cupola_type_kind, out: *mut cupola_type) -> cupola_status;
    fn cupola_context_set_fusion(context: cupola_context, enabled: i32) -> cupola_status;
    fn cupola_context_get_fusion(context: cupola_context, enabled: *mut i32) -> cupola_status;
    fn cupola_fusion_begin() -> cupola_status;
    fn cupola_fusion_end() -> cupola_status;
    fn cupola_fusion_set_task(task: u64) -> cupola_status;
    fn cupola_array_empty(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_zeros(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_ones(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_full(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, value: *const cupola_arg, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_empty_like(stream: cupola_stream, model: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_zeros_like(stream: cupola_stream, model: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_ones_like(stream: cupola_stream, model: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_full_like(stream: cupola_stream, model: cupola_array, value: *const cupola_arg, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_arange(stream: cupola_stream, type_: cupola_type, start: i64, stop: i64, step: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_arange_real(stream: cupola_stream, type_: cupola_type, start: f64, stop: f64, step: f64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_linspace(stream: cupola_stream, type_: cupola_type, start: f64, stop: f64, count: i64, endpoint: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_eye(stream: cupola_stream, type_: cupola_type, rows: i64, columns: i64, diagonal: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_meshgrid(stream: cupola_stream, vectors: *const cupola_array, count: usize, cartesian: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_uniform(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, seed: u64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_normal(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, seed: u64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_uniform_unseeded(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_normal_unseeded(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_from_host(stream: cupola_stream, type_: cupola_type, shape: *const i64, rank: usize, source: *const c_void, size: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_from_slice(stream: cupola_stream, slice: *const cupola_slice, shape: *const i64, strides: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_sort(stream: cupola_stream, array: cupola_array, axis: i32, descending: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_argsort(stream: cupola_stream, array: cupola_array, axis: i32, descending: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_top_k(stream: cupola_stream, array: cupola_array, k: i64, axis: i32, largest: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_searchsorted(stream: cupola_stream, array: cupola_array, values: cupola_array, right: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_isin(stream: cupola_stream, array: cupola_array, candidates: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_unique_values(stream: cupola_stream, array: cupola_array, equal_nan: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_unique_counts(stream: cupola_stream, array: cupola_array, equal_nan: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_unique_all(stream: cupola_stream, array: cupola_array, equal_nan: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_flatnonzero(stream: cupola_stream, array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_unravel_index(stream: cupola_stream, array: cupola_array, shape: *const i64, shape_count: usize, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_repeat(stream: cupola_stream, array: cupola_array, times: i64, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_repeat_each(stream: cupola_stream, array: cupola_array, counts: cupola_array, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_tile(stream: cupola_stream, array: cupola_array, counts: *const i64, counts_count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_pad(stream: cupola_stream, array: cupola_array, widths: *const i64, widths_count: usize, mode: *const c_char, values: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_isclose(stream: cupola_stream, array: cupola_array, wanted: cupola_array, relative: f64, absolute: f64, equal_nan: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_nan_to_num(stream: cupola_stream, array: cupola_array, nan: f64, above: f64, below: f64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_round_to_decimals(stream: cupola_stream, array: cupola_array, decimals: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_convolve(stream: cupola_stream, array: cupola_array, other: cupola_array, mode: *const c_char, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_interp(stream: cupola_stream, array: cupola_array, points: cupola_array, values: cupola_array, left: cupola_array, right: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_gradient(stream: cupola_stream, array: cupola_array, spacing: cupola_array, axis: i32, edge_order: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_nan_reduce(stream: cupola_stream, array: cupola_array, reduction: cupola_reduction, axes: *const i32, axes_count: usize, keepdims: i32, correction: f64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_quantile(stream: cupola_stream, array: cupola_array, fractions: cupola_array, axes: *const i32, axes_count: usize, keepdims: i32, method: *const c_char, skip_nan: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_cov(stream: cupola_stream, array: cupola_array, correction: f64, frequencies: cupola_array, weights: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_bincount(stream: cupola_stream, array: cupola_array, weights: cupola_array, min_length: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_histogram(stream: cupola_stream, array: cupola_array, edges: cupola_array, weights: cupola_array, are_even: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_einsum(stream: cupola_stream, subscripts: *const c_char, arrays: *const cupola_array, arrays_count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_tensordot(stream: cupola_stream, array: cupola_array, other: cupola_array, axes: *const i32, axes_count: usize, other_axes: *const i32, other_axes_count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_cross(stream: cupola_stream, array: cupola_array, other: cupola_array, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_vector_norm(stream: cupola_stream, array: cupola_array, order: f64, axes: *const i32, axes_count: usize, keepdims: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_cholesky(stream: cupola_stream, array: cupola_array, upper: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_solve(stream: cupola_stream, array: cupola_array, right_sides: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_inv(stream: cupola_stream, array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_det(stream: cupola_stream, array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_slogdet(stream: cupola_stream, array: cupola_array, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_qr(stream: cupola_stream, array: cupola_array, complete: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_eigh(stream: cupola_stream, array: cupola_array, upper: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_eigvalsh(stream: cupola_stream, array: cupola_array, upper: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_eig(stream: cupola_stream, array: cupola_array, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_svd(stream: cupola_stream, array: cupola_array, full_matrices: i32, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_svdvals(stream: cupola_stream, array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_pinv(stream: cupola_stream, array: cupola_array, tolerance: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_matrix_rank(stream: cupola_stream, array: cupola_array, tolerance: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_lstsq(stream: cupola_stream, array: cupola_array, right_sides: cupola_array, tolerance: cupola_array, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_matrix_power(stream: cupola_stream, array: cupola_array, exponent: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_matrix_norm(stream: cupola_stream, array: cupola_array, order: *const c_char, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_fft(stream: cupola_stream, array: cupola_array, sizes: *const i64, sizes_count: usize, axes: *const i32, axes_count: usize, norm: *const c_char, inverse: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_rfft(stream: cupola_stream, array: cupola_array, sizes: *const i64, sizes_count: usize, axes: *const i32, axes_count: usize, norm: *const c_char, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_irfft(stream: cupola_stream, array: cupola_array, sizes: *const i64, sizes_count: usize, axes: *const i32, axes_count: usize, norm: *const c_char, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_draw_floats(stream: cupola_stream, type_: cupola_type, shape: *const i64, shape_count: usize, distribution: *const c_char, seed: u64, advances: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_draw_integers(stream: cupola_stream, type_: cupola_type, shape: *const i64, shape_count: usize, first: u64, count: u64, seed: u64, advances: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_draw_choices(stream: cupola_stream, population: i64, count: i64, replace: i32, weights: cupola_array, seed: u64, advances: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_apply(stream: cupola_stream, op: cupola_op, operands: *const cupola_arg, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_update(stream: cupola_stream, op: cupola_op, target: cupola_array, operand: *const cupola_arg) -> cupola_status;
    fn cupola_array_astype(stream: cupola_stream, array: cupola_array, type_: cupola_type, out: *mut cupola_array) -> cupola_status;
    fn cupola_custom_op_create(name: *const c_char, operand_count: usize, input: cupola_type, output: cupola_type, body: *const c_char, out: *mut cupola_custom_op) -> cupola_status;
    fn cupola_custom_op_release(op: cupola_custom_op) -> cupola_status;
    fn cupola_array_apply_custom(stream: cupola_stream, op: cupola_custom_op, operands: *const cupola_arg, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_reduce(stream: cupola_stream, reduction: cupola_reduction, array: cupola_array, options: *const cupola_reduce_options, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_cumulative_sum(stream: cupola_stream, array: cupola_array, axis: i32, type_: cupola_type, include_initial: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_accumulate(stream: cupola_stream, reduction: cupola_reduction, array: cupola_array, axis: i32, type_: cupola_type, include_initial: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_diff(stream: cupola_stream, array: cupola_array, axis: i32, order: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_diff_with_ends(stream: cupola_stream, array: cupola_array, axis: i32, order: i64, prepend: cupola_array, append: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_matmul(stream: cupola_stream, lhs: cupola_array, rhs: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_vecdot(stream: cupola_stream, lhs: cupola_array, rhs: cupola_array, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_assign(stream: cupola_stream, target: cupola_array, value: *const cupola_arg) -> cupola_status;
    fn cupola_array_assign_where(stream: cupola_stream, target: cupola_array, mask: cupola_array, value: *const cupola_arg) -> cupola_status;
    fn cupola_array_take(stream: cupola_stream, array: cupola_array, axis: i32, indices: *const cupola_array, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_put(stream: cupola_stream, target: cupola_array, axis: i32, indices: *const cupola_array, count: usize, value: *const cupola_arg) -> cupola_status;
    fn cupola_array_take_along_axis(stream: cupola_stream, array: cupola_array, indices: cupola_array, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_get_items(stream: cupola_stream, array: cupola_array, key: *const cupola_key_item, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_set_items(stream: cupola_stream, target: cupola_array, key: *const cupola_key_item, count: usize, value: *const cupola_arg) -> cupola_status;
    fn cupola_array_update_items(stream: cupola_stream, op: cupola_op, target: cupola_array, key: *const cupola_key_item, count: usize, value: *const cupola_arg) -> cupola_status;
    fn cupola_array_tril(stream: cupola_stream, array: cupola_array, diagonal: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_triu(stream: cupola_stream, array: cupola_array, diagonal: i64, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_concat(stream: cupola_stream, arrays: *const cupola_array, count: usize, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_stack(stream: cupola_stream, arrays: *const cupola_array, count: usize, axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_roll(stream: cupola_stream, array: cupola_array, shifts: *const i64, axes: *const i32, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_index(array: cupola_array, items: *const cupola_index, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_reshape(stream: cupola_stream, array: cupola_array, shape: *const i64, rank: usize, copy: cupola_copy_mode, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_broadcast_to(array: cupola_array, shape: *const i64, rank: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_broadcast_arrays(arrays: *const cupola_array, count: usize, outs: *mut cupola_array) -> cupola_status;
    fn cupola_array_permute_dims(array: cupola_array, axes: *const i32, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_moveaxis(array: cupola_array, sources: *const i32, destinations: *const i32, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_matrix_transpose(array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_squeeze(array: cupola_array, axes: *const i32, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_expand_dims(array: cupola_array, axes: *const i32, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_flip(array: cupola_array, axes: *const i32, count: usize, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_diagonal(array: cupola_array, offset: i64, row_axis: i32, column_axis: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_view_as(stream: cupola_stream, array: cupola_array, type_: cupola_type, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_unstack(array: cupola_array, axis: i32, count: usize, outs: *mut cupola_array) -> cupola_status;
    fn cupola_binary_compile(architecture: *const c_char, source: *const c_char, options: *const cupola_compile_options, out: *mut cupola_binary) -> cupola_status;
    fn cupola_binary_compile_file(architecture: *const c_char, path: *const c_char, options: *const cupola_compile_options, out: *mut cupola_binary) -> cupola_status;
    fn cupola_binary_release(binary: cupola_binary) -> cupola_status;
    fn cupola_binary_get_info(binary: cupola_binary, info: *mut cupola_binary_info) -> cupola_status;
    fn cupola_binary_get_kernel_info(binary: cupola_binary, index: usize, info: *mut cupola_kernel_info) -> cupola_status;
    fn cupola_binary_get_kernel_signature(binary: cupola_binary, index: usize, out: *mut cupola_signature) -> cupola_status;
    fn cupola_buffer_create(stream: cupola_stream, type_: cupola_type, count: usize, out: *mut cupola_buffer) -> cupola_status;
    fn cupola_buffer_create_in(stream: cupola_stream, memory: cupola_memory_kind, type_: cupola_type, count: usize, out: *mut cupola_buffer) -> cupola_status;
    fn cupola_buffer_release(buffer: cupola_buffer) -> cupola_status;
    fn cupola_buffer_get_info(buffer: cupola_buffer, info: *mut cupola_buffer_info) -> cupola_status;
    fn cupola_buffer_access(stream: cupola_stream, buffer: cupola_buffer, access: cupola_access) -> cupola_status;
    fn cupola_bundle_compile(targets: *const *const c_char, target_count: usize, source: *const c_char, options: *const cupola_compile_options, out: *mut cupola_binary) -> cupola_status;
    fn cupola_bundle_compile_file(targets: *const *const c_char, target_count: usize, path: *const c_char, options: *const cupola_compile_options, out: *mut cupola_binary) -> cupola_status;
    fn cupola_bundle_from_module(targets: *const *const c_char, target_count: usize, module: cupola_module, out: *mut cupola_binary) -> cupola_status;
    fn cupola_bundle_open(image: *const c_void, size: usize, out: *mut cupola_binary) -> cupola_status;
    fn cupola_cache_get_info(info: *mut cupola_cache_info) -> cupola_status;
    fn cupola_cache_clear() -> cupola_status;
    fn cupola_finding_kind_name(kind: cupola_finding_kind) -> *const c_char;
    fn cupola_context_get_finding_count(context: cupola_context, out: *mut usize) -> cupola_status;
    fn cupola_context_get_finding(context: cupola_context, index: usize, finding: *mut cupola_finding) -> cupola_status;
    fn cupola_slice_chunks(slice: *const cupola_slice, length: usize, out: *mut cupola_chunks) -> cupola_status;
    fn cupola_chunks_next(chunks: *mut cupola_chunks, out: *mut cupola_slice) -> cupola_status;
    fn cupola_chunks_next_back(chunks: *mut cupola_chunks, out: *mut cupola_slice) -> cupola_status;
    fn cupola_chunks_skip(chunks: *mut cupola_chunks, n: usize) -> cupola_status;
    fn cupola_chunks_skip_back(chunks: *mut cupola_chunks, n: usize) -> cupola_status;
    fn cupola_chunks_count(chunks: *const cupola_chunks, out: *mut usize) -> cupola_status;
    fn cupola_chunks_last(chunks: *const cupola_chunks, out: *mut cupola_slice) -> cupola_status;
    fn cupola_chunks_at(chunks: *const cupola_chunks, index: usize, out: *mut cupola_slice) -> cupola_status;
    fn cupola_communicator_from_mpi(context: cupola_context, mpi_communicator: u64, options: *const cupola_communicator_options, out: *mut cupola_communicator) -> cupola_status;
    fn cupola_communicator_create_id(id: *mut c_void, size: usize) -> cupola_status;
    fn cupola_communicator_from_id(context: cupola_context, id: *const c_void, size: usize, rank: i32, rank_count: i32, options: *const cupola_communicator_options, out: *mut cupola_communicator) -> cupola_status;
    fn cupola_communicator_create_all(contexts: *const cupola_context, count: usize, options: *const cupola_communicator_options, outs: *mut cupola_communicator) -> cupola_status;
    fn cupola_communicator_get_info(communicator: cupola_communicator, info: *mut cupola_communicator_info) -> cupola_status;
    fn cupola_communicator_release(communicator: cupola_communicator) -> cupola_status;
    fn cupola_array_all_reduce(stream: cupola_stream, communicator: cupola_communicator, array: cupola_array, reduction: cupola_reduction, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_all_gather(stream: cupola_stream, communicator: cupola_communicator, array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_reduce_scatter(stream: cupola_stream, communicator: cupola_communicator, array: cupola_array, reduction: cupola_reduction, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_broadcast(stream: cupola_stream, communicator: cupola_communicator, array: cupola_array, root: i32, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_all_to_all(stream: cupola_stream, communicator: cupola_communicator, array: cupola_array, out: *mut cupola_array) -> cupola_status;
    fn cupola_all_reduce(stream: cupola_stream, communicator: cupola_communicator, destination: *const cupola_slice, source: *const cupola_slice, reduction: cupola_reduction) -> cupola_status;
    fn cupola_all_gather(stream: cupola_stream, communicator: cupola_communicator, destination: *const cupola_slice, source: *const cupola_slice) -> cupola_status;
    fn cupola_reduce_scatter(stream: cupola_stream, communicator: cupola_communicator, destination: *const cupola_slice, source: *const cupola_slice, reduction: cupola_reduction) -> cupola_status;
    fn cupola_broadcast(stream: cupola_stream, communicator: cupola_communicator, destination: *const cupola_slice, source: *const cupola_slice, root: i32) -> cupola_status;
    fn cupola_all_to_all(stream: cupola_stream, communicator: cupola_communicator, destination: *const cupola_slice, source: *const cupola_slice) -> cupola_status;
    fn cupola_exchange(stream: cupola_stream, communicator: cupola_communicator, sends: *const cupola_arg, send_ranks: *const i32, send_count: usize, receives: *const cupola_arg, receive_ranks: *const i32, receive_count: usize) -> cupola_status;
    fn cupola_send(stream: cupola_stream, communicator: cupola_communicator, source: *const cupola_arg, rank: i32) -> cupola_status;
    fn cupola_receive(stream: cupola_stream, communicator: cupola_communicator, destination: *const cupola_arg, rank: i32) -> cupola_status;
    fn cupola_context_create(device: *const c_char, out: *mut cupola_context) -> cupola_status;
    fn cupola_context_create_with_options(device: *const c_char, options: *const cupola_context_options, out: *mut cupola_context) -> cupola_status;
    fn cupola_context_release(context: cupola_context) -> cupola_status;
    fn cupola_context_get_device_info(context: cupola_context, info: *mut cupola_device_info) -> cupola_status;
    fn cupola_context_get_stats(context: cupola_context, stats: *mut cupola_context_stats) -> cupola_status;
    fn cupola_context_is_checking(context: cupola_context, out: *mut i32) -> cupola_status;
    fn cupola_dependency_get_info(dependency: cupola_dependency, info: *mut cupola_dependency_info) -> cupola_status;
    fn cupola_device_count(out: *mut usize) -> cupola_status;
    fn cupola_device_get_info(device: *const c_char, info: *mut cupola_device_info) -> cupola_status;
    fn cupola_device_get_type_uses(device: *const c_char, type_: cupola_type, uses: *mut cupola_type_uses, native_uses: *mut cupola_type_uses) -> cupola_status;
    fn cupola_array_to_dlpack(stream: cupola_stream, array: cupola_array, out: *mut *mut DLManagedTensorVersioned) -> cupola_status;
    fn cupola_array_from_dlpack(stream: cupola_stream, tensor: *mut DLManagedTensorVersioned, out: *mut cupola_array) -> cupola_status;
    fn cupola_array_to_dlpack_unversioned(stream: cupola_stream, array: cupola_array, out: *mut *mut DLManagedTensor) -> cupola_status;
    fn cupola_array_from_dlpack_unversioned(stream: cupola_stream, tensor: *mut DLManagedTensor, out: *mut cupola_array) -> cupola_status;
    fn cupola_event_create(context: cupola_context, flags: u32, out: *mut cupola_event) -> cupola_status;
    fn cupola_event_release(event: cupola_event) -> cupola_status;
    fn cupola_stream_record_event(stream: cupola_stream, event: cupola_event) -> cupola_status;
    fn cupola_stream_wait_event(stream: cupola_stream, event: cupola_event) -> cupola_status;
    fn cupola_event_query(event: cupola_event, reached: *mut i32) -> cupola_status;
    fn cupola_event_synchronize(event: cupola_event) -> cupola_status;
    fn cupola_event_get_elapsed_ms(start: cupola_event, end: cupola_event, out: *mut f64) -> cupola_status;
    fn cupola_stream_begin_capture(stream: cupola_stream) -> cupola_status;
    fn cupola_stream_end_capture(stream: cupola_stream, out: *mut cupola_graph) -> cupola_status;
    fn cupola_graph_release(graph: cupola_graph) -> cupola_status;
    fn cupola_graph_get_info(graph: cupola_graph, info: *mut cupola_graph_info) -> cupola_status;
    fn cupola_graph_replay(stream: cupola_stream, graph: cupola_graph) -> cupola_status;
    fn cupola_graph_set_args(graph: cupola_graph, launch_index: usize, args: *const cupola_arg, arg_count: usize) -> cupola_status;
    fn cupola_stop_callbacks() -> cupola_status;
    fn cupola_stream_wrap(context: cupola_context, native: *mut c_void, release: cupola_release_callback, user: *mut c_void, out: *mut cupola_stream) -> cupola_status;
    fn cupola_buffer_wrap(context: cupola_context, address: u64, type_: cupola_type, count: usize, release: cupola_release_callback, user: *mut c_void, out: *mut cupola_buffer) -> cupola_status;
    fn cupola_buffer_register(context: cupola_context, memory: *mut c_void, type_: cupola_type, count: usize, release: cupola_release_callback, user: *mut c_void, out: *mut cupola_buffer) -> cupola_status;
    fn cupola_context_get_native(context: cupola_context, out: *mut *mut c_void) -> cupola_status;
    fn cupola_stream_get_native(stream: cupola_stream, out: *mut *mut c_void) -> cupola_status;
    fn cupola_event_get_native(event: cupola_event, out: *mut *mut c_void) -> cupola_status;
    fn cupola_module_get_native(module: cupola_module, out: *mut *mut c_void) -> cupola_status;
    fn cupola_kernel_get_native(kernel: cupola_kernel, out: *mut *mut c_void) -> cupola_status;
    fn cupola_graph_get_native(graph: cupola_graph, out: *mut *mut c_void) -> cupola_status;
    fn cupola_jit_create(out: *mut cupola_jit) -> cupola_status;
    fn cupola_jit_release(jit: cupola_jit) -> cupola_status;
    fn cupola_jit_call(stream: cupola_stream, jit: cupola_jit, function: cupola_jit_function, user: *mut c_void, args: *const cupola_arg, arg_count: usize, results: *mut cupola_jit_results) -> cupola_status;
    fn cupola_jit_parameter_apply(stream: cupola_stream, op: cupola_op, operands: *const cupola_arg, count: usize, out: *mut cupola_arg) -> cupola_status;
    fn cupola_jit_parameter_read(stream: cupola_stream, parameter: *const cupola_arg, out: *mut f64) -> cupola_status;
    fn cupola_module_get_kernel(module: cupola_module, name: *const c_char, out: *mut cupola_kernel) -> cupola_status;
    fn cupola_module_declare_kernel(module: cupola_module, name: *const c_char, types: *const c_char, out: *mut cupola_kernel) -> cupola_status;
    fn cupola_kernel_release(kernel: cupola_kernel) -> cupola_status;
    fn cupola_kernel_get_signature(kernel: cupola_kernel, out: *mut cupola_signature) -> cupola_status;
    fn cupola_kernel_get_info(kernel: cupola_kernel, info: *mut cupola_kernel_info) -> cupola_status;
    fn cupola_kernel_get_occupancy(kernel: cupola_kernel, threads_per_block: usize, shared_bytes: usize, blocks: *mut usize) -> cupola_status;
    fn cupola_kernel_suggest_block_size(kernel: cupola_kernel, shared_bytes: usize, threads_per_block: *mut usize) -> cupola_status;
    fn cupola_launch(stream: cupola_stream, kernel: cupola_kernel, config: *const cupola_launch_config, args: *const cupola_arg, arg_count: usize) -> cupola_status;
    fn cupola_log_set_level(level: cupola_log_level) -> cupola_status;
    fn cupola_log_set_callback(callback: cupola_log_callback, user: *mut c_void) -> cupola_status;
    fn cupola_context_get_memory_stats(context: cupola_context, stats: *mut cupola_memory_stats) -> cupola_status;
    fn cupola_context_set_memory_limit(context: cupola_context, bytes: usize) -> cupola_status;
    fn cupola_context_trim(context: cupola_context, bytes_to_keep: usize) -> cupola_status;
    fn cupola_context_can_access_peer(context: cupola_context, peer: cupola_context, out: *mut i32) -> cupola_status;
    fn cupola_context_enable_peer_access(context: cupola_context, peer: cupola_context) -> cupola_status;
    fn cupola_module_compile(context: cupola_context, source: *const c_char, options: *const cupola_compile_options, out: *mut cupola_module) -> cupola_status;
    fn cupola_module_compile_file(context: cupola_context, path: *const c_char, options: *const cupola_compile_options, out: *mut cupola_module) -> cupola_status;
    fn cupola_module_load(context: cupola_context, image: *const c_void, size: usize, out: *mut cupola_module) -> cupola_status;
    fn cupola_module_load_file(context: cupola_context, path: *const c_char, out: *mut cupola_module) -> cupola_status;
    fn cupola_module_release(module: cupola_module) -> cupola_status;
    fn cupola_module_get_log(module: cupola_module, out: *mut *const c_char) -> cupola_status;
    fn cupola_module_get_kernel_count(module: cupola_module, out: *mut usize) -> cupola_status;
    fn cupola_module_get_kernel_name(module: cupola_module, index: usize, out: *mut *const c_char) -> cupola_status;
    fn cupola_module_resolve_type(module: cupola_module, name: *const c_char, out: *mut cupola_type) -> cupola_status;
    fn cupola_pack_create(out: *mut cupola_pack) -> cupola_status;
    fn cupola_pack_release(pack: cupola_pack) -> cupola_status;
    fn cupola_pack_push(pack: cupola_pack, scalar: *const cupola_arg) -> cupola_status;
    fn cupola_pack_push_bytes(pack: cupola_pack, type_: cupola_type, data: *const c_void, size: usize) -> cupola_status;
    fn cupola_pack_get_word_count(pack: cupola_pack, out: *mut usize) -> cupola_status;
    fn cupola_pack_finish(pack: cupola_pack, destination: *mut c_void, capacity: usize, size: *mut usize) -> cupola_status;
    fn cupola_pack_clear(pack: cupola_pack) -> cupola_status;
    fn cupola_pack_get_declaration(pack: cupola_pack, name: *const c_char, out: *mut *const c_char) -> cupola_status;
    fn cupola_program_run(program: *const cupola_program, options: *const cupola_compile_options, exit_code: *mut i32) -> cupola_status;
    fn cupola_signature_parse(types: *const c_char, out: *mut cupola_signature) -> cupola_status;
    fn cupola_signature_release(signature: cupola_signature) -> cupola_status;
    fn cupola_signature_get_info(signature: cupola_signature, info: *mut cupola_signature_info) -> cupola_status;
    fn cupola_signature_get_param(signature: cupola_signature, index: usize, info: *mut cupola_param_info) -> cupola_status;
    fn cupola_signature_pack(signature: cupola_signature, args: *const cupola_arg, arg_count: usize, destination: *mut c_void, capacity: usize) -> cupola_status;
    fn cupola_buffer_slice(buffer: cupola_buffer, offset: usize, count: usize, out: *mut cupola_slice) -> cupola_status;
    fn cupola_slice_subslice(slice: *const cupola_slice, offset: usize, count: usize, out: *mut cupola_slice) -> cupola_status;
    fn cupola_slice_split(slice: *const cupola_slice, index: usize, head: *mut cupola_slice, tail: *mut cupola_slice) -> cupola_status;
    fn cupola_slice_read_only(slice: *const cupola_slice, out: *mut cupola_slice) -> cupola_status;
    fn cupola_slice_reinterpret(slice: *const cupola_slice, type_: cupola_type, out: *mut cupola_slice) -> cupola_status;
    fn cupola_slice_get_address(slice: *const cupola_slice, out: *mut u64) -> cupola_status;
    fn cupola_slice_get_host_pointer(slice: *const cupola_slice, out: *mut *mut c_void) -> cupola_status;
    fn cupola_status_name(status: cupola_status) -> *const c_char;
    fn cupola_last_error() -> *const c_char;
    fn cupola_stream_create(context: cupola_context, out: *mut cupola_stream) -> cupola_status;
    fn cupola_stream_create_with_priority(context: cupola_context, priority: i32, out: *mut cupola_stream) -> cupola_status;
    fn cupola_stream_release(stream: cupola_stream) -> cupola_status;
    fn cupola_stream_query(stream: cupola_stream, idle: *mut i32) -> cupola_status;
    fn cupola_stream_synchronize(stream: cupola_stream) -> cupola_status;
    fn cupola_stream_add_callback(stream: cupola_stream, callback: cupola_stream_callback, user: *mut c_void) -> cupola_status;
    fn cupola_tensor_map_from_slice(slice: *const cupola_slice, shape: *const i64, strides: *const i64, box_: *const i64, rank: usize, options: *const cupola_tensor_map_options, out: *mut cupola_tensor_map) -> cupola_status;
    fn cupola_tensor_map_from_array(stream: cupola_stream, array: cupola_array, box_: *const i64, rank: usize, options: *const cupola_tensor_map_options, out: *mut cupola_tensor_map) -> cupola_status;
    fn cupola_tensor_map_release(map: cupola_tensor_map) -> cupola_status;
    fn cupola_upload(stream: cupola_stream, destination: *const cupola_slice, source: *const c_void, size: usize) -> cupola_status;
    fn cupola_download(stream: cupola_stream, destination: *mut c_void, size: usize, source: *const cupola_slice) -> cupola_status;
    fn cupola_copy(stream: cupola_stream, destination: *const cupola_slice, source: *const cupola_slice) -> cupola_status;
    fn cupola_copy_between_devices(stream: cupola_stream, destination: *const cupola_slice, source: *const cupola_slice) -> cupola_status;
    fn cupola_fill(stream: cupola_stream, destination: *const cupola_slice, value: *const cupola_arg) -> cupola_status;
    fn cupola_module_tune(stream: cupola_stream, source: *const c_char, options: *const cupola_compile_options, candidates: *const cupola_tune_options, size: *const i64, rank: usize, args: *const cupola_arg, arg_count: usize, out: *mut cupola_module) -> cupola_status;
    fn cupola_module_tune_file(stream: cupola_stream, path: *const c_char, options: *const cupola_compile_options, candidates: *const cupola_tune_options, size: *const i64, rank: usize, args: *const cupola_arg, arg_count: usize, out: *mut cupola_module) -> cupola_status;
    fn cupola_module_get_choice(module: cupola_module, size: *const i64, rank: usize, choice: *mut cupola_tune_choice) -> cupola_status;
    fn cupola_type_get_info(type_: cupola_type, info: *mut cupola_type_info) -> cupola_status;
    fn cupola_type_parse(name: *const c_char, out: *mut cupola_type) -> cupola_status;
    fn cupola_type_opaque(size: usize, alignment: usize, out: *mut cupola_type) -> cupola_status;
    fn cupola_convert(to: cupola_type, destination: *mut c_void, from: cupola_type, source: *const c_void, count: usize) -> cupola_status;
    fn cupola_module_get_variable(module: cupola_module, name: *const c_char, out: *mut cupola_slice) -> cupola_status;
    fn cupola_module_set_variable(stream: cupola_stream, module: cupola_module, name: *const c_char, args: *const cupola_arg, arg_count: usize) -> cupola_status;
    fn cupola_version() -> *const c_char;
    fn cupola_abi_version() -> i32;
}
