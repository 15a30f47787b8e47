/* k-means in array operations. Finding each point's nearest centre is one kernel. */
#include "check.h"

enum { COUNT = 30000, DIMENSIONS = 4, CLUSTERS = 6 };

static cupola_stream stream;

/* Each call gives a new handle. Those of one step are noted here, and released together. */
static cupola_array temporaries[32];
static size_t temporary_count;

static cupola_array* next_temporary(void) { return &temporaries[temporary_count++]; }

static void release_temporaries(void) {
  while (temporary_count > 0) check(cupola_array_release(temporaries[--temporary_count]));
}

static cupola_array apply(cupola_op op, cupola_array lhs, cupola_arg rhs) {
  cupola_array* out = next_temporary();
  check(cupola_array_binary(stream, op, cupola_arg_array(lhs), rhs, out));
  return *out;
}

static cupola_array reduce(cupola_reduction reduction, cupola_array array, int32_t axis) {
  const cupola_reduce_options options = {.struct_size = sizeof options, .axes = &axis, .axis_count = 1};
  cupola_array* out = next_temporary();
  check(cupola_array_reduce(stream, reduction, array, &options, out));
  return *out;
}

static cupola_array with_axis(cupola_array array, int32_t axis) {
  cupola_array* out = next_temporary();
  check(cupola_array_expand_dims(array, &axis, 1, out));
  return *out;
}

/* Moves each centre to the mean of its points, in place. Returns whether any moved. */
static int step(cupola_array points, cupola_array centres) {
  const cupola_array gaps = apply(CUPOLA_OP_SUBTRACT, with_axis(points, 1), cupola_arg_array(centres));
  const cupola_array distances = reduce(CUPOLA_REDUCE_SUM, apply(CUPOLA_OP_POW, gaps, cupola_arg_int(2)), 2);
  const cupola_array labels = reduce(CUPOLA_REDUCE_ARGMIN, distances, 1);

  cupola_array* clusters = next_temporary();
  cupola_array* sums = next_temporary();
  check(cupola_array_arange(stream, CUPOLA_I64, 0, CLUSTERS, 1, clusters));
  const cupola_array is_member = apply(CUPOLA_OP_EQUAL, with_axis(*clusters, 1), cupola_arg_array(labels));
  const cupola_array members = apply(CUPOLA_OP_MULTIPLY, is_member, cupola_arg_f32(1));
  check(cupola_array_matmul(stream, members, points, sums));
  const cupola_array sizes =
      apply(CUPOLA_OP_MAXIMUM, reduce(CUPOLA_REDUCE_SUM, members, 1), cupola_arg_int(1));
  const cupola_arg means =
      cupola_arg_array(apply(CUPOLA_OP_DIVIDE, *sums, cupola_arg_array(with_axis(sizes, 1))));
  const cupola_array differs = apply(CUPOLA_OP_NOT_EQUAL, centres, means);
  const cupola_array any_differs = reduce(CUPOLA_REDUCE_ANY, reduce(CUPOLA_REDUCE_ANY, differs, 1), 0);

  uint8_t moved = 0;
  check(cupola_array_download(stream, &moved, sizeof moved, any_differs));
  check(cupola_array_assign(stream, centres, &means));
  release_temporaries();
  return moved;
}

int main(void) {
  cupola_context context;
  check(cupola_context_create("auto", &context));
  check(cupola_stream_create(context, &stream));

  /* Point i is near centre i % CLUSTERS. */
  float truth[CLUSTERS * DIMENSIONS], found[CLUSTERS * DIMENSIONS];
  for (int i = 0; i < CLUSTERS * DIMENSIONS; ++i) truth[i] = (float)(i * i * 7 % 41 - 20);
  const int64_t grouped[] = {COUNT / CLUSTERS, CLUSTERS, DIMENSIONS}, flat[] = {COUNT, DIMENSIONS};
  cupola_array* true_centres = next_temporary();
  cupola_array* noise = next_temporary();
  cupola_array points, centres;
  check(cupola_array_from_host(stream, CUPOLA_F32, grouped + 1, 2, truth, sizeof truth, true_centres));
  check(cupola_array_normal(stream, CUPOLA_F32, grouped, 3, 1, noise));
  const cupola_array scattered = apply(CUPOLA_OP_ADD, *noise, cupola_arg_array(*true_centres));
  check(cupola_array_reshape(stream, scattered, flat, 2, CUPOLA_COPY_IF_NEEDED, &points));
  check(cupola_array_binary(stream, CUPOLA_OP_ADD, cupola_arg_array(*true_centres), cupola_arg_real(5),
                            &centres));
  check(cupola_array_eval(stream, points));
  release_temporaries();

  int steps = 1;
  while (step(points, centres)) {
    if (++steps == 100) return EXIT_FAILURE;
  }
  printf("k-means converged after %d steps\n", steps);

  size_t wrong = 0;
  check(cupola_array_download(stream, found, sizeof found, centres));
  for (int i = 0; i < CLUSTERS * DIMENSIONS; ++i)
    wrong += !(found[i] > truth[i] - 0.1 && found[i] < truth[i] + 0.1);
  const int verdict = report("kmeans", context, wrong, sizeof found / sizeof *found);

  check(cupola_array_release(points));
  check(cupola_array_release(centres));
  check(cupola_stream_release(stream));
  check(cupola_context_release(context));
  return verdict;
}
