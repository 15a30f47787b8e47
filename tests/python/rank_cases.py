"""What each rank runs for test_collectives.py. Each can work out with NumPy what all the others hold."""

import sys
import threading
import time
import traceback

import numpy as np
import pytest

import cupola

ON_RANKS = {"sum": np.sum, "prod": np.prod, "min": np.min, "max": np.max, "mean": np.mean}
CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def everyones(world, shape, dtype="float32"):
    """Small whole numbers, so that no order of adding rounds."""
    values = np.random.default_rng(5).integers(1, 4, (2, world.size, *shape))
    return (values[0] + 1j * values[1] if np.dtype(dtype).kind == "c" else values[0]).astype(dtype)


def same(actual, expected):
    np.testing.assert_array_equal(actual.numpy(), expected, strict=True)


def connect(**options):
    from mpi4py import MPI

    return cupola.Communicator.from_mpi(MPI.COMM_WORLD, **{"timeout": 240} | options)


@case
def reductions_keep_the_type(world):
    types = dict.fromkeys(["float16", "float32", "float64"], tuple(ON_RANKS))
    types |= dict.fromkeys(
        ["int8", "uint8", "int32", "uint32", "int64", "uint64"], ("sum", "prod", "min", "max")
    )
    types |= dict.fromkeys(["complex64", "complex128"], ("sum", "mean"))
    for dtype, ops in types.items():
        all_ranks = everyones(world, (world.size, 5), dtype)
        if np.dtype(dtype).kind in "iu":
            all_ranks[0] = -all_ranks[0]  # which tells signed from unsigned, and wraps
        own = cupola.asarray(all_ranks[world.rank])
        for op in ops:
            expected = ON_RANKS[op](all_ranks, axis=0).astype(dtype)
            same(world.all_reduce(own, op), expected)
            same(world.reduce_scatter(own, op), expected[world.rank])
    flags = np.array([world.rank == 0, True, False])
    same(world.all_reduce(flags, "max"), np.array([True, True, False]))
    same(world.all_reduce(flags, "min"), np.array([world.size == 1, True, False]))
    halves = cupola.asarray([0.5, 3.0], dtype=cupola.bfloat16)
    assert world.all_reduce(halves).tolist() == [0.5 * world.size, 3.0 * world.size]


@case
def min_and_max_skip_a_nan(world):
    x = np.array([np.nan if world.rank == 0 else float(world.rank)])
    same(world.all_reduce(x, "min"), np.array([1.0]))
    same(world.all_reduce(x, "max"), np.array([world.size - 1.0]))


@case
def moves_take_any_type_and_shape(world):
    for dtype in "bool", "int16", "complex128":
        for shape in (), (3, 2), (0, 4), (70_000,):
            all_ranks = everyones(world, (world.size, *shape), dtype)
            own = cupola.asarray(all_ranks[world.rank])
            same(world.all_gather(own), all_ranks)
            same(world.broadcast(own, world.size - 1), all_ranks[-1])
            same(world.all_to_all(own), all_ranks[:, world.rank])


@case
def views_and_pending_arrays_are_inputs(world):
    all_ranks = everyones(world, (4, 6))
    for make in (
        lambda x: x.T,
        lambda x: x[2],
        lambda x: x[::-1, 1::2],
        lambda x: (2 * x + 1)[1:],
        lambda x: x[1, 1],
    ):
        same(
            world.all_gather(make(cupola.asarray(all_ranks[world.rank]))),
            np.stack([make(x) for x in all_ranks]),
        )
    x = cupola.asarray(all_ranks[world.rank])
    total, before = world.all_reduce(x), x + 1
    assert world.all_reduce(x, "max", out=x) is x
    same(total, all_ranks.sum(axis=0))
    same(before, all_ranks[world.rank] + 1)
    same(x, all_ranks.max(axis=0))


@case
def slices_work_apart_and_in_place(world):
    all_ranks = everyones(world, (world.size, 3), "int32")
    own = all_ranks[world.rank].ravel()

    def buffer():
        return world.context.buffer("int32", own.size).upload(own)

    piece = slice(3 * world.rank, 3 * world.rank + 3)
    same(world.all_reduce(buffer(), out=buffer()), all_ranks.sum(axis=0, dtype="int32").ravel())
    same(world.all_to_all(buffer(), out=buffer()), all_ranks[:, world.rank].ravel())
    same(world.all_reduce(x := buffer(), "max", out=x), all_ranks.max(axis=0).ravel())
    same(world.broadcast(x := buffer(), 1, out=x), all_ranks[1].ravel())
    same(world.reduce_scatter(x := buffer(), out=x[piece]), all_ranks.sum(axis=0, dtype="int32")[world.rank])
    same(
        world.all_gather((x := buffer())[piece], out=x),
        np.concatenate([all_ranks[r, r] for r in range(world.size)]),
    )


@case
def a_ring_passes_views_and_slices_on(world):
    all_ranks = everyones(world, (3, 4))
    left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
    x = cupola.asarray(all_ranks[world.rank])
    before, part = x * 2, world.context.buffer("float32", 4)
    world.exchange(send=[(x[:, 1], right), (x[0] + 1, right)], receive=[(x[:, 1], left), (part, left)])
    expected = all_ranks[world.rank].copy()
    expected[:, 1] = all_ranks[left][:, 1]
    same(x, expected)
    same(before, all_ranks[world.rank] * 2)
    same(part, all_ranks[left][0] + 1)

    world.exchange(send=[(x[0], world.rank)], receive=[(x[1], world.rank)])
    same(x[1], expected[0])
    if world.rank == 0:
        world.send(np.arange(3.0), 1)
    if world.rank == 1:
        same(world.receive(cupola.empty(3), 0), np.arange(3.0))


@case
def ranks_read_different_results_in_any_order(world):
    results = [world.all_reduce(np.full(2, float(n))) for n in range(4)]
    for n in [[3, 0], [], [1], [2, 1]][world.rank]:
        same(results[n], np.full(2, float(n * world.size)))


@case
def streams_keep_the_order_of_the_calls(world):
    first, second, gate = world.context.stream(), world.context.stream(), threading.Event()
    ones, tens = cupola.asarray(np.ones(4)), cupola.asarray(np.full(4, 10.0))
    if world.rank == 0:
        first.add_callback(lambda: gate.wait(120))
    with first:
        a = world.all_reduce(ones)
    with second:
        b = world.all_reduce(tens)
    time.sleep(0.2)  # in which the second stream would overtake
    assert world.rank > 0 or not first.query()
    gate.set()
    same(a, np.full(4, 1.0 * world.size))
    same(b, np.full(4, 10.0 * world.size))


@case
def a_graph_outlives_its_communicator(world):
    own, stream = connect(), world.context.stream()
    x = cupola.asarray(np.zeros(3))
    with stream.capture() as graph:
        y = own.all_reduce(own.all_reduce(x[::-1] + world.rank) * 2) + 1
    own.close()
    for n in range(3):
        x[...] = np.array([n, 0, 1.0])
        graph.replay(stream)
        same(y, 2 * world.size * (world.size * np.array([1.0, 0, n]) + sum(range(world.size))) + 1)


@case
def jit_replays_each_kind_and_drops_none(world):
    left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size

    @cupola.jit
    def step(x):
        world.all_reduce(x)
        gathered = world.all_gather(world.reduce_scatter(x + 1))
        world.exchange(send=[(x[0], right)], receive=[(x[1], left)])
        return gathered, world.all_to_all(x), world.broadcast(x[0], 1)

    kept = []
    for n in range(12):
        # Only some ranks record it again.
        if n == 6 and world.rank == 0:
            step = cupola.jit(step.__wrapped__)
        all_ranks = everyones(world, (world.size, 3)) + n
        x = cupola.asarray(all_ranks[world.rank])
        gathered, swapped, roots = step(x)
        same(gathered, (all_ranks + 1).sum(axis=0))
        all_ranks[:, 1] = np.roll(all_ranks[:, 0], 1, axis=0)
        same(x, all_ranks[world.rank])
        same(swapped, all_ranks[:, world.rank])
        same(roots, all_ranks[1, 0])
        kept += [x] * (n % 2)  # so that the addresses both vary and repeat


@case
def a_kernel_reads_the_result(world):
    source = "__global__ void twice(float* y, const float* x) { y[threadIdx.x] = 2 * x[threadIdx.x]; }"
    total, y = world.context.buffer("float32", 4), world.context.buffer("float32", 4)
    world.all_reduce(world.context.buffer("float32", 4).fill(1.0), out=total)
    world.context.compile(source).kernel("twice").launch(1, 4, y, total)
    same(y, np.full(4, 2 * world.size, "float32"))


@case
def bad_calls_are_refused_and_queue_nothing(world):
    x, ints = cupola.ones(7), world.context.buffer("int32", 2 * world.size + 1)
    for message, call in [
        ("all_reduce: i16 has no reductions", lambda: world.all_reduce(np.ones(2, "int16"))),
        ("i64 has no mean", lambda: world.all_reduce([1], "mean")),
        ("bool has only min and max", lambda: world.all_reduce([True])),
        ("c128 has only sum and mean", lambda: world.all_reduce([1j], "prod")),
        ("must be sum, prod, min, max or mean", lambda: world.all_reduce(x, "var")),
        (r"all_to_all: the first axis .* is \(7,\)", lambda: world.all_to_all(x)),
        (r"reduce_scatter: the first axis .* is \(\)", lambda: world.reduce_scatter(1.0)),
        ("broadcast: there is no rank 9", lambda: world.broadcast(x, 9)),
        ("send: there is no rank -1", lambda: world.send(x, -1)),
        ("sends to itself", lambda: world.send(x, world.rank)),
        ("read-only", lambda: world.receive(cupola.broadcast_to(x, (2, 7)), 1 - world.rank % 2)),
        ("do not divide among", lambda: world.reduce_scatter(ints, out=ints[:2])),
        ("destination must have 2 i32, but has 1 i32", lambda: world.all_reduce(ints[:2], out=ints[2:3])),
        ("overlap, and are not in place", lambda: world.all_reduce(ints[:2], out=ints[1:3])),
        ("read-only slice", lambda: world.all_reduce(ints, out=ints.read_only())),
        ("overlaps another", lambda: world.exchange([(ints, world.rank)], [(ints, world.rank)])),
        ("out must be a cupola.Slice", lambda: world.all_reduce(ints)),
        ("list of pairs", lambda: world.exchange((x, 0))),
        ("out of bounds|out of range", lambda: world.all_reduce(x[cupola.asarray([7])])),
        ("must be positive", lambda: connect(timeout=-1)),
    ]:
        with pytest.raises(cupola.Error, match=message):
            call()
    if not world.context.device.is_gpu:
        with pytest.raises(cupola.LimitError, match="at most 2147483647"):
            world.all_reduce(cupola.broadcast_to(x[0], (2**31,)))
    same(world.all_reduce(x), np.full(7, float(world.size)))


@case
def the_checking_mode_names_both_sides(world):
    with cupola.Context(world.context.device.id, check=True) as context:
        checked = connect()
        x, last = cupola.asarray(np.ones(4, "float32")), world.size - 1

        def disagree(other, words):
            with pytest.raises(cupola.CheckFailedError) as error:
                other() if world.rank == last else checked.all_reduce(x)
            assert f"rank {0 if world.rank == last else world.rank} calls all_reduce (sum) of 4 f32" in str(
                error.value
            )
            assert f"rank {last} {words}" in str(error.value)

        disagree(lambda: checked.all_reduce(x[1:]), "calls all_reduce (sum) of 3 f32")
        disagree(lambda: checked.all_reduce(np.ones(4, "int32")), "calls all_reduce (sum) of 4 i32")
        disagree(lambda: checked.all_reduce(x, "max"), "calls all_reduce (max) of 4 f32")
        disagree(lambda: checked.broadcast(x, 1), "calls broadcast of 4 f32 from rank 1")
        disagree(lambda: checked.exchange([(x, r) for r in range(last)]), "sends 4 f32 and receives nothing")
        stream = context.stream()
        with stream.capture() as graph:
            checked.all_gather(x)
        disagree(lambda: graph.replay(stream), "calls all_gather of 4 f32")
        if world.rank < 2:
            with pytest.raises(cupola.CheckFailedError, match="rank 1 sends nothing and receives 3 f32"):
                checked.receive(x[1:], 0) if world.rank else checked.send(x, 1)
        same(checked.all_reduce(x), np.full(4, world.size, "float32"))
        for name in "a_ring_passes_views_and_slices_on", "a_kernel_reads_the_result":
            CASES[name](checked)


@case
def other_threads_go_on_while_a_replay_waits_for_a_rank(world):
    from mpi4py import MPI

    with cupola.Context(world.context.device.id, check=True) as context:
        checked, stream = connect(timeout=30), context.stream()
        x, indices, other = (cupola.asarray(each) for each in ([1.0, 2.0], [1], [5.0]))
        with stream.capture() as graph:
            y = checked.all_reduce(x * 2)[indices]
        (other + 1).tolist()  # to load a module would wait for the GPU
        replay = threading.Thread(target=graph.replay, args=[stream])
        if world.rank == 0:
            replay.start()
            time.sleep(0.3)
            assert (other + 1).tolist() == [6]
        MPI.COMM_WORLD.Barrier()
        replay.join() if world.rank == 0 else graph.replay(stream)
        assert y.tolist() == [4 * world.size]


@case
def all_ranks_or_none_check(world):
    with pytest.raises(cupola.InvalidValueError, match=r"is( not)? in the checking mode, but rank \d is"):
        connect(device=cupola.Context(world.context.device.id, check=world.rank == 1))


def run_cases():
    world = connect()
    for name, function in CASES.items():
        try:
            function(world)
        except BaseException:
            traceback.print_exc()
            from mpi4py import MPI

            MPI.COMM_WORLD.Abort(1)
        if world.rank == 0:
            print("passed", name, flush=True)


def leave_without_reading():
    world = connect()
    x = cupola.asarray([1.0])
    if world.rank == 1:
        time.sleep(1)  # until rank 0 is at its end
    results = [world.all_reduce(x) for _ in range(20)]
    if world.rank == 1:
        print(results[-1].tolist())


def stay_away():
    from mpi4py import MPI

    MPI.COMM_WORLD.Barrier()
    world = connect(timeout=10 if cupola.device_info().is_gpu else 3)
    if world.rank == 0:
        with pytest.raises(cupola.DeviceFaultError) as error:
            world.all_reduce(cupola.asarray([1.0])).tolist()
        print(error.value, flush=True)
        with pytest.raises(cupola.CommunicationError) as error:
            connect(device=cupola.Context("host"), timeout=0.2)
        print(error.value, flush=True)
    MPI.COMM_WORLD.Barrier()
    MPI.COMM_WORLD.Abort(0)  # MPI cannot finalize with calls under way


if __name__ == "__main__":
    globals()[sys.argv[1]]()
