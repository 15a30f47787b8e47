executable('language-test', 'language_test.cpp', dependencies: on_device, override_options: test_options)
