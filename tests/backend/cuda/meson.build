fake_driver = shared_library(
  'fake-cuda',
  'fake/devices.cpp',
  'fake/entry_points.cpp',
  'fake/graphs.cpp',
  'fake/launches.cpp',
  'fake/memory.cpp',
  'fake/modules.cpp',
  'fake/streams.cpp',
  'fake/transfers.cpp',
  include_directories: [test_includes, private_includes],
  implicit_include_directories: false,
  dependencies: system,
  override_options: test_options,
)

fake_nccl = shared_library(
  'fake-nccl',
  'fake/nccl.cpp',
  include_directories: [test_includes, public_includes, private_includes],
  implicit_include_directories: false,
  link_with: fake_driver,
  dependencies: system,
  override_options: test_options,
)

shared_module(
  'fake-nvrtc',
  'fake/nvrtc.cpp',
  include_directories: [public_includes, private_includes],
  implicit_include_directories: false,
  dependencies: system,
  override_options: test_options,
)

if nvcc.found()
  foreach format : ['cubin', 'fatbin']
    custom_target(
      input: 'sample.cu',
      output: 'sample.' + format,
      command: [nvcc, '--' + format, '-arch=sm_90', '@INPUT@', '-o', '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
endif

# Through the public interface. It takes only the driver's constants from the library's inside.
executable(
  'fake-driver-test',
  allocation_count,
  'collectives_test.cpp',
  'devices_test.cpp',
  'driver_test.cpp',
  'failure_test.cpp',
  'fixture.cpp',
  'launch_attributes_test.cpp',
  'launch_test.cpp',
  'lifetime_test.cpp',
  'memory_test.cpp',
  'module_test.cpp',
  'streams_test.cpp',
  'tensor_map_test.cpp',
  'transfer_test.cpp',
  include_directories: private_includes,
  link_with: [fake_driver, fake_nccl],
  dependencies: [support, system],
  override_options: test_options,
)

if wants_single_threaded
  executable(
    'cuda-toolkit-test',
    'compiler_test.cpp',
    'declarations_test.cpp',
    cpp_args: nvcc.found() ? '-DCUPOLA_TEST_TOOLKIT_INCLUDE="@0@"'.format(toolkit_include) : [],
    dependencies: [support, core, toolkit],
    override_options: test_options,
  )
  # Alone, because the stand-ins that it loads would then be preferred to the real NVRTC.
  executable(
    'nvrtc-search-test',
    'nvrtc_search_test.cpp',
    dependencies: [support, core],
    override_options: test_options,
  )
endif
