// Finds the names in a declaration. This is all the C++ that the host back end parses: types are left to the
// compiler, and what is not understood is left alone.
#pragma once

#include <optional>
#include <vector>

#include "backend/host/tokens.h"

namespace cupola::host {

struct Declarator {
  size_t start;  // of the name, which may be a namespace's
  size_t name;
  size_t end;  // its comma or semicolon
};

// The variables that the declaration starting at `start` defines. None if it declares a function.
std::vector<Declarator> variable_declarators(const Tokens& tokens, size_t start);

struct FunctionHead {
  size_t name;    // its first token, which may be a namespace's
  size_t params;  // the opening bracket
  size_t end;     // the body's opening brace, or the semicolon
  bool qualified;
};

// The function whose declaration goes on from `from`. Only `end` is reliable for a template.
std::optional<FunctionHead> function_head(const Tokens& tokens, size_t from);

struct Parameter {
  size_t name;  // or the token that a name would come before
  bool has_name;
  bool is_pack;
};
std::vector<Parameter> parameters(const Tokens& tokens, size_t opening);

// callee<<<configuration>>>(arguments)
struct Launch {
  size_t callee;
  size_t configuration_end;  // its first >
  size_t end;                // the closing bracket
};
// The launch whose first < is at `chevrons`, if there is one.
std::optional<Launch> launch_at(const Tokens& tokens, size_t chevrons);

}  // namespace cupola::host
