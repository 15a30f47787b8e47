// Stands for a header that device code cannot use, such as <iostream> or <vector>. Kernel files include those
// out of habit, and come to rely on what they bring along.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
