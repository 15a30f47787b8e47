"""On the host, a kernel's crash is an error. Any other crash is left to the handler that was there."""

import signal

import pytest
from support import run_python

pytestmark = pytest.mark.usefixtures("host")

CRASH_A_KERNEL = """
import cupola
context = cupola.Context("host")
context.compile("__global__ void wild(int* p) { *p = 1; }").kernel("wild").launch(1, 1, None)
try:
    context.synchronize()
except cupola.DeviceFaultError as error:
    print(error, flush=True)
"""
CRASH_PYTHON = "import ctypes; ctypes.string_at(8)"


def test_an_operation_of_the_users_that_divides_by_zero_is_a_fault():
    result = run_python("""if True:
        import cupola
        over = cupola.binary_op("over", cupola.int32, cupola.int32, "return lhs / rhs;")
        try:
            over(cupola.asarray([1, 2], "int32"), cupola.asarray([1, 0], "int32")).numpy()
        except cupola.DeviceFaultError as error:
            print(error)""")
    assert (result.returncode, result.stderr) == (0, "")
    assert "divided an integer by zero" in result.stdout


@pytest.mark.parametrize("handler", ["", "import faulthandler; faulthandler.enable()"])
def test_a_crash_outside_a_kernel_ends_the_process_as_it_would_have(handler):
    no_core = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
    result = run_python("\n".join([no_core, handler, CRASH_A_KERNEL, CRASH_PYTHON]))
    assert "wild" in result.stdout and "null pointer" in result.stdout
    assert result.returncode == -signal.SIGSEGV
    assert result.stderr.count("Fatal Python error: Segmentation fault") == bool(handler)


def test_a_handler_that_comes_later_passes_a_kernels_crash_on():
    early = "import cupola, faulthandler; cupola.ones(9, device='host').sum().item(); faulthandler.enable()"
    result = run_python(early + CRASH_A_KERNEL)
    assert result.returncode == 0
    assert "wild" in result.stdout
