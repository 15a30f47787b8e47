# Each folder is compiled as one unit, so its files may not give one name to two private things.
folders = {
  'base': [
    'callback_gate', 'callback_pause', 'copy', 'elf', 'error', 'file', 'handle_table', 'hash', 'log',
    'process', 'shared_library', 'subprocess', 'text', 'thread_pool',
  ],
  'types': ['convert', 'device_code', 'type', 'uses'],
  'params': [
    'arg', 'chunks', 'cpp_names', 'marshal', 'probe', 'scalar_pack', 'signature', 'slice', 'struct_writer',
    'type_text',
  ],
  'backend/cuda': [
    'architecture', 'compiler', 'cublas', 'cufft', 'cusolver', 'dependencies', 'device', 'driver', 'graph', 'image',
    'launch_attributes', 'library_search', 'linker', 'math_library', 'memory_pool', 'nccl', 'nvcc', 'nvrtc',
    'nvrtc_search', 'primary_context', 'program', 'queue', 'symbols', 'tensor_map',
  ],
  'backend': ['collective', 'fault_latch', 'inspection', 'linking', 'source_tree'],
  'backend/host/checker': [
    'accesses', 'block_checker', 'checked_module', 'copies', 'evidence', 'footprints', 'knowledge', 'launch_check',
    'ledger', 'ordering', 'page_table', 'races', 'regions', 'shadow', 'turns',
  ],
  'backend/host/mpi': ['group', 'library', 'transport'],
  'backend/host/ptx': ['asm_statement', 'instructions', 'lowering', 'matching', 'syntax', 'values'],
  'backend/host/routines': ['fftw', 'lapack', 'routines', 'sorting'],
  'backend/host': [
    'assembly', 'block_runner', 'compiler', 'coverage', 'crash_handler', 'declarations', 'device',
    'device_code', 'entry_table', 'fiber', 'flags', 'function', 'hook_calls', 'host_code', 'instrumentation',
    'libcudacxx', 'memory', 'module_build', 'module_link', 'program', 'program_build', 'queue', 'refusals',
    'stack_switch', 'stream_threads', 'tokens', 'toolchain', 'translator', 'unused_math', 'worker',
  ],
  'compile': [
    'attempts', 'branches', 'bundle', 'cache_entry', 'compile', 'conditionals', 'disk_cache', 'fields', 'flags',
    'include_scan', 'inputs', 'kept_sources', 'link', 'memory_cache', 'options', 'source_text', 'supplied_headers',
  ],
  'runtime': [
    'allocator', 'binary', 'buffer', 'bundling', 'capture', 'checking/agreement', 'checking/checks',
    'checking/findings', 'checking/guards', 'checking/history', 'checking/order', 'checking/work', 'context',
    'device', 'devices', 'event', 'graph',
    'kernel', 'launch', 'module', 'name_index', 'reclaimer', 'staging', 'stream', 'tensor_map', 'timeline',
    'transfer', 'tuning/candidates', 'tuning/outputs', 'tuning/tuner', 'variables',
  ],
  'cudart': [
    'allocations', 'calls', 'checking', 'copies', 'devices', 'events', 'graphs', 'hints', 'launches', 'memory',
    'program', 'program_image', 'runtime', 'streams', 'symbols',
  ],
  'array/graph': [
    'creation', 'element_op', 'elementwise', 'expression', 'formulas', 'indexing', 'joining', 'layout',
    'node', 'operation', 'promotion', 'readers', 'reductions', 'views',
  ],
  'array/plan': [
    'access', 'choose_map', 'choose_matmul', 'choose_reduce', 'choose_scan', 'companions', 'compose',
    'epilogue', 'gemm', 'kernel', 'loops', 'lower', 'plan', 'schedule', 'segments',
  ],
  'array/source': [
    'batch', 'columns', 'explanation', 'functions', 'generate', 'host', 'items', 'map', 'matmul', 'params',
    'passes', 'profiling', 'routines', 'rows', 'scan', 'writer',
  ],
  'array/launch': [
    'array', 'captured', 'counters', 'deferral/fusion_scope', 'deferral/inputs', 'deferral/memory_pressure',
    'engine', 'evaluator', 'index_errors/data_flow', 'index_errors/index_checks', 'index_errors/region',
    'index_errors/report_slots', 'kernel_cache', 'memory', 'operations/dlpack', 'operations/duplicates',
    'operations/transfers', 'operations/writes', 'plan_cache', 'runner',
    'session', 'trace',
  ],
  'array/functions': [
    'contraction', 'factors', 'fourier', 'invocation', 'items', 'linalg', 'notation', 'numerics', 'random', 'scatter',
    'selection', 'sorting', 'statistics', 'tiling',
  ],
  'array/jit': ['arena', 'binding', 'jit', 'player', 'recorder'],
  'collectives': ['communicator', 'operations'],
}

units = {}
foreach folder, names : folders
  sources = []
  foreach name : names
    sources += files(folder / name + '.cpp')
  endforeach
  units += {folder.underscorify(): sources}
endforeach

# Device code ships inside the library. Each folder becomes one function that lists its files.
embedded = []
embed = [import('python').find_installation(), files('base/embed.py')]
foreach function, folder : {
  'type_device_files': 'types/device',
  'probe_files': 'params/device',
  'host_device_files': 'backend/host/device',
  'standard_header_files': 'compile/headers',
  'runtime_header_files': 'compile/runtime_headers',
  'array_device_files': 'array/source/device',
}
  embedded += custom_target(
    output: function + '.cpp',
    depfile: function + '.d',
    command: [embed, function, meson.current_source_dir() / folder, '@OUTPUT@', '@DEPFILE@'],
  )
endforeach
units += {'embedded': embedded}

# All of these are compiled in, so that the library needs only the C and C++ runtimes.
needed = {'include_type': 'system', 'not_found_message': how_to_install}
compiled_in = [
  dependency('spdlog', kwargs: needed).partial_dependency(compile_args: true, includes: true),
  dependency('libxxhash', kwargs: needed).partial_dependency(compile_args: true, includes: true),
  dependency('boost', modules: 'context', static: true, kwargs: needed),
]
system = [dependency('threads'), dependency('dl')]

# A sanitizer makes optimizing slow, and only the code that the tests spend their time in repays it.
hot = ['types', 'compile', 'backend_host', 'backend_host_checker', 'array_graph']

core_libraries = []
foreach name, sources : units
  core_libraries += static_library(
    name,
    sources,
    include_directories: [public_includes, private_includes],
    implicit_include_directories: false,
    dependencies: [compiled_in, system],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: as_one_unit + (get_option('b_sanitize') == 'none' or name in hot ? [] : ['optimization=0']),
    pic: true,
  )
endforeach

core = declare_dependency(
  link_with: core_libraries,
  include_directories: [public_includes, private_includes],
  dependencies: system,
)
