#include "runtime/tuning/candidates.h"

#include "base/borrowed.h"
#include "base/checked.h"
#include "params/cpp_names.h"

namespace cupola::tuning {
namespace {

constexpr size_t kMaxCandidates = 4096;

using Values = std::map<std::string, std::string, std::less<>>;

template <class... Parts>
[[noreturn]] void refuse_options(const Parts&... parts) {
  fail(CUPOLA_ERROR_INVALID_VALUE, "tune: ", parts...);
}

uint64_t evaluate(std::string_view formula, const Values& values) {
  constexpr uint64_t kLargest = uint64_t{1} << 48;
  uint64_t sum = 0;
  uint64_t product = 1;
  char operation = '*';
  for (size_t at = 0; at <= formula.size();) {
    const size_t end = std::min(formula.find_first_of("+*/", at), formula.size());
    const std::string_view word = trim(formula.substr(at, end - at));
    const auto named = values.find(word);
    const std::string_view digits = named != values.end() ? std::string_view(named->second) : word;
    const std::optional<uint64_t> factor = parse_whole<uint64_t>(digits);
    if (!factor)
      refuse_options("in ", quote(formula), ", ", quote(word),
                     " is not a whole number, or a parameter that is one");
    if (operation == '/' && *factor == 0) refuse_options(quote(formula), " divides by zero");
    product = operation == '/' ? product / *factor : checked_multiply(product, *factor).value_or(UINT64_MAX);
    if (product > kLargest || sum > kLargest) refuse_options(quote(formula), " is too large");
    operation = end < formula.size() ? formula[end] : '+';
    if (operation == '+') sum += std::exchange(product, 1);
    at = end + 1;
  }
  return sum;
}

Choice::Shape evaluate_shape(std::string_view text, const Values& values) {
  const std::vector<std::string> formulas = split_list(text);
  Choice::Shape shape = {1, 1, 1};
  if (formulas.empty() || formulas.size() > shape.size())
    refuse_options(quote(text), " is not one to three sizes");
  for (size_t axis = 0; axis < formulas.size(); ++axis) shape.at(axis) = evaluate(formulas[axis], values);
  return shape;
}

// The parameters that the kernel's name has are put there. The others become macros.
Variant make_variant(std::string_view kernel, Values values) {
  Variant variant;
  const Values all = values;
  while (!kernel.empty()) {
    const std::string_view word(kernel.begin(), std::ranges::find_if_not(kernel, is_word_character));
    const auto named = all.find(word);
    if (named != all.end()) values.erase(named->first);
    const size_t length = std::max<size_t>(word.size(), 1);
    variant.kernel += named != all.end() ? std::string_view(named->second) : kernel.substr(0, length);
    kernel.remove_prefix(length);
  }
  variant.macros.assign(values.begin(), values.end());
  return variant;
}

struct Combination {
  Values values;
  std::vector<std::string> texts;  // "TILE=32", in the caller's order
};

std::vector<Combination> combine(std::span<const cupola_tune_parameter> parameters, size_t blocks) {
  std::vector<Combination> combinations(1);
  const auto require_few = [&](size_t times) {
    if (checked_multiply(combinations.size() * times, blocks).value_or(UINT64_MAX) > kMaxCandidates)
      fail(CUPOLA_ERROR_LIMIT_EXCEEDED, "tune: the candidates are past the limit of ", kMaxCandidates);
  };
  require_few(1);
  for (const cupola_tune_parameter& parameter : parameters) {
    const std::string name(require_text(parameter.name, "a parameter's name"));
    if (!is_identifier(name)) refuse_options(quote(name), " is not a name that a parameter can have");
    if (combinations[0].values.contains(name)) refuse_options("two parameters are named ", name);
    const std::vector<std::string> values =
        split_list(require_text(parameter.values, "a parameter's values"));
    if (values.empty()) refuse_options("the parameter ", name, " has no values");
    require_few(values.size());
    std::vector<Combination> longer;
    for (const Combination& earlier : combinations) {
      for (const std::string& value : values) {
        longer.emplace_back(earlier).values.emplace(name, value);
        longer.back().texts.push_back(concat(name, '=', value));
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

}  // namespace

CompileJob Variant::applied_to(CompileJob job) const {
  for (const auto& [name, value] : macros) add_macro(job, name, value);
  if (trim(kernel).ends_with('>')) add_instantiation(job, kernel);
  return job;
}

Candidates::Candidates(const cupola_tune_options& options) {
  // The first is the one that the others' results are held to, and so the likeliest to be right.
  static constexpr std::array kUsualBlocks = {"256", "32", "64", "128", "512", "1024"};
  const std::string_view kernel = require_text(options.kernel, "the kernel's name");
  std::span<const char* const> blocks = require_array(options.blocks, options.block_count, "blocks");
  if (blocks.empty()) blocks = kUsualBlocks;

  for (auto& [values, texts] :
       combine(require_array(options.parameters, options.parameter_count, "parameters"), blocks.size())) {
    variants.push_back(make_variant(kernel, values));
    for (const char* text : blocks) {
      const Choice::Shape block = evaluate_shape(require_text(text, "a block"), values);
      Values with_block = values;
      for (size_t axis = 0; axis < block.size(); ++axis)
        with_block[concat("blockDim.", "xyz"[axis])] = concat(block.at(axis));
      all.push_back({variants.size() - 1,
                     {variants.back().kernel, join(texts), block,
                      options.per_block != nullptr ? evaluate_shape(options.per_block, with_block) : block,
                      options.shared_bytes != nullptr ? evaluate(options.shared_bytes, with_block) : 0}});
    }
  }
}

cupola_launch_config config_for(const Choice& choice, std::span<const int64_t> size) {
  if (size.empty() || size.size() > 3 || std::ranges::min(size) < 0)
    fail(CUPOLA_ERROR_INVALID_VALUE, "the size must be one to three numbers that are not negative");
  cupola_launch_config config{.struct_size = sizeof config, .shared_bytes = choice.shared_bytes};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t covered = choice.per_block.at(axis);
    if (covered == 0) fail(CUPOLA_ERROR_INVALID_VALUE, "a block would cover nothing");
    const uint64_t whole = axis < size.size() ? static_cast<uint64_t>(size[axis]) : 1;
    config.grid[axis] = divide_rounding_up(whole, covered);
    config.block[axis] = choice.block.at(axis);
  }
  return config;
}

}  // namespace cupola::tuning
