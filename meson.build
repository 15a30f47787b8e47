project(
  'cupola',
  'c',
  'cpp',
  version: '1.0.0',
  meson_version: '>=1.0.0',
  default_options: ['buildtype=release', 'c_std=c99', 'cpp_std=c++20', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
# Designated initializers leave fields out on purpose: zero is each field's default.
add_project_arguments('-Wno-missing-field-initializers', language: ['c', 'cpp'])

public_includes = include_directories('include')
private_includes = include_directories('src', '.')

subdir('include')
subdir('src')
subdir('capi')
subdir('src/cli')
if get_option('python')
  subdir('capi/bindings/python')
endif

if get_option('examples')
  subdir('docs/examples')
endif
subdir('tests', if_found: dependency('gmock', required: get_option('tests'), include_type: 'system'))
