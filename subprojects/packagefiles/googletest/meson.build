project('googletest', 'cpp', version: '1.17.0', license: 'BSD-3-Clause', default_options: 'warning_level=0')

headers = include_directories('googletest/include', 'googlemock/include', is_system: true)
threads = dependency('threads')

gmock = static_library(
  'gmock',
  'googletest/src/gtest-all.cc',
  'googlemock/src/gmock-all.cc',
  include_directories: [headers, include_directories('googletest', 'googlemock')],
  dependencies: threads,
)

gmock_dep = declare_dependency(link_with: gmock, include_directories: headers, dependencies: threads)
