// Symbols are written out here by the Itanium ABI's rules, so no compiler runs.
#include "base/text.h"
#include "params/cpp_names.h"
#include "params/probe.h"
#include "runtime/name_index.h"
#include "support/support.h"

namespace cupola::test {
namespace {

// void k(T<levels>), where T0 is int and each of the others is P<T, T> of the one before.
std::string doubling_symbol(size_t levels) {
  constexpr std::string_view kNumerals = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string symbol = "_Z1k1PI";
  for (size_t level = 1; level < levels; ++level) symbol += "S_I";
  symbol += "iiE";
  for (size_t earlier = 0; earlier + 1 < levels; ++earlier)
    symbol += concat('S', earlier < 36 ? "" : "1", kNumerals[earlier % 36], "_E");
  return symbol;
}

TEST(Demangling, WritesOutANameOfUpTo64KiB) {
  std::string type = "P<int, int>";
  for (size_t levels = 1; levels <= 12; ++levels, type = concat("P<", type, ", ", type, " >"))
    EXPECT_EQ(demangle(doubling_symbol(levels)), concat("k(", type, ')'));
  for (const size_t levels : {13, 30, 70}) EXPECT_EQ(demangle(doubling_symbol(levels)), std::nullopt);
}

TEST(Demangling, WritesOutAnyNumberOfReferencesToAShortType) {
  std::string symbol = "_Z1kPKfPi";
  for (int i = 0; i < 300; ++i) symbol += "S1_";
  const auto function = demangle_function(symbol);
  ASSERT_TRUE(function);
  EXPECT_EQ(function->params.size(), 302);
  EXPECT_THAT(std::span(function->params).subspan(1), Each("int*"));
}

TEST(Demangling, GivesUpOnLocalTypesThatRepeatOneAnother) {
  // The class L in void f<T>(T), where T is the L before it.
  const auto nested = [](int levels) {
    std::string type = "i";
    for (int i = 0; i < levels; ++i) type = concat("Z1fI", type, "EvT_E1L");
    return demangle("_Z1k" + type);
  };
  EXPECT_EQ(nested(2), "k(f<f<int>(int)::L>(f<int>(int)::L)::L)");
  EXPECT_EQ(nested(60), std::nullopt);
}

// The probe of a kernel with one parameter.
std::optional<std::vector<Param>> probed(std::string_view type, uint64_t size, uint64_t alignment,
                                         bool is_pointer = false) {
  const uint64_t word = size | alignment << 40 | uint64_t{is_pointer} << 60;
  return params_from_probe(
      concat("_Z12cupola_probeIN14cupola_probing5factsIPFv", type, "EJLy", word, "ELy0EEEEE"));
}

TEST(Probe, TakesAClassForCudasOnlyIfItHasThatSize) {
  EXPECT_EQ(probed("6__half", 2, 2).value().at(0).type, CUPOLA_F16);
  EXPECT_EQ(probed("6__half", 1, 1).value().at(0).kind, CUPOLA_PARAM_STRUCT);
}

TEST(Probe, IsIgnoredIfNoCompilerCouldHaveMadeIt) {
  EXPECT_TRUE(probed("Pv", 8, 8, true));
  EXPECT_FALSE(probed("Pv", 4, 4, true));
  EXPECT_FALSE(probed("1S", 6, 3));
}

TEST(KernelNames, ThatReadTheSameAreListedByTheirSymbols) {
  // k(int*), the same in an anonymous namespace, and k(float*).
  const std::vector<backend::Symbol> symbols = {{"_Z1kPi"}, {"_ZN12_GLOBAL__N_11kEPi"}, {"_Z1kPf"}};
  const NameIndex index(symbols, "kernel");
  std::vector<std::string> listed;
  for (const NameIndex::Entry& entry : index.entries()) {
    listed.push_back(entry.listed);
    EXPECT_EQ(index.find(entry.listed), &entry);
  }
  EXPECT_THAT(listed, testing::UnorderedElementsAre("_Z1kPi", "_ZN12_GLOBAL__N_11kEPi", "k(float*)"));
}

}  // namespace
}  // namespace cupola::test
