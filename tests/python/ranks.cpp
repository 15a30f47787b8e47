// Each collective from C++, on two ranks. test_collectives.py builds it for each ABI of MPI.
#include <cstdio>
#include <cupola/cupola.hpp>
#include MPI_HEADER

namespace {

void show(const std::vector<int>& values, int rank) {
  if (rank != 1) return;
  for (const int value : values) std::printf("%d ", value);
  std::printf("\n");
}

void run() {
  const cupola::Context context("host");
  const cupola::Stream stream(context);
  const auto world = cupola::Communicator::from_mpi(context, MPI_COMM_WORLD);
  const int rank = world.rank();
  const std::vector<int> own = {1 + 10 * rank, 2 + 10 * rank};
  const cupola::Array x = cupola::to_array(stream, own);
  for (const cupola::Array& y :
       {world.all_reduce(x), world.all_gather(x), world.reduce_scatter(x, CUPOLA_REDUCE_PROD),
        world.broadcast(x), world.all_to_all(x)})
    show(y.to_vector<int>(), rank);

  cupola::Buffer<int> source = cupola::to_buffer(stream, own);
  cupola::Buffer<int> result(stream, 4);
  const cupola::Slice<int> all = result.slice();
  world.all_gather(stream, result, source);
  world.all_reduce(stream, all.subslice(0, 2), source, CUPOLA_REDUCE_MIN);
  show(cupola::download(stream, result), rank);
  world.broadcast(stream, all.subslice(0, 2), source, 1);
  world.all_to_all(stream, all.subslice(2, 2), source);
  world.reduce_scatter(stream, all.subslice(0, 1), source);
  show(cupola::download(stream, result), rank);
  world.exchange(stream, {{source, 1 - rank}}, {{x, 1 - rank}});
  rank == 0 ? world.send(stream, x, 1) : world.receive(stream, all.subslice(2, 2), 0);
  show(cupola::download(stream, result), rank);
}

}  // namespace

int main(int count, char** arguments) {
  int level = 0;
  MPI_Init_thread(&count, &arguments, count > 1 ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
  try {
    run();
  } catch (const cupola::Error& error) {
    std::printf("%s\n", error.what());
  }
  MPI_Finalize();
}
