// clock and clock_t are built in, on both back ends.
#pragma once

#include <sys/types.h>

#define CLOCKS_PER_SEC 1000000L
