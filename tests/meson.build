gmock = dependency('gmock', include_type: 'system')
test_includes = include_directories('.')

# The tests' own code is not what is measured, and optimizing GoogleTest's macros triples the build.
test_options = as_one_unit + ['optimization=0']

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

# A program that lists this replaces malloc.
allocation_count = files('support/allocation_count.cpp')

# These need no device. The first sees the library as users do, and the second sees inside it.
executable(
  'interface-test',
  'base/library_test.cpp',
  'params/chunks_test.cpp',
  'params/pack_test.cpp',
  'params/signature_test.cpp',
  'types/convert_test.cpp',
  'types/toolkit_test.cpp',
  'types/type_test.cpp',
  allocation_count,
  cpp_args: '-DCUPOLA_TEST_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [support, toolkit],
  override_options: test_options,
)

sanitizer = get_option('b_sanitize')
# TSan has nothing to say about a program with one thread, nor about what a kernel computes, which it does not see.
wants_single_threaded = sanitizer != 'thread'

if wants_single_threaded
  executable(
    'core-test',
    'backend/host/translate_test.cpp',
    'compile/cache_test.cpp',
    'compile/include_scan_test.cpp',
    'compile/parsing_test.cpp',
    'params/names_test.cpp',
    'types/uses_test.cpp',
    dependencies: [support, core],
    override_options: test_options,
  )
  subdir('compile/headers')
endif

# A benchmark would measure the sanitizer, and its shadow memory does not fit under the limits' caps.
if sanitizer == 'none'
  subdir('bench')
  subdir('limits')
endif
subdir('backend/cuda')
subdir('reliability')
subdir('conformance')
