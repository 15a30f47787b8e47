cli_dependencies = [
  dependency('CLI11', required: get_option('command'), include_type: 'system',
             not_found_message: 'the cupola command needs it: apt install libcli11-dev, or pass -Dcommand=disabled'),
  dependency('nlohmann_json', required: get_option('command'), include_type: 'system',
             not_found_message: 'the cupola command needs it: apt install nlohmann-json3-dev, or pass -Dcommand=disabled'),
]
if not (cli_dependencies[0].found() and cli_dependencies[1].found())
  subdir_done()
endif

cupola_command = executable(
  'cupola',
  files('build.cpp', 'cache.cpp', 'check.cpp', 'info.cpp', 'main.cpp', 'run.cpp'),
  include_directories: private_includes,
  implicit_include_directories: false,
  dependencies: [cupola_dep, cli_dependencies],
  # It spends its time in the library, and optimizing those two headers would triple its build.
  override_options: as_one_unit + ['optimization=0'],
  # It finds the library under any prefix.
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
  install: true,
)
