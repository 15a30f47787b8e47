#include "backend/inspection.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace cupola::backend {
namespace {

std::string coordinates(const Dim3& index) { return concat('(', join(index, ","), ')'); }

}  // namespace

std::string Finding::identity() const {
  std::set<std::string> lines;
  for (const Place& place : places) lines.insert(concat(place.file, ':', place.line));
  // A line has one warning of each sort, whichever kernel reaches it.
  const bool is_told_by_summary = is_warning || places.empty();
  return concat(kind, ' ', is_told_by_summary ? summary : "", ' ', places.empty() ? kernel : join(lines));
}

std::string Finding::describe() const {
  size_t width = 0;
  for (const Place& place : places) width = std::max(width, place.action.size());
  std::string text = concat(kernel, is_warning ? ": warning: " : ": ", summary);
  for (const Place& place : places) {
    text += concat("\n  ", place.action, std::string(width - place.action.size(), ' '));
    if (!is_warning)
      text += concat(" by thread ", coordinates(place.thread), " of block ", coordinates(place.block));
    text += concat(" at ", place.file, ':', place.line, place.source.empty() ? "" : ":   ", place.source);
  }
  return advice.empty() ? text : concat(text, "\n  ", advice);
}

}  // namespace cupola::backend
