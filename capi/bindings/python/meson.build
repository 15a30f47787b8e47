# What a wheel holds: the package, with the library beside its modules.
python = import('python').find_installation(pure: false)
package = python.get_install_dir() / 'cupola'

install_subdir(
  'cupola',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)
custom_target(
  input: cupola_library,
  output: 'libcupola.so.1',
  command: ['strip', '-o', '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: package,
  install_tag: 'python-runtime',
)
