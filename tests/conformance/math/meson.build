math_table = custom_target(
  input: ['table.py', meson.project_source_root() / 'src/backend/host/device/math_constants.h'],
  output: 'table.cpp',
  depend_files: ['integer_rows.py', 'narrow_rows.py', 'real_rows.py', 'row.py', 'toolkit_list.py', 'values.cuh'],
  command: [import('python').find_installation(), '-B', '@INPUT@', '@OUTPUT@', nvcc.found() ? toolkit_include : []],
)

executable(
  'math-test',
  'beyond_table_test.cpp',
  'math_test.cpp',
  'verdict.cpp',
  dependencies: on_device,
  link_with: static_library(
    'math-table',
    math_table,
    include_directories: test_includes,
    dependencies: toolkit,
    # The references wrap and narrow on purpose, and are compared with results that were not fused.
    cpp_args: ['-w', '-ffp-contract=off'],
    override_options: test_options + ['b_sanitize=none', 'debug=false'],
  ),
  override_options: test_options,
)
