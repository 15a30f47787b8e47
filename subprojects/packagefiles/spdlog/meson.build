project('spdlog', 'cpp', version: '1.17.0', license: 'MIT')

# The release bundles fmt. A distribution's copy of the source has it taken out.
fmt = []
flags = []
if not import('fs').is_dir('include/spdlog/fmt/bundled')
  fmt = dependency('fmt')
  flags = '-DSPDLOG_FMT_EXTERNAL'
endif

spdlog_dep = declare_dependency(include_directories: 'include', compile_args: flags, dependencies: fmt)
