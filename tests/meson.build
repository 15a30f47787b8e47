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

# Some tests compare with the toolkit, and are skipped where there is none.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
toolkit = declare_dependency()
if nvcc.found()
  toolkit_include = import('fs').parent(import('fs').parent(nvcc.full_path())) / 'include'
  toolkit = declare_dependency(compile_args: ['-isystem', toolkit_include, '-DCUPOLA_TEST_HAS_TOOLKIT'])
endif

subdir('bench')
subdir('conformance')
subdir('backend/cuda')
