#pragma once

#include <memory>

#include "backend/compiler.h"

namespace cupola {
// All that is under device/.
EmbeddedFiles host_device_files();
}  // namespace cupola

namespace cupola::host {

// Gives the folders of NVIDIA's headers, if any are installed.
using FindHeaders = std::vector<std::string> (*)();

std::unique_ptr<backend::Compiler> create_compiler(FindHeaders find_toolkit_headers);

}  // namespace cupola::host
