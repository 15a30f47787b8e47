#include "params/signature.h"

#include <algorithm>

#include "base/error.h"
#include "params/cpp_names.h"
#include "params/probe.h"
#include "params/type_text.h"

namespace cupola {
namespace {

std::vector<Param> parse_declaration(std::string_view types) {
  constexpr size_t kLongest = size_t{1} << 20;
  if (types.size() > kLongest) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "a list of types is longer than the limit of ", kLongest, " bytes");
  }
  std::vector<Param> params;
  if (trim(types) == "void") return params;
  for (const std::string& text : split_list(types)) {
    try {
      params.push_back(param_from_declaration(text));
    } catch (const Error& error) {
      fail(error.status(), "parameter ", params.size() + 1, " of ", quote(types), ": ", error.what());
    }
  }
  return params;
}

// Gives `params` their places, unless they disagree.
bool place(std::vector<Param>& params, std::span<const ParamExtent> extents) {
  if (params.size() != extents.size()) return false;
  for (size_t i = 0; i < params.size(); ++i) {
    if (params[i].kind != CUPOLA_PARAM_UNKNOWN && params[i].size != extents[i].size) return false;
    params[i].offset = extents[i].offset;
    params[i].size = extents[i].size;
  }
  return true;
}

bool contradicts(const Param& declared, const Param& known) {
  if (declared.size != known.size) return true;
  if (known.kind == CUPOLA_PARAM_UNKNOWN) return false;
  if (declared.kind != known.kind || (declared.points_to_const && !known.points_to_const)) return true;
  if (known.type == CUPOLA_TYPE_NONE || declared.type == CUPOLA_TYPE_NONE) return false;
  return Type(declared.type).storage() != known.type && (!known.plain_char || declared.type != CUPOLA_U8);
}

}  // namespace

void lay_out(std::span<Param> params) {
  size_t end = 0;
  for (Param& param : params) {
    param.offset = align_up(end, std::max<size_t>(param.alignment, 1));
    end = param.offset + param.size;
  }
}

Signature::Signature(std::string name, cupola_signature_origin origin, std::vector<Param> params)
    : name_(std::move(name)), origin_(origin), params_(std::move(params)) {
  std::vector<std::string_view> texts;
  for (const Param& param : params_) {
    texts.emplace_back(param.text);
    size_ = std::max(size_, param.offset + param.size);
  }
  text_ = concat(name_, '(', join(texts), ')');
  if (size_ > kMaxParamBytes) {
    fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "the parameters of ", name_, " take ", size_,
         " bytes, but a kernel's may take at most ", kMaxParamBytes);
  }
}

Signature Signature::parse(std::string_view types) {
  std::vector<Param> params = parse_declaration(types);
  lay_out(params);
  return {"kernel", CUPOLA_SIGNATURE_DECLARED, std::move(params)};
}

Signature Signature::of_kernel(std::string name, const KernelSymbol& symbol,
                               std::span<const ParamExtent> extents, bool compiled_from_source) {
  if (auto params = params_from_probe(symbol.probe); params && place(*params, extents)) {
    return {std::move(name), CUPOLA_SIGNATURE_COMPILER, std::move(*params)};
  }
  if (const auto function = demangle_function(symbol.linkage_name)) {
    std::vector<Param> params;
    for (const std::string& text : function->params) params.push_back(param_from_demangled(text));
    const bool complete = compiled_from_source && std::ranges::all_of(function->params, is_fully_described);
    if (place(params, extents)) {
      return {std::move(name), complete ? CUPOLA_SIGNATURE_COMPILER : CUPOLA_SIGNATURE_MANGLED_NAME,
              std::move(params)};
    }
  }
  std::vector<Param> params(extents.size());
  place(params, extents);
  for (Param& param : params) param.text = count_of(param.size, "byte");
  return {std::move(name), CUPOLA_SIGNATURE_SIZES, std::move(params)};
}

Signature Signature::declared_as(std::string_view types) const {
  std::vector<Param> declared = parse_declaration(types);
  if (declared.size() != params_.size()) {
    fail(CUPOLA_ERROR_TYPE_MISMATCH, text_, " has ", count_of(params_.size(), "parameter"), ", but ",
         quote(types), " declares ", declared.size());
  }
  for (size_t i = 0; i < declared.size(); ++i) {
    const Param& known = params_[i];
    if (contradicts(declared[i], known)) {
      fail(CUPOLA_ERROR_TYPE_MISMATCH, text_, ": parameter ", i + 1, " is ", known.text,
           ", but is declared as ", declared[i].text, " (", count_of(declared[i].size, "byte"), ')');
    }
    declared[i].offset = known.offset;
    if (!known.members.empty()) declared[i].members = known.members;
    declared[i].pointee_alignment = std::max(declared[i].pointee_alignment, known.pointee_alignment);
  }
  return {name_, CUPOLA_SIGNATURE_DECLARED, std::move(declared)};
}

cupola_signature_info Signature::info() const {
  return {.text = text_.c_str(), .param_count = params_.size(), .size = size_, .origin = origin_};
}

cupola_param_info Signature::param_info(size_t index) const {
  if (index >= params_.size()) {
    fail(CUPOLA_ERROR_OUT_OF_RANGE, text_, " has ", count_of(params_.size(), "parameter"),
         ", so none at index ", index);
  }
  const Param& param = params_[index];
  return {.text = param.text.c_str(),
          .offset = param.offset,
          .size = param.size,
          .alignment = param.alignment,
          .kind = param.kind,
          .type = param.type,
          .read_only = param.points_to_const ? 1 : 0};
}

}  // namespace cupola
