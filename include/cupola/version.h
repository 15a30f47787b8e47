#ifndef CUPOLA_VERSION_H
#define CUPOLA_VERSION_H

#include <cupola/api.h>

#define CUPOLA_VERSION_MAJOR 1
#define CUPOLA_VERSION_MINOR 1
#define CUPOLA_VERSION_PATCH 0

/* The number in the soname. Releases that share it only add to the interface. */
#define CUPOLA_ABI_VERSION 1

/* The loaded library's version, as "major.minor.patch". */
CUPOLA_API const char* cupola_version(void);

/* The loaded library's CUPOLA_ABI_VERSION. */
CUPOLA_API int32_t cupola_abi_version(void);

#endif
