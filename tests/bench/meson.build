includes = [test_includes, private_includes]
system = [dependency('threads'), dependency('dl')]

executable('gpu-bench', 'gpu_bench.cpp', include_directories: includes, dependencies: [cupola_dep, system])
executable('collective-bench', 'collective_bench.cpp', include_directories: includes, dependencies: [cupola_dep, system])
executable('host-bench', 'host_bench.cpp', include_directories: includes, dependencies: [cupola_dep, system])
executable('scaling-bench', 'scaling_bench.cpp', include_directories: includes, dependencies: [cupola_dep, system])
executable('startup-bench', 'startup_bench.cpp', include_directories: includes, dependencies: core)
executable('first-result', 'first_result.cpp', include_directories: includes, dependencies: cupola_dep)
executable('first-result-bare', 'first_result_bare.cpp', include_directories: includes, dependencies: system)
executable('check-bench', 'check_bench.cpp', include_directories: includes, dependencies: [cupola_dep, system])
