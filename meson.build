project(
  'cupola',
  version: '1.1.0',
  meson_version: '>=1.0.0',
  default_options: ['buildtype=release', 'c_std=c99', 'cpp_std=c++20', 'warning_level=2'],
)

how_to_install = ('Cupola needs g++ 12 or later, pkg-config, spdlog, xxHash and Boost.Context. On Debian or '
  + 'Ubuntu: apt install g++ pkg-config libspdlog-dev libxxhash-dev libboost-context-dev')
if not add_languages('c', 'cpp', native: false, required: false)
  error('found no compiler. ' + how_to_install)
endif
cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'gcc' and cpp.version().version_compare('<12')
  error('g++ @0@ is too old; name a newer one in CXX. @1@'.format(cpp.version(), how_to_install))
endif
# Designated initializers leave fields out on purpose: zero is each field's default.
add_project_arguments('-Wno-missing-field-initializers', language: ['c', 'cpp'])

# A unity build reads the standard headers, and instantiates their templates, once for a target and not for
# each of its files.
as_one_unit = ['unity=on', 'unity_size=1000']

public_includes = include_directories('include')
private_includes = include_directories('src', '.')

subdir('include')
subdir('src')
subdir('capi')
subdir('src/cli')
if get_option('python') or get_option('python_module')
  subdir('capi/bindings/python')
endif

if get_option('examples')
  subdir('docs/examples')
endif
subdir('tests', if_found: dependency('gmock', required: get_option('tests'), include_type: 'system'))
