// Surrounds a C++ block of the manual that has no main, with the names that such blocks may use.
#include <cstdio>
#include <cupola/cupola.hpp>

#include "declarations.inc"

int main() {
  const cupola::Context context;
  const cupola::Stream stream(context);
  const cupola::Module kernels = cupola::Module::compile_file(context, "kernels.cu");
  const cupola::Kernel brighten = kernels.kernel("brighten");
  const cupola::Kernel saxpy = kernels.kernel("saxpy");

  const int n = 4;
  cupola::Buffer<float> x(stream, n);
  cupola::Buffer<float> y(stream, n);
  cupola::Buffer<float> pixels = cupola::to_buffer(stream, std::vector<float>{1, 2, 3, 4});
  {
#include "statements.inc"
  }
  stream.synchronize();
}
