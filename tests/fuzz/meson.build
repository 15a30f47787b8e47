# A project of its own, since it needs Clang and only the parsers. `./dev fuzz` builds and runs it.
project(
  'cupola-fuzz',
  'cpp',
  meson_version: '>=1.0.0',
  default_options: [
    'buildtype=plain',
    'optimization=1',
    'cpp_std=c++20',
    'warning_level=2',
    'b_sanitize=address,undefined',
    'b_lundef=false',
  ],
)

add_project_arguments(
  '-g1',
  '-fno-sanitize-recover=all',
  '-D_GLIBCXX_ASSERTIONS',
  '-Wno-missing-field-initializers',
  language: 'cpp',
)

includes = include_directories('../../include', '../../src')
xxhash = dependency('libxxhash', include_type: 'system').partial_dependency(compile_args: true, includes: true)

parsers = []
foreach folder, names : {
  'base': ['elf', 'error', 'file', 'process', 'text'],
  'types': ['device_code', 'type', 'uses'],
  'params': ['cpp_names', 'probe', 'signature', 'type_text'],
  'backend/cuda': ['image'],
  'backend/host': ['declarations', 'device_code', 'flags', 'host_code', 'tokens', 'translator'],
  'backend/host/ptx': ['asm_statement', 'instructions', 'lowering', 'matching', 'syntax', 'values'],
  'compile': ['bundle', 'cache_entry', 'fields', 'flags', 'include_scan', 'options', 'source_text'],
  'runtime': ['name_index'],
}
  sources = []
  foreach name : names
    sources += files('../../src' / folder / name + '.cpp')
  endforeach
  parsers += static_library(
    folder.underscorify(),
    sources,
    cpp_args: '-fsanitize=fuzzer-no-link',
    include_directories: includes,
    override_options: ['unity=on', 'unity_size=1000'],
  )
endforeach

# The paths through a checksum would only distract the search.
hash = static_library('hash', '../../src/base/hash.cpp', include_directories: includes, dependencies: xxhash)

foreach target : ['binaries', 'bundles', 'cache_entries', 'signatures', 'sources', 'type_names']
  executable(
    target,
    target + '.cpp',
    include_directories: includes,
    link_with: [parsers, hash],
    link_args: '-fsanitize=fuzzer',
    override_options: 'optimization=0',
  )
endforeach
