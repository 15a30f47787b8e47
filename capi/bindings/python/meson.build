# What a wheel holds. The package is pure and the binaries go to libdir, so that meson-python tags the wheel
# for any Python. It moves libdir beside the package, where _loader.py looks.
python = import('python').find_installation(pure: true)

install_subdir(
  'cupola',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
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
