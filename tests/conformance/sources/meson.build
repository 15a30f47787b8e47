executable(
  'sources-test',
  'exact_test.cpp',
  'library_test.cpp',
  'rounded_test.cpp',
  dependencies: on_device,
  override_options: test_options,
)
