// The system's own headers, as far as nvcc includes them, with the functions that differ in device code.
#pragma once

// The C library declares these names too. It gets others for that long, which leaves CUDA's to the built-ins.
#define __sinf cupola_libc_sinf
#define __cosf cupola_libc_cosf
#define __tanf cupola_libc_tanf
#define __tanhf cupola_libc_tanhf
#define __sincosf cupola_libc_sincosf
#define __expf cupola_libc_expf
#define __exp10f cupola_libc_exp10f
#define __logf cupola_libc_logf
#define __log2f cupola_libc_log2f
#define __log10f cupola_libc_log10f
#define __powf cupola_libc_powf
#ifndef CUPOLA_HOST_CODE
#define printf cupola_libc_printf
#define clock cupola_libc_clock
#endif

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#undef __sinf
#undef __cosf
#undef __tanf
#undef __tanhf
#undef __sincosf
#undef __expf
#undef __exp10f
#undef __logf
#undef __log2f
#undef __log10f
#undef __powf
#undef printf
#undef clock

#include <cupola/host/library.cuh>

// These put the functions above in std, and so come after them.
#include <cstdio>
#include <cstring>
#include <ctime>
#include <new>
#include <utility>

#ifndef CUPOLA_HOST_CODE

extern "C" inline void __assert_fail(const char* expression, const char* file, unsigned line,
                                     const char* function) noexcept {
  __assertfail(expression, file, line, function, 1);
}

// The linker sends a module's `new` and `delete` here.
#define CUPOLA_WRAPPER extern "C" __attribute__((used)) inline
CUPOLA_WRAPPER void* __wrap__Znwm(size_t size) { return __wrap_malloc(size); }
CUPOLA_WRAPPER void* __wrap__Znam(size_t size) { return __wrap_malloc(size); }
CUPOLA_WRAPPER void __wrap__ZdlPv(void* memory) { __wrap_free(memory); }
CUPOLA_WRAPPER void __wrap__ZdaPv(void* memory) { __wrap_free(memory); }
CUPOLA_WRAPPER void __wrap__ZdlPvm(void* memory, size_t) { __wrap_free(memory); }
CUPOLA_WRAPPER void __wrap__ZdaPvm(void* memory, size_t) { __wrap_free(memory); }
#undef CUPOLA_WRAPPER

#endif
