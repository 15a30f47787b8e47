#include "backend/host/ptx/lowering.h"

#include <algorithm>

#include "backend/host/ptx/matching.h"
#include "base/text.h"

namespace cupola::host::ptx {
namespace {

using Shape = Operand::Shape;

constexpr std::string_view kListedModifiers[] = {
#define CUPOLA_MODIFIER(name) #name,
#include "backend/host/device/cupola/host/ptx/modifiers.inc"
#undef CUPOLA_MODIFIER
};

constexpr const char* kResult = "cupola_result";

std::string qualified(std::string_view name) { return concat("::cupola_host::ptx::", name); }

bool is_list(char letter) { return letter == 'V' || is_digit(letter); }

// One instruction, read by one row of the table.
class Lowering {
 public:
  Lowering(const Statement& statement, const Name& name, const Instruction& row, Values& values)
      : name_(name), row_(row), values_(values), scope_(statement.scope), operands_(statement.operands) {
    if (name.has_cache_policy && !operands_.empty()) operands_ = operands_.first(operands_.size() - 1);
    const size_t equals = row.operands.find('=');
    if (equals != std::string_view::npos) destination_ = row.operands.substr(0, equals);
    sources_ = row.operands.substr(equals + 1);
  }

  bool has_right_operands() const {
    if (operands_.size() != first_source() + sources_.size()) return false;
    const bool is_pair = destination_.size() == 2 && operands_[0].shape == Shape::pair;
    if (!destination_.empty() && !is_pair && !fits(operands_[0], destination_[0])) return false;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const Operand& operand = operands_[first_source() + i];
      if (!fits(operand, sources_[i]) ||
          (sources_[i] == 'r' && values_.is_predicate(operand.parts[0], scope_)))
        return false;
    }
    return true;
  }

  std::string code(size_t serial) {
    const std::string value = expand(serial);
    if (destination_.empty())
      return sources_ == "L" ? value + "; " : concat("static_cast<void>(", value, "); ");
    const bool is_compound = destination_.size() == 2 || is_list(destination_[0]);
    return concat("const ", is_compound ? "auto" : qualified(type_of(destination_[0])), ' ', kResult, " = ",
                  value, "; ", write_result());
  }

 private:
  size_t first_source() const { return destination_.empty() ? 0 : 1; }
  size_t vector_length() const { return name_.has("v4") ? 4 : name_.has("v2") ? 2 : 1; }

  std::string type_of(char letter) const {
    if (is_digit(letter)) return name_.types[0] == "f64" ? "u64" : "u32";
    switch (letter) {
      case 'U': return std::string(name_.types[1]);
      case 'W': return concat(name_.types[0][0], 2 * bits_of(name_.types[0]));
      case 'r': return "u32";
      case 'l': return "u64";
      case 'f': return "f32";
      case 'p': return "pred";
      default: return std::string(name_.types[0]);
    }
  }

  // Of each register of a vector that packs into a T.
  size_t packed_bits(const Operand& operand) const { return bits_of(name_.types[0]) / operand.parts.size(); }

  bool fits(const Operand& operand, char letter) const {
    const size_t count = operand.parts.size();
    if (letter == 'm' || letter == 's' || letter == 'g') return operand.shape == Shape::address && count == 1;
    if (is_digit(letter)) return operand.shape == Shape::vector && count == static_cast<size_t>(letter - '0');
    if (operand.shape == Shape::single) return letter != 'V' || vector_length() == 1;
    if (operand.shape != Shape::vector) return false;
    if (letter == 'K') return (count == 1 || count == 2 || count == 4) && packed_bits(operand) >= 8;
    return count == (letter == 'V' ? vector_length() : 1);
  }

  std::string modifier_set() const {
    std::string set = "(0";
    for (const std::string_view modifier : name_.modifiers) {
      if (std::ranges::count(kListedModifiers, modifier) != 0)
        set += concat(" | ", qualified("dot_"), modifier);
    }
    return set + ')';
  }

  std::string source(size_t index) {
    const char letter = sources_[index];
    const Operand& operand = operands_[first_source() + index];
    if (letter == 'L') return values_.label(operand.parts[0].back(), scope_);
    if (operand.shape == Shape::address) {
      const std::string space = letter == 'm'   ? modifier_set()
                                : letter == 's' ? qualified("dot_shared")
                                                : "0";
      return concat(qualified("pointer_in("), space, ", ", values_.read(operand.parts[0], "u64", scope_),
                    ')');
    }

    const std::string type = type_of(letter);
    const bool is_packed = letter == 'K' && operand.parts.size() > 1;
    std::vector<std::string> parts;
    for (const Expression& part : operand.parts)
      parts.push_back(values_.read(part, is_packed ? concat('u', packed_bits(operand)) : type, scope_));
    if (is_packed) return concat(qualified("pack<"), qualified(type), ">(", join(parts), ')');
    if (is_digit(letter)) return concat(qualified("Registers<"), letter, ">{{", join(parts), "}}");
    if (letter != 'V') return parts[0];
    return concat(qualified("Vector<"), qualified(type), ", ", parts.size(), ">{{", join(parts), "}}");
  }

  std::string expand(size_t serial) {
    const std::string pattern = replace_all(row_.code, "ptx::", qualified(""));
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '$') {
        text += pattern[at];
        continue;
      }
      switch (const char key = pattern[++at]) {
        case 'T':
        case 'U':
        case 'V': text += qualified(name_.types[static_cast<size_t>(key - 'T')]); break;
        case 'N': text += concat(vector_length()); break;
        case 'M': text += modifier_set(); break;
        case '#': text += concat(serial); break;
        case '[': {
          const size_t end = pattern.find(']', at);
          text += name_.has(pattern.substr(at + 1, end - at - 1)) ? "true" : "false";
          at = end;
          break;
        }
        default: text += source(static_cast<size_t>(key - 'a'));
      }
    }
    return text;
  }

  std::string write_result() {
    const Operand& target = operands_[0];
    std::string text;
    for (size_t i = 0; i < target.parts.size(); ++i) {
      std::string value = kResult;
      if (destination_.size() == 2) {
        value += i == 0 ? ".value" : ".predicate";
      } else if (is_list(destination_[0])) {
        value += concat(".at[", i, ']');
      } else if (target.parts.size() > 1) {
        value = concat(qualified("unpack<"), qualified(concat('u', packed_bits(target))), ">(", value, ", ",
                       i, ')');
      }
      text += values_.write(target.parts[i], value, scope_);
    }
    return text;
  }

  const Name& name_;
  const Instruction& row_;
  Values& values_;
  const size_t scope_;
  std::span<const Operand> operands_;
  std::string_view destination_;
  std::string_view sources_;
};

std::string lower_instruction(const Statement& statement, Values& values, size_t serial) {
  const Name name(statement.name);
  bool is_known = false;
  for (const Instruction& row : instructions()) {
    if (!name.fits(row)) continue;
    is_known = true;
    if (Lowering lowering(statement, name, row, values); lowering.has_right_operands())
      return lowering.code(serial);
  }
  throw Unsupported(concat("the PTX instruction ", statement.name, is_known ? ", with these operands," : ""));
}

}  // namespace

std::string lower(std::string_view text, std::span<const Binding> bindings, ModuleState& state) {
  size_t& serial = state.serial;
  const Program program(text, state.registers);
  Values values(program, bindings, concat("cupola_ptx", serial++, '_'));
  std::string body;
  for (const Statement& statement : program.statements()) {
    if (statement.is_label) {
      body += concat(values.label(statement.name, statement.scope), ":; ");
      continue;
    }
    if (!statement.guard.empty())
      body += concat("if (", values.read(statement.guard, "pred", statement.scope), ") ");
    body += concat("{ ", lower_instruction(statement, values, serial++), "} ");
  }
  return concat("do { ", values.prologue(), body, values.epilogue(), "} while (false)");
}

}  // namespace cupola::host::ptx
