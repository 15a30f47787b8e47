#include "library_calls.h"

__global__ void make_calls(double* notes, int one) { calls::of_everything({notes}, one); }
