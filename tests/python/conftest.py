"""The tests run on the default context, which CUPOLA_DEVICE picks."""

import os

import numpy as np
import pytest

import cupola


@pytest.fixture(autouse=True)
def context():
    if os.environ.get("CUPOLA_DEVICE", "").startswith("cuda") and cupola.device_count() == 0:
        pytest.skip("this machine has no GPU")
    with np.errstate(all="ignore"):
        yield cupola.default_context()


@pytest.fixture
def gpu(context):
    if not context.device.is_gpu:
        pytest.skip("only a GPU has this")
    return context


@pytest.fixture
def host(context):
    if context.device.is_gpu:
        pytest.skip("only the host has this")
    return context


@pytest.fixture
def rng():
    return np.random.default_rng(7)
