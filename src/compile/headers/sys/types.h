#pragma once

#include <stddef.h>

typedef long ssize_t;
typedef long long time_t;  // as libcu++ declares it under NVRTC

#ifndef ushort
typedef unsigned short ushort;
#endif
#ifndef uint
typedef unsigned int uint;
#endif
#ifndef ulong
typedef unsigned long ulong;
#endif
