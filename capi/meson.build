cupola_library = shared_library(
  'cupola',
  files(
    'array.cpp',
    'array_create.cpp',
    'array_functions.cpp',
    'array_math.cpp',
    'array_move.cpp',
    'array_view.cpp',
    'barrier.cpp',
    'binary.cpp',
    'buffer.cpp',
    'communicator.cpp',
    'context.cpp',
    'graph.cpp',
    'installation.cpp',
    'interop.cpp',
    'jit.cpp',
    'kernel.cpp',
    'last_error.cpp',
    'library.cpp',
    'module.cpp',
    'pack.cpp',
    'program.cpp',
    'slice.cpp',
    'stream.cpp',
    'tensor_map.cpp',
    'tune.cpp',
    'type.cpp',
  ),
  dependencies: core,
  implicit_include_directories: false,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: as_one_unit,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    # Its threads and fork handler cannot be taken back, so dlclose must leave it mapped.
    '-Wl,-z,nodelete',
    # The kernel cache tells builds apart by it.
    '-Wl,--build-id',
    '-Wl,-Bsymbolic-functions',
  ],
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: '1',
  install: true,
)

cupola_dep = declare_dependency(link_with: cupola_library, include_directories: public_includes)
meson.override_dependency('cupola', cupola_dep)

import('pkgconfig').generate(
  name: 'Cupola',
  filebase: 'cupola',
  description: 'Checked CUDA kernel launches from any language, on a GPU or the CPU',
  libraries: ['-L${libdir}', '-lcupola'],
)

subdir('cmake')
