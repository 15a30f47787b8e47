/* The kernel cache, which keeps what the compilers made: in this process, and in a folder of the user's. */
#ifndef CUPOLA_CACHE_H
#define CUPOLA_CACHE_H

#include <cupola/status.h>

typedef struct cupola_cache_info {
  size_t struct_size;
  char path[4096];   /* the folder, or "" if there is none */
  char problem[512]; /* why the folder is not used, or "" */
  size_t entry_count;
  size_t size;  /* of the entries, in bytes */
  size_t limit; /* on `size` */
} cupola_cache_info;

CUPOLA_API cupola_status cupola_cache_get_info(cupola_cache_info* info);

/* Removes the entries from the folder and from this process. Other files in the folder stay. */
CUPOLA_API cupola_status cupola_cache_clear(void);

#endif
