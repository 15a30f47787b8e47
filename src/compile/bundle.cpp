#include "compile/bundle.h"

#include "base/bytes.h"
#include "base/hash.h"

namespace cupola {
namespace {

constexpr std::string_view kBundleMagic = "CUPOLABN";
constexpr uint64_t kBundleVersion = 1;

struct BundleHeader {
  uint64_t version;
  uint64_t body_size;
  Digest checksum;
};

std::string_view checked_body(std::string_view image) {
  if (!is_bundle(image)) fail(CUPOLA_ERROR_INVALID_BINARY, "the binary is not a bundle");
  const auto header = read_at<BundleHeader>(image, kBundleMagic.size(), "header");
  if (header.version != kBundleVersion) {
    fail(CUPOLA_ERROR_INVALID_BINARY, "the bundle has format ", header.version,
         ", and this Cupola reads format ", kBundleVersion,
         header.version > kBundleVersion ? "; it needs a newer Cupola" : "");
  }
  // What follows is left alone, since a program that embeds a bundle may pad it.
  const std::string_view body = part_of(image, kBundleMagic.size() + sizeof header, header.body_size, "body");
  if (digest_of(body) != header.checksum)
    fail(CUPOLA_ERROR_INVALID_BINARY, "the bundle is damaged: its checksum does not match");
  return body;
}

}  // namespace

void write_choice(FieldWriter& fields, const Choice& choice) {
  fields.add(choice.kernel);
  fields.add(choice.values);
  for (const Choice::Shape& shape : {choice.block, choice.per_block}) {
    for (const uint64_t size : shape) fields.add(size);
  }
  fields.add(choice.shared_bytes);
}

Choice read_choice(FieldReader& fields) {
  const auto shape = [&] { return Choice::Shape{fields.number(), fields.number(), fields.number()}; };
  Choice choice{fields.text(), fields.text(), shape(), shape(), fields.number()};
  if (std::ranges::count(choice.per_block, 0U) != 0)
    fail(CUPOLA_ERROR_INVALID_BINARY, "the bundle is damaged: its tuned block covers nothing");
  return choice;
}

bool is_bundle(std::string_view image) { return image.starts_with(kBundleMagic); }

std::string encode_bundle(const Bundle& bundle) {
  FieldWriter body;
  body.add(bundle.codes.size());
  for (const auto& [target, binary] : bundle.codes) {
    body.add(target);
    body.add(binary.image);
    body.add(binary.kernels);
    body.add(binary.variables);
  }
  body.add(bundle.types.size());
  for (const auto& [name, type] : bundle.types) {
    body.add(name);
    body.add(type.name());
  }
  body.add(uint64_t{bundle.choice.has_value()});
  if (bundle.choice) write_choice(body, *bundle.choice);

  const BundleHeader header{kBundleVersion, body.bytes().size(), digest_of(body.bytes())};
  return concat(kBundleMagic, std::string_view(reinterpret_cast<const char*>(&header), sizeof header),
                body.bytes());
}

Bundle decode_bundle(std::string_view image) {
  FieldReader body(checked_body(image));
  Bundle bundle{.codes = body.list([&] {
    return Bundle::Code{body.text(),
                        {.image = body.text(), .kernels = body.symbols(), .variables = body.symbols()}};
  })};
  for (uint64_t left = body.number(); left > 0; --left) {
    std::string name = body.text();
    const std::string type_name = body.text();
    const std::optional<Type> type = Type::find(type_name);
    if (!type)
      fail(CUPOLA_ERROR_INVALID_BINARY, "the bundle has the type ", quote(type_name),
           ", which this Cupola lacks");
    bundle.types.emplace(std::move(name), *type);
  }
  if (body.flag()) bundle.choice = read_choice(body);
  if (bundle.codes.empty() || !body.at_end())
    fail(CUPOLA_ERROR_INVALID_BINARY, "the bundle is damaged: its parts do not add up");
  return bundle;
}

}  // namespace cupola
