#include "compile/supplied_headers.h"

#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "types/device_code.h"

namespace cupola {
namespace {

struct Supplied {
  Supplied() {
    for (const EmbeddedFiles& group : {standard_header_files(), type_device_files()}) {
      files.insert(files.end(), group.files.begin(), group.files.end());
      digest += group.digest;
    }
    files.push_back({kTypesHeaderName, types});
  }

  const std::string types = types_header();
  std::string digest = concat(to_hex(digest_of(types)), runtime_header_files().digest);
  std::vector<EmbeddedFile> files;
};

}  // namespace

const std::vector<EmbeddedFile>& supplied_headers() { return per_process<Supplied>().files; }

std::string supplied_headers_digest() { return per_process<Supplied>().digest; }

}  // namespace cupola
