gmock = dependency('gmock', include_type: 'system')
test_includes = include_directories('.')

# The tests' own code is not what is measured, and optimizing GoogleTest's macros triples the build.
test_options = ['optimization=0']

support = declare_dependency(
  link_whole: static_library(
    'support',
    'support/main.cpp',
    'support/support.cpp',
    dependencies: [gmock, cupola_dep],
    override_options: test_options,
  ),
  include_directories: test_includes,
  dependencies: [gmock, cupola_dep],
)

subdir('conformance')
