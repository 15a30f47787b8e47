on_device = declare_dependency(
  link_with: static_library('fixture', 'fixture.cpp', dependencies: support.partial_dependency(compile_args: true, includes: true), override_options: test_options),
  dependencies: support,
)

executable(
  'conformance-test',
  'launch_test.cpp',
  dependencies: on_device,
  override_options: test_options,
)

subdir('language')
subdir('math')
subdir('sources')
