#include "array/source/routines.h"

#include "array/source/functions.h"

namespace cupola::array {
namespace {

// Writes the kernels of one Call. Each passes its parameters, by their names, to a function of the device
// code.
class RoutineWriter {
 public:
  RoutineWriter(const Expression& expression, size_t term, const Target& target)
      : expression_(expression), term_(term), target_(target) {}

  RoutineKernels write() && {
    std::visit([this](const auto& routine) { this->write(routine); }, call().routine);
    return std::move(result_);
  }

 private:
  const ops::Call& call() const { return expression_.node(term_).as<ops::Call>(); }

  Patch input(size_t index) const {
    const Operand& operand = expression_.node(term_).operands()[index];
    return {Patch::Source::address, expression_[term_].inputs[index],
            operand.layout.offset * static_cast<int64_t>(operand.type().size())};
  }
  Patch output(size_t index = 0) const { return {Patch::Source::address, term_, call().offsets[index]}; }
  Patch scratch(int64_t bytes) {
    const Patch patch{.source = Patch::Source::scratch,
                      .displacement = static_cast<int64_t>(result_.scratch_bytes)};
    result_.scratch_bytes = align_up(result_.scratch_bytes + static_cast<size_t>(bytes), 256);
    return patch;
  }

  void pointer(const std::string& type, const std::string& name, const Patch& patch) {
    params_.add(type + '*', sizeof(void*), name, patch);
  }
  void number(const std::string& name, int64_t value) {
    params_.add("i64", sizeof value, name, static_cast<uint64_t>(value));
  }

  // The registers must leave room for so many `resident` blocks in a multiprocessor.
  void finish(const std::string& header, const std::string& name, int64_t blocks, int64_t threads,
              const std::string& statement, int resident = 1) {
    Params::Packed params = std::exchange(params_, {}).pack();
    std::string text =
        concat(include_lines({header}), "namespace cupola::array {\n\n", params.declaration,
               "\nCUPOLA_KERNEL(", threads, resident > 1 ? concat(", ", resident) : "", ") ", name,
               "(const Params p) {\n  await_earlier_work();\n  ", statement, "\n}\n\n}\n");
    result_.kernels.push_back(
        {name, std::move(text), grid_extent(blocks), static_cast<uint32_t>(threads), std::move(params)});
  }

  static std::string bits_of(size_t size) { return concat("Bits<", size, '>'); }
  static std::string order_of(Type type) {
    return concat("Order<", type.size(), ", ", type.sign_bit(), "ULL, ", type.infinity_bits(), "ULL>");
  }

  void write(const auto& /*routine*/) {}

  void write(const backend::Cholesky& routine) { list_addresses(routine.input, 1, 0); }
  void write(const backend::Lu& routine) { list_addresses(routine.input, 3, routine.right_sides); }

  void list_addresses(const backend::Matrices& matrices, size_t solutions, int64_t right_sides) {
    if (!matrices.are_many_and_small() || call().workspace_bytes == 0) return;
    const auto column_bytes = matrices.rows * static_cast<int64_t>(Type(matrices.type).size());
    result_.scratch_bytes = call().workspace_bytes;
    pointer("char*", "list", {Patch::Source::scratch});
    pointer("char", "matrices", output(1));
    pointer("char", "solutions", output(right_sides > 0 ? solutions : 1));
    number("count", matrices.count);
    number("matrix_bytes", column_bytes * matrices.columns);
    number("solution_bytes", column_bytes * right_sides);
    finish("core", "list_matrices", ceil_div(matrices.count, kBlockThreads), kBlockThreads,
           "const i64 own = i64{blockIdx.x} * blockDim.x + threadIdx.x;\n  if (own >= p.count) return;\n"
           "  p.list[own] = p.matrices + own * p.matrix_bytes;\n  p.list[p.count + own] = p.solutions + own "
           "* p.solution_bytes;");
  }

  void add_mask(const backend::CountTrue& mask) {
    pointer("const unsigned char", "mask", input(0));
    number("length", mask.length);
    number("chunk", mask.chunk);
  }

  void write(const backend::CountTrue& routine) {
    add_mask(routine);
    pointer("i64", "counts", output());
    finish("select", "count_true_in_chunks", routine.chunks(), kBlockThreads, "count_true(p);");
  }

  void write(const backend::Compact& routine) {
    const bool gives_positions = routine.element_size == 0;
    const std::string element = gives_positions ? "i64" : bits_of(routine.element_size);
    add_mask(routine.mask);
    pointer("const i64", "counts", input(1));
    pointer(element, "out", output());
    if (!gives_positions) pointer("const " + element, "in", input(2));
    finish("select", "select_by_mask", routine.mask.chunks(), kBlockThreads,
           concat("compact(p, [&](i64 position) { return ", gives_positions ? "position" : "p.in[position]",
                  "; });"));
  }

  void write(const backend::Search& routine) {
    const Type type(routine.type);
    pointer("const " + bits_of(type.size()), "sorted", input(0));
    pointer("const " + bits_of(type.size()), "wanted", input(1));
    pointer("i64", "out", output());
    number("length", routine.length);
    number("count", routine.count);
    number("counts_equal", routine.counts_equal ? 1 : 0);
    finish("sort", "search_" + type.name(), ceil_div(routine.count, kBlockThreads), kBlockThreads,
           concat("search<", order_of(type), ">(p);"));
  }

  void add_lines(const backend::Sort& routine, const Patch& in) {
    pointer("const " + bits_of(Type(routine.type).size()), "in", in);
    number("length", routine.length);
    number("flip", routine.is_descending ? -1 : 0);
  }

  void write(const backend::Sort& routine) {
    constexpr int64_t kLongestCounted = 64;
    constexpr int64_t kFewItems = 4;
    constexpr int64_t kMostItems = 16;
    if (routine.length > kMostItems * kBlockThreads) return write_long_sort(routine);
    const Type type(routine.type);
    const int64_t count = routine.lines * routine.length;
    // Smaller tiles are done sooner, as long as they do not fill the device.
    const bool is_small = routine.length <= kFewItems * kBlockThreads &&
                          count <= 2 * kFewItems * kBlockThreads * target_.multiprocessors;
    const int64_t items = routine.length <= kLongestCounted ? 1 : is_small ? kFewItems : kMostItems;
    const int64_t span = items * kBlockThreads / routine.length * routine.length;
    add_lines(routine, input(0));
    pointer(routine.gives_positions ? "i64" : bits_of(type.size()), "out", output());
    number("count", count);
    number("span", span);
    const std::string arguments = concat(order_of(type), routine.gives_positions ? ", true" : ", false");
    finish("sort", "sort_lines_" + type.name(), ceil_div(count, span), kBlockThreads,
           items == 1 ? concat("sort_by_counting<", arguments, ">(p);")
                      : concat("sort_in_block<", arguments, ", ", items, ">(p);"));
  }

  void write_long_sort(const backend::Sort& routine) {
    constexpr int64_t kDigits = 256;
    constexpr int64_t kThreads = 384;
    constexpr int64_t kCountedInRound = 8 * kBlockThreads;
    const Type type(routine.type);
    const auto bytes = static_cast<int64_t>(type.size());
    const int64_t count = routine.lines * routine.length;
    const int64_t count_size = routine.length < (int64_t{1} << 29) ? 4 : 8;
    const std::string count_type = bits_of(static_cast<size_t>(count_size));
    // What a tile moves must fit shared memory.
    int64_t items = bytes == 8 || (routine.gives_positions && count_size == 8) ? 12 : 16;
    if (count <= kThreads * items * target_.multiprocessors) items = 4;
    const int64_t tiles = ceil_div(routine.length, kThreads * items);

    const Patch totals = scratch(routine.lines * bytes * kDigits * count_size);
    std::vector<Patch> posts;
    while (std::ssize(posts) < bytes) posts.push_back(scratch(routine.lines * tiles * kDigits * count_size));
    result_.zeroed_bytes = result_.scratch_bytes;
    // The elements go back and forth between two places, so that the last byte writes the first of them. The
    // output has room for them, or for one set of positions, until it is written.
    const std::array elements = {routine.gives_positions ? scratch(count * bytes) : output(),
                                 scratch(count * bytes)};
    const std::array positions = {output(), scratch(routine.gives_positions ? count * count_size : 0)};

    const int64_t blocks = std::min(ceil_div(routine.length, kCountedInRound),
                                    ceil_div(8 * target_.multiprocessors, routine.lines));
    add_lines(routine, input(0));
    pointer(count_type, "totals", totals);
    number("blocks", blocks);
    finish("sort", "count_digits_" + type.name(), routine.lines * blocks, kBlockThreads,
           concat("count_digits<", order_of(type), ">(p);"));

    for (int64_t byte = 0; byte < bytes; ++byte) {
      const auto to = static_cast<size_t>((bytes - 1 - byte) % 2);
      add_lines(routine, byte == 0 ? input(0) : elements.at(1 - to));
      pointer(bits_of(type.size()), "elements", elements.at(to));
      pointer("const " + count_type, "totals", totals);
      pointer(count_type, "posts", posts[static_cast<size_t>(byte)]);
      number("byte", byte);
      number("tiles", tiles);
      if (routine.gives_positions) {
        pointer("const " + count_type, "positions_in", positions.at(1 - to));
        pointer(count_type, "positions", positions.at(to));
        pointer("i64", "out", output());
      }
      finish("sort", "sort_by_byte_" + type.name(), routine.lines * tiles, kThreads,
             concat("sort_by_byte<", order_of(type), ", ", count_type,
                    routine.gives_positions ? ", true, " : ", false, ", kThreads, ", ", items, ">(p);"),
             bytes == 8 || count_size == 8 ? 2 : 3);
    }
  }

  const Expression& expression_;
  const size_t term_;
  const Target& target_;
  Params params_;
  RoutineKernels result_;
};

}  // namespace

bool has_own_kernels(const backend::NodeRoutine& routine) {
  return std::visit(
      []<class Each>(const Each&) {
        return !backend::Factorization<Each> && !std::is_same_v<Each, backend::Fft>;
      },
      routine);
}

RoutineKernels routine_kernels(const Expression& expression, size_t term, const Target& target) {
  return target.is_gpu ? RoutineWriter(expression, term, target).write() : RoutineKernels();
}

}  // namespace cupola::array
