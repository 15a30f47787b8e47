install_subdir('cupola', install_dir: get_option('includedir'))
