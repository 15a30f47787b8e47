"""Kernels as operations of PyTorch."""

import functools
import importlib

import framework_cases as cases
import pytest
from support import target_of

import cupola

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
operation = importlib.import_module("cupola.torch").operation
assert_close = torch.testing.assert_close


@pytest.fixture(autouse=True)
def device(context):
    return "cuda" if context.device.is_gpu else "cpu"


@functools.cache
def made(call, plan, **options):
    return operation(cases.SOURCE, call, **options)(plan)


@functools.cache
def example():
    return cases.example("in_torch.py")


def norm_inputs(device, rows=4):
    torch.manual_seed(2)
    return [torch.randn(shape, device=device, requires_grad=True) for shape in [(rows, 40), 40]]


def test_the_example_matches_pytorchs_values_and_gradients(capsys, device):
    example()["main"]()
    assert f"match on {device}" in capsys.readouterr().out


def test_any_layout_and_another_instance_of_the_template_work(device):
    scale, x = made(cases.SCALE, cases.scale), torch.arange(20.0, device=device)
    for view in x, x[1:], x[::3], x[:0], x.int():
        assert_close(scale(view), view * 2)
    assert_close(scale(factor=-1, x=x), -x)


def test_const_says_what_changes_in_place(device):
    count = made(cases.COUNT, cases.count)
    total, x = torch.tensor([100], dtype=torch.int32, device=device), torch.arange(7, device=device).int()
    assert count(total, x).tolist() == [3] and total.tolist() == [121]
    assert (total._version, x._version) == (1, 0)
    with pytest.raises(cupola.InvalidValueError, match="changes total in place, so it must be contiguous"):
        count(x[::2], x)
    torch.library.opcheck(count.custom_op, (total, x))


def test_it_passes_opcheck_with_a_gradient(device):
    results = torch.library.opcheck(example()["rms_norm"].custom_op, (*norm_inputs(device), 1e-5))
    assert set(results.values()) == {"SUCCESS"}


def test_it_compiles_as_a_full_graph_with_sizes_that_vary(device):
    def loss(norm, x, weight):
        return norm(x * 2, weight).sin().sum()

    # Inductor would spend a minute on C++ for the CPU.
    backend = "inductor" if device == "cuda" else "aot_eager"
    compiled = torch.compile(
        functools.partial(loss, example()["rms_norm"]), fullgraph=True, dynamic=True, backend=backend
    )
    for rows in 3, 5:
        inputs = norm_inputs(device, rows)
        theirs = loss(lambda x, weight: torch.nn.functional.rms_norm(x, (40,), weight, 1e-5), *inputs)
        assert_close(
            *(torch.autograd.grad(y, inputs) for y in (compiled(*inputs), theirs)), rtol=1e-4, atol=1e-4
        )


def test_a_mode_and_a_transform_see_the_operation(device):
    scale, x = made(cases.SCALE, cases.scale), torch.arange(6.0, device=device).reshape(2, 3)
    traced = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx(lambda row: scale(row))(
        x[0]
    )
    assert_close(traced(x[1]), x[1] * 2)
    assert scale(x[0].to("meta")).shape == (3,)


def test_it_runs_on_the_current_stream_and_in_a_cuda_graph(gpu):
    scale, x = made(cases.SCALE, cases.scale), torch.ones(8, device="cuda")
    scale(x)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = scale(scale(x + 1))
    x.fill_(4)
    graph.replay()
    assert y.tolist() == [20] * 8


def test_tensors_on_two_devices_are_refused(gpu):
    total, x = torch.zeros(1, dtype=torch.int32, device="cuda"), torch.ones(7, dtype=torch.int32)
    count = made(cases.COUNT, cases.count)
    count(total, x.cuda())
    with pytest.raises(cupola.InvalidValueError, match="x is on cpu, and not on cuda:0"):
        count(total, x)


def test_a_race_is_found_with_cpu_tensors():
    with pytest.raises(cupola.CheckFailedError, match="data race"):
        made(cases.RACY, cases.racy, check=True)(torch.arange(64.0))


def test_a_tuned_bundle_gives_the_shape(context, device, tmp_path):
    x, source = cupola.ones(50, cupola.float32), cases.SOURCE
    tuned = context.tune(source, "scale<float>", 50, x * 0, x, 1.0, 50, blocks=[64], quiet=True)
    tuned.bundle([target_of(context.device)]).save(path := tmp_path / "a.cupola")

    @operation(path, cases.SCALE)
    def tripled(x):
        return cupola.Launch(len(x), y=cupola.Output(x.shape, x.dtype), factor=3, n=len(x))

    assert tripled(torch.ones(50, device=device)).tolist() == [3] * 50


def test_mistakes_are_named(device):
    scale, x = made(cases.SCALE, cases.scale), torch.ones(4, device=device)
    with pytest.raises(
        cupola.TypeMismatchError, match=r"argument 1 is a slice of f64, but the parameter is float\*"
    ):
        scale(x.double())
    with pytest.raises(cupola.TypeMismatchError, match="a name of its own for each parameter"):
        operation(cases.SOURCE, "racy(y)")(cases.racy)
    with pytest.raises(cupola.TypeMismatchError, match=r"must return cupola.Launch\(grid, block, y=...\)"):
        operation(cases.SOURCE, cases.RACY, name="tests::forgetful")(lambda x: cupola.Launch(1, 1))(x)
    with pytest.raises(cupola.InvalidValueError, match="can take x, factor, y, grad_y, but not grad_z"):
        scale.backward("racy(grad_x, grad_z)")(lambda grad_z: None)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        scale(x.requires_grad_()).sum().backward()
