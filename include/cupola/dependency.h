/* What Cupola looks for when it runs, and where it found it. */
#ifndef CUPOLA_DEPENDENCY_H
#define CUPOLA_DEPENDENCY_H

#include <cupola/status.h>

typedef int32_t cupola_dependency;
enum {
  CUPOLA_DEPENDENCY_DRIVER = 1,
  CUPOLA_DEPENDENCY_NVRTC = 2, /* the one for the first GPU, or with no GPU the newest */
  CUPOLA_DEPENDENCY_CUBLASLT = 3,
  CUPOLA_DEPENDENCY_HOST_COMPILER = 4,
  CUPOLA_DEPENDENCY_NVCC = 5,       /* for files with host code; chosen as NVRTC is */
  CUPOLA_DEPENDENCY_CUSOLVER = 6,   /* for linear algebra on a GPU */
  CUPOLA_DEPENDENCY_LAPACK = 7,     /* for linear algebra on the host */
  CUPOLA_DEPENDENCY_CUFFT = 8,      /* for Fourier transforms on a GPU */
  CUPOLA_DEPENDENCY_FFTW = 9,       /* for Fourier transforms on the host */
  CUPOLA_DEPENDENCY_NVJITLINK = 10, /* for linking sources for a GPU */
  CUPOLA_DEPENDENCY_NCCL = 11       /* for collectives on GPUs */
};

typedef struct cupola_dependency_info {
  size_t struct_size;
  char path[4096];
  char version[128]; /* for the driver, the newest CUDA that it runs */
} cupola_dependency_info;

/* For one that is missing or cannot be used, gives CUPOLA_ERROR_MISSING_DEPENDENCY, and the message says
   where Cupola looked and what to install. */
CUPOLA_API cupola_status cupola_dependency_get_info(cupola_dependency dependency,
                                                    cupola_dependency_info* info);

#endif
