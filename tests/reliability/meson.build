random_calls = declare_dependency(
  link_with: static_library(
    'random-calls',
    'actions.cpp',
    'machine.cpp',
    'random_calls.cpp',
    dependencies: support.partial_dependency(compile_args: true, includes: true),
    override_options: test_options,
  ),
  dependencies: [support, system],
)

programs = {'fake-stress': ['fake_stress_test.cpp']}
# TSan cannot follow a thread that a forked child starts.
if sanitizer != 'thread'
  programs += {'injection': ['array_workloads.cpp', 'failing_heap.cpp', 'injection_test.cpp', 'runtime_workloads.cpp']}
endif
foreach name, sources : programs
  executable(
    name + '-test',
    sources,
    include_directories: private_includes,
    link_with: fake_driver,
    dependencies: random_calls,
    override_options: test_options,
  )
endforeach
