on_device = declare_dependency(
  link_with: static_library('fixture', 'fixture.cpp', dependencies: support.partial_dependency(compile_args: true, includes: true), override_options: test_options),
  dependencies: support,
)

runtime_api = []
if nvcc.found()
  foreach format, target : {'ptx': 'sm_75', 'fatbin': 'sm_75', 'cubin': 'sm_90'}
    custom_target(
      input: 'precompiled.cu',
      output: 'precompiled.' + format,
      command: [nvcc, '-' + format, '-arch=' + target, '@INPUT@', '-o', '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
  cudart = cpp.find_library('cudart_static', dirs: toolkit_include / '../lib64', required: false)
  if cudart.found()
    runtime_api = declare_dependency(
      compile_args: '-DCUPOLA_TEST_HAS_CUDART',
      dependencies: [toolkit, cudart, dependency('dl')],
    )
  endif
endif

foreach name, sources : {
  'array': ['array_test.cpp'],
  'cpp': ['cpp_array_test.cpp', 'cpp_runtime_test.cpp'],
  'checking': ['checking_test.cpp'],
  'launch': ['arguments_test.cpp', 'kernel_test.cpp', 'launch_test.cpp', 'types_test.cpp'],
  'module': ['files_test.cpp', 'module_test.cpp', 'variable_test.cpp'],
  'whole-files': ['one_meaning_test.cpp', 'whole_files_test.cpp'],
  'lifetime': ['every_kind_test.cpp', 'lifetime_test.cpp'],
  'runtime': ['graph_test.cpp', 'interop_test.cpp', 'memory_test.cpp', 'order_test.cpp'],
}
  if wants_single_threaded or name not in ['cpp', 'whole-files']
    executable(name + '-test', sources, dependencies: [on_device, runtime_api], override_options: test_options)
  endif
endforeach

executable('stress-test', 'stress_test.cpp', dependencies: [on_device, random_calls], override_options: test_options)

if wants_single_threaded
  subdir('language')
  subdir('math')
  subdir('sources')
endif
