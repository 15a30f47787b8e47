/* Linear algebra on the square matrices in an array's last two axes. It works in f32 or f64, and takes
 * integers as f64. A GPU needs cuSOLVER for it, and the host LAPACK: without that, a call gives
 * CUPOLA_ERROR_MISSING_DEPENDENCY.
 *
 * A matrix that has no result gives CUPOLA_ERROR_INVALID_VALUE, so these calls wait for their work. In a
 * capture the error comes from each read of a replay's result, as for a bad index. */
#ifndef CUPOLA_ARRAY_LINALG_H
#define CUPOLA_ARRAY_LINALG_H

#include <cupola/array.h>

/* For each positive definite matrix, the lower triangular L of which it is L L^T. It reads only the lower
   triangle. With `upper`, it reads the upper one, and gives L^T. */
CUPOLA_API cupola_status cupola_array_cholesky(cupola_stream stream, cupola_array array, int32_t upper,
                                               cupola_array* out);

/* For each symmetric matrix, of which it reads the lower triangle: the eigenvalues in rising order in
   outs[0], and the eigenvectors as the columns of outs[1]. A capture cannot record it. */
CUPOLA_API cupola_status cupola_array_eigh(cupola_stream stream, cupola_array array, cupola_array* outs);

#endif
