"""The tuner, and templates that are instantiated when they are asked for."""

import pytest
from support import target_of

import cupola

# A candidate with more STEPS takes far longer, so the fastest is known with no clock.
SLOW = """template <int Steps> __global__ void shift(float* x, unsigned* sink, int n) {
  static_assert(Steps != 7, "seven is unlucky");
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned noise = i;
  for (int step = 0; step < Steps; ++step) noise = noise * noise + 12345;
  if (noise == 1 && n < 0) *sink = noise;
  if (i < n) x[i] += AMOUNT;
}"""
SCALE = "template <class T, int N> __global__ void scale(T* x) { x[threadIdx.x] *= N; }"
FILL = "__global__ void fill(float* x) { x[threadIdx.x] = threadIdx.x == 3 ? VALUE : 1; }"


def tune_shift(context, x, **options):
    sink = cupola.zeros(1, cupola.uint32)
    return context.tune(SLOW, "shift<STEPS>", x.size, x, sink, x.size, **{"quiet": True} | options)


def test_the_fastest_right_candidate_wins_and_the_arguments_stay(context, capfd):
    x = cupola.arange(1000, dtype=cupola.float32) * 2
    parameters = {"STEPS": [20_000, 7, 1], "AMOUNT": [100, 900]}
    tuned = tune_shift(context, x, parameters=parameters, blocks=[128, 2048], quiet=False)
    assert x.numpy().tolist() == list(range(0, 2000, 2))

    choice = tuned.choice(300)
    assert (choice.values, choice.grid, choice.block) == ("STEPS=1, AMOUNT=100", (3, 1, 1), (128, 1, 1))
    assert capfd.readouterr().err == choice.table
    reasons = dict(map(str.strip, line.split("  ", 2)[1:]) for line in choice.table.splitlines()[1:])
    assert len(reasons) == 12 and reasons["STEPS=20000, AMOUNT=100, block 128"].endswith(" us")
    assert "seven is unlucky" in reasons["STEPS=7, AMOUNT=100, block 128"]
    assert "past the limit" in reasons["STEPS=1, AMOUNT=100, block 2048"]
    assert "in argument 1, element 0 is 900, not 100" in reasons["STEPS=1, AMOUNT=900, block 128"]
    choice.launch(x, None, 300)
    assert x.numpy()[298:302].tolist() == [696, 698, 600, 602]


def test_a_choice_is_kept_by_its_key_and_goes_into_a_bundle(context):
    def launches_to_tune(count, **options):
        x, before = cupola.zeros(count, cupola.float32).eval(), context.stats().launches
        tuned = tune_shift(
            context, x, parameters={"STEPS": [1], "AMOUNT": [5]}, blocks=["STEPS * 32 + 32"], **options
        )
        return context.stats().launches - before > 2, tuned

    calls = [(64, {}), (64, {}), (65, {}), (64, {"key": "a"}), (99, {"key": "a"}), (64, {"again": True})]
    results = [launches_to_tune(count, **options) for count, options in calls]
    assert [has_timed for has_timed, _ in results] == [True, False, True, True, False, True]

    bundle = results[1][1].bundle([target_of(context.device)])
    choice, x = context.load(bundle.image).choice(130), cupola.zeros(130, cupola.float32)
    choice.launch(x, None, 130)
    assert (choice.grid, choice.block, x.numpy().tolist()) == ((3, 1, 1), (64, 1, 1), [5] * 130)


@pytest.mark.parametrize(
    ("tolerance", "kept"), [(None, ["1", "1.0001f"]), (0, ["1"]), (0.1, ["1", "1.0001f", "1.01f"])]
)
def test_floats_may_differ_by_the_tolerance(context, tolerance, kept):
    values = {"VALUE": ["1", "1.0001f", "1.01f", "NAN"]}
    x = cupola.zeros(32, cupola.float32)
    tuned = context.tune(FILL, "fill", 32, x, parameters=values, blocks=[32], tolerance=tolerance, quiet=True)
    timed = [line.split(",")[0] for line in tuned.choice(32).table.splitlines() if line.endswith(" us")]
    assert sorted(timed) == [f"  VALUE={value}" for value in kept]


def test_formulas_give_the_grid_the_block_and_the_shared_memory(context):
    shape = {
        "blocks": [("T", "T / 4")],
        "per_block": "T * 2, blockDim.y",
        "shared_bytes": "T * blockDim.y + 8",
    }
    tuned = context.tune(
        "__global__ void idle() {}", "idle", (9, 9), parameters={"T": [16]}, quiet=True, **shape
    )
    choice = tuned.choice((65, 9, 2))
    assert (choice.grid, choice.block, choice.shared_bytes) == ((3, 3, 2), (16, 4, 1), 72)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blocks": ["WIDE"]}, '"WIDE" is not a whole number'),
        ({"blocks": ["32 / 0"]}, "divides by zero"),
        ({"blocks": ["1, 1, 1, 1"]}, "one to three sizes"),
        ({"parameters": {"a b": [1]}}, "not a name"),
        ({"parameters": {"STEPS": []}}, "STEPS has no values"),
        ({"parameters": {"A": range(100), "B": range(100)}}, "past the limit of 4096"),
        ({"parameters": {"STEPS": [7], "AMOUNT": [1]}}, r"no candidate runs. With STEPS=7(?s:.*)unlucky"),
    ],
)
def test_a_search_that_cannot_work_says_why(context, options, message):
    with pytest.raises(cupola.Error, match=message):
        tune_shift(context, cupola.zeros(8, cupola.float32), **options)


def test_a_raw_address_and_a_module_that_was_not_tuned_are_refused(context):
    with pytest.raises(cupola.InvalidValueError, match="cannot be put back"):
        context.tune(FILL, "fill", 32, cupola.Address(256))
    with pytest.raises(cupola.NotFoundError, match="not been tuned"):
        context.compile(SCALE).choice(1)


def test_a_template_is_instantiated_once_when_it_is_asked_for(context):
    module, x = context.compile("const __device__ int table[] = {1};" + SCALE), cupola.ones(2, cupola.int16)
    module.kernel("scale<short, 3>").launch(1, 2, x)
    before = context.stats()
    module.kernel("scale<short,3>").launch(1, 1, x)
    after = context.stats()
    assert (
        x.numpy().tolist() == [9, 3]
        and after.compiles + after.cache_hits == before.compiles + before.cache_hits
    )
    assert module.bundle(["host"]).kernel_names == ["scale<short, 3>"]
    with pytest.raises(cupola.NotFoundError, match="not the name of a kernel's instantiation"):
        module.kernel("scale<int, 1>); int x = (a<1>")


def test_a_late_template_is_refused_where_it_would_have_variables_of_its_own(context):
    with pytest.raises(cupola.NotFoundError, match="would not share the variable gain"):
        context.compile("__constant__ float gain;" + SCALE.replace("*= N", "*= gain")).kernel(
            "scale<float, 1>"
        )
