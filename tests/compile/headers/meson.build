executable(
  'headers-test',
  'headers_test.cpp',
  dependencies: [support, core],
  override_options: test_options,
)
