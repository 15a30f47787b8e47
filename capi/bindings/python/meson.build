python = import('python').find_installation(pure: false)
python_headers = python.dependency(required: get_option('python'), include_type: 'system')
if not python_headers.found()
  subdir_done()
endif

declarations = custom_target(
  output: 'declarations.h',
  depfile: 'declarations.d',
  command: [python, files('native/declare.py'), meson.project_source_root() / 'include/cupola', '@OUTPUT@', '@DEPFILE@'],
)

native_sources = []
foreach name : [
  'arg', 'array', 'callbacks', 'calls', 'capsules', 'handle', 'indexing', 'jit', 'launch', 'library',
  'module', 'operators', 'roles', 'values', 'xla',
]
  native_sources += files('native' / name + '.cpp')
endforeach

# It is on CPython's stable ABI, and so serves each version from 3.11 on.
shared_module(
  '_native',
  native_sources,
  declarations,
  name_prefix: '',
  name_suffix: 'abi3.so',
  include_directories: public_includes,
  dependencies: [python_headers.partial_dependency(compile_args: true, includes: true), dependency('dl')],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: as_one_unit + ['cpp_eh=none'],
  install: get_option('python'),
  install_dir: python.get_install_dir() / 'cupola',
  install_tag: 'python-runtime',
)

if not get_option('python')
  subdir_done()
endif

# The rest of a wheel. meson-python moves libdir beside the package, where _loader.py looks.
install_subdir(
  'cupola',
  install_dir: python.get_install_dir(),
  exclude_directories: ['__pycache__', '_numpy/__pycache__'],
  install_tag: 'python-runtime',
)

# A wheel cannot hold links, so this copy has the soname for its name.
wheel_library = custom_target(
  input: cupola_library,
  output: 'libcupola.so.1',
  command: [find_program('strip'), '-o', '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: get_option('libdir'),
  install_tag: 'python-runtime',
)

if is_variable('cupola_command')
  executable(
    'cupola',
    objects: cupola_command.extract_all_objects(recursive: false),
    link_with: wheel_library,
    link_language: 'cpp',
    link_args: '-s',
    install_rpath: '$ORIGIN',
    install: true,
    install_dir: get_option('libdir'),
    install_tag: 'python-runtime',
  )
endif
