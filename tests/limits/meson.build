executable(
  'limits-test',
  'arrays_test.cpp',
  'capped.cpp',
  'compiling_test.cpp',
  'runtime_test.cpp',
  dependencies: support,
  override_options: test_options,
)
