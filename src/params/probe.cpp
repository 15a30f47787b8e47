#include "params/probe.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/text.h"
#include "params/cpp_names.h"
#include "params/type_text.h"

#define CUPOLA_PROBE_FORMAT_ONLY
#include "params/device/probe.cuh"

namespace cupola {
namespace {

using namespace cupola_probing;

struct Facts {
  explicit Facts(Word word)
      : size(word & ((Word{1} << kAlignmentShift) - 1)),
        alignment(word >> kAlignmentShift & 0xffff),
        category(word >> kCategoryShift & 0xf),
        is_pointer((word >> kPointerShift & 1) != 0),
        is_const((word >> kConstShift & 1) != 0) {}

  cupola_type type() const {
    if (category == kOther) return CUPOLA_TYPE_NONE;
    if (category == kBool) return CUPOLA_BOOL;
    if (category == kFloat) return size == sizeof(float) ? CUPOLA_F32 : CUPOLA_F64;
    const cupola_type_kind kind = category == kUnsigned ? CUPOLA_KIND_UNSIGNED : CUPOLA_KIND_SIGNED;
    for (const TypeRow& row : type_table::kRows) {
      if (row.kind == kind && row.size == size) return row.id;
    }
    return CUPOLA_TYPE_NONE;
  }

  // Whether a compiler could have said this. A type that is only declared has neither size nor alignment.
  bool is_possible() const {
    return (alignment == 0 || std::has_single_bit(alignment)) && (!is_pointer || size == sizeof(uint64_t));
  }

  // For types whose names are too long to demangle.
  std::string stand_in_text() const {
    if (type() != CUPOLA_TYPE_NONE) return Type(type()).name();
    return size == 0 ? "void" : concat("opaque<", size, ", ", alignment, '>');
  }

  size_t size;
  size_t alignment;
  Word category;
  bool is_pointer;
  bool is_const;
};

// Takes the mangled literals, "Ly123E", off the front of `text`.
std::vector<Word> take_words(std::string_view& text) {
  std::vector<Word> words;
  while (text.starts_with("Ly")) {
    Word word = 0;
    const char* end = std::from_chars(text.data() + 2, text.data() + text.size(), word).ptr;
    text.remove_prefix(std::min(static_cast<size_t>(end - text.data()) + 1, text.size()));
    words.emplace_back(word);
  }
  return words;
}

std::vector<std::string> type_texts(const std::string& symbol_without_words) {
  constexpr std::string_view kOpening = "void (*)(";
  const std::string text = demangle(symbol_without_words).value_or("");
  const size_t opening = text.find(kOpening);
  if (opening == std::string::npos) return {};
  const size_t start = opening + kOpening.size();
  return split_list(std::string_view(text).substr(start, text.rfind(')') - start));
}

// A source that does not include CUDA's headers may have a class of its own called __half.
cupola_type if_of_size(cupola_type type, size_t size) {
  return type != CUPOLA_TYPE_NONE && Type(type).size() == size ? type : CUPOLA_TYPE_NONE;
}

// The facts settle everything but what only a name tells: that a class is __half, or a vector.
void apply(const Facts& own, const Facts& pointee, Param& param) {
  param.size = own.size;
  param.alignment = own.alignment;
  if (own.is_pointer) {
    param.kind = CUPOLA_PARAM_POINTER;
    param.points_to_const = pointee.is_const;
    param.pointee_size = pointee.size;
    param.pointee_alignment = std::max<size_t>(pointee.alignment, 1);
    if (pointee.category != kOther && pointee.category != kPlainChar) param.type = pointee.type();
    return;
  }
  param.type = if_of_size(own.category != kOther ? own.type() : param.type, own.size);
  param.plain_char = own.category == kPlainChar;
  param.kind = param.type != CUPOLA_TYPE_NONE ? CUPOLA_PARAM_SCALAR : CUPOLA_PARAM_STRUCT;
}

bool is_member_word(Word word) { return (word >> kMemberShift & 1) != 0; }

// What the compiler lists takes the place of what a vector's name suggests.
void add_members(std::span<const Word> words, std::span<Param> params) {
  std::vector<std::vector<MemberRun>> listed(params.size());
  for (const Word word : words) {
    const auto field = [&](int shift) { return word >> shift & ((Word{1} << kMemberFieldBits) - 1); };
    Facts facts(word);
    facts.size = word & ((Word{1} << kMemberSizeBits) - 1);
    const bool is_char = facts.category == kPlainChar;
    const MemberRun run{.offset = field(kMemberOffsetShift),
                        .count = field(kMemberCountShift),
                        .type = facts.is_pointer && is_char ? CUPOLA_TYPE_NONE : facts.type(),
                        .plain_char = is_char,
                        .is_pointer = facts.is_pointer};
    if (field(kMemberParamShift) < params.size() && (run.is_pointer || run.type != CUPOLA_TYPE_NONE))
      listed[field(kMemberParamShift)].push_back(run);
  }
  for (size_t i = 0; i < params.size(); ++i) {
    if (!listed[i].empty()) params[i].members = std::move(listed[i]);
  }
}

}  // namespace

std::optional<std::vector<Param>> params_from_probe(const std::string& symbol) {
  // The words are the last argument pack. They are read here because the demangler refuses long names.
  const size_t pack = symbol.rfind('J');
  if (symbol.find("cupola_probe") == std::string::npos || pack == std::string::npos) return std::nullopt;
  std::string_view tail = std::string_view(symbol).substr(pack + 1);
  const std::vector<Word> all_words = take_words(tail);
  const auto first_member = std::ranges::find_if(all_words, is_member_word);
  const std::vector<Facts> words(all_words.begin(), first_member);
  if (!std::ranges::all_of(words, &Facts::is_possible)) return std::nullopt;
  const std::vector<std::string> texts = type_texts(concat(symbol.substr(0, pack + 1), tail));

  std::vector<Param> params(words.size() / 2);
  for (size_t i = 0; i < params.size(); ++i) {
    const Facts& own = words[i];
    const Facts& pointee = words[params.size() + i];
    if (texts.size() == params.size()) {
      params[i] = param_from_demangled(texts[i]);
    } else {
      params[i].text = own.is_pointer ? concat(pointee.is_const ? "const " : "", pointee.stand_in_text(), '*')
                                      : own.stand_in_text();
    }
    apply(own, pointee, params[i]);
  }
  add_members({first_member, all_words.end()}, params);
  return params;
}

}  // namespace cupola
