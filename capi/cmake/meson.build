# For CMake's find_package. Meson's own module for this would need CMake to build Cupola.
libdir = get_option('prefix') / get_option('libdir')
foreach name : ['cupola-config.cmake', 'cupola-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'libdir': libdir,
      'includedir': get_option('prefix') / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake/cupola',
    install_tag: 'devel',
  )
endforeach
