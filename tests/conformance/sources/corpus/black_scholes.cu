// Prices of European calls, with the mix of float, double and int that people write without a thought.
#include <math.h>
#include <stdlib.h>
#include <time.h>

__device__ double normal_cdf(double x) { return 0.5 * erfc(-x / sqrt(2.0)); }

__global__ void call_prices(const float* spot, const float* years, float strike, float rate, float volatility,
                            double* prices, long n) {
  for (long i = blockIdx.x * (long)blockDim.x + threadIdx.x; i < n; i += (long)blockDim.x * gridDim.x) {
    const double spread = volatility * sqrt(max(years[i], 1e-6));
    const double d1 = (log(spot[i] / strike) + (rate + pow(volatility, 2.0) / 2) * years[i]) / spread;
    prices[i] = spot[i] * normal_cdf(d1) - strike * exp(-rate * years[i]) * normal_cdf(d1 - spread);
  }
}
