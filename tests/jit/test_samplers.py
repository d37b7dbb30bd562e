"""A part's generator draws in compiled code exactly what NumPy draws, on any build of NumPy."""

import contextlib
import ctypes
import itertools
import logging
import sys

import numba
import numpy as np
import pytest
from helpers import TESTS, process

from gymzoo.jit import accelerations, generators, samplers
from gymzoo.jit.functions import compiled
from gymzoo.jit.parts import Part

CALLS = [
    *("beta(0.5, b=2)", "chisquare(3)", "exponential()", "f(3, 4.5)", "gamma(2.5, scale=3)"),
    *("gumbel(1, 2)", "laplace(scale=2)", "logistic(1.5)", "lognormal(sigma=0.5)", "pareto(a=3)"),
    *("noncentral_chisquare(2, nonc=3)", "noncentral_f(2, 3, 4)", "normal(loc=1, scale=0.1)"),
    *("power(2)", "rayleigh(2)", "standard_cauchy()", "standard_t(df=4)"),
    *("standard_gamma(0.5)", "triangular(0, mode=1, right=3)", "uniform()"),
    *("vonmises(0, 2)", "wald(1, 2)", "weibull(2)", "geometric(p=0.1)", "logseries(0.5)"),
    *("negative_binomial(5, 0.25)", "poisson(lam=10)", "zipf(2)"),
]
CALLS_WITH_OPTIONS = [
    "uniform(np.float32(-0.1), high=np.float32(3.3))",
    "uniform(-1, 1, 3)[2]",
    "normal(size=(2, 3))[1, 0]",
    "standard_gamma(0.5, None, np.float32)",
    "standard_gamma(2, size=2, dtype=np.float32)[1]",
]


class Sampler(Part, trusted=True):
    rng: np.random.Generator


@pytest.mark.compatibility
@pytest.mark.parametrize("calls", [pytest.param(CALLS, marks=pytest.mark.slow), CALLS_WITH_OPTIONS])
def test_compiled_samples_equal_those_of_numpy(calls):
    lines = [f"        out[row, {i}] = sampler.rng.{call}" for i, call in enumerate(calls)]
    header = ["def fill_samples(sampler, out):", "    for row in range(len(out)):"]
    scope = {"np": np, "__name__": __name__}
    exec("\n".join(header + lines), scope)
    expected, actual = np.zeros((2, 2000, len(calls)))
    sampler = Sampler()
    sampler.rng = np.random.default_rng(0)
    scope["fill_samples"](sampler, expected)
    sampler.rng = np.random.default_rng(0)
    compiled(scope["fill_samples"])(sampler, actual)
    assert np.array_equal(actual, expected)


def test_every_sampler_has_a_test_case():
    names = {call.partition("(")[0] for call in CALLS}
    assert names == samplers.SAMPLERS.keys()


@pytest.mark.parametrize("name", samplers.SAMPLERS)
def test_the_same_parameters_are_invalid_as_in_numpy(name):
    parameters, invalid_condition = samplers.SAMPLERS[name]
    names = [each.partition("=")[0] for each in parameters.split(", ") if each]
    method = getattr(np.random.default_rng(0), name)
    for values in itertools.product([-1, 0, 0.5, 1, 2], repeat=len(names)):
        arguments = dict(zip(names, values))
        is_invalid = eval(invalid_condition, {}, arguments)
        with pytest.raises(ValueError) if is_invalid else contextlib.nullcontext():
            method(**arguments)


OTHER_NUMPY_BUILD = """
import ctypes, logging, sys
import gymnasium as gym
import numpy as np
from llvmlite import binding
from gymzoo.jit import samplers
from gymzoo.simulation.mirrors import mirror_of

def compute_uniform(u, low, span):  # differs in every draw, where a fused sum differs in some
    return low + span * (1 - u)

class OtherGenerator(np.random.Generator):
    def uniform(self, low=0.0, high=1.0, size=None):
        shape = np.broadcast(low, high).shape if size is None else size
        return compute_uniform(self.random(shape), low, np.subtract(high, low))[()]

sample_standard = ctypes.CDLL(np.random._generator.__file__).random_standard_uniform
sample_standard.restype, sample_standard.argtypes = ctypes.c_double, [ctypes.c_void_p]

@ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_double, ctypes.c_double)
def sample_uniform(bit_generator, low, span):
    return compute_uniform(sample_standard(bit_generator), low, span)

if sys.argv[1] == "substitute":
    address = ctypes.cast(sample_uniform, ctypes.c_void_p).value
    binding.add_symbol(samplers.SYMBOL_PREFIX + "random_uniform", address)
    np.random.default_rng = lambda seed=None: OtherGenerator(np.random.PCG64(seed))
logging.basicConfig(level="INFO")
for env_id in ("CartPole-v1", "Pendulum-v1", "MountainCar-v0", "Acrobot-v1"):
    env = gym.make(env_id)
    dynamics = mirror_of(env).dynamics
    env.unwrapped.np_random, dynamics.rng = np.random.default_rng(0), np.random.default_rng(0)
    env.reset()
    dynamics.reset()
    assert np.array_equal(dynamics.variables, env.unwrapped.state), env_id
"""


@pytest.mark.slow
def test_cached_resets_follow_the_uniform_sampler_of_the_numpy_build():
    for mode in ("unchanged", "substitute"):
        result = process(sys.executable, "-c", OTHER_NUMPY_BUILD, mode, cwd=TESTS)
        assert result.returncode == 0, result.stderr
    assert "Compiling" not in result.stderr


def pack_emulated_state(rng):
    """Return PCG64's state as MSVC builds hold it: two structs of the form {high, low}."""
    state = rng.bit_generator.state["state"]
    return (ctypes.c_uint64 * 4)(*divmod(state["state"], 2**64), *divmod(state["inc"], 2**64))


def test_pcg64_is_inlined_with_emulated_128_bit_integers(monkeypatch, caplog):
    buffers = []

    def get_emulated_address(rng):
        buffers.append(pack_emulated_state(rng))
        return ctypes.addressof(buffers[-1])

    monkeypatch.setattr(generators, "pcg64_address", get_emulated_address)
    with caplog.at_level(logging.INFO):
        assert accelerations.load.__wrapped__("generators") is generators
    assert not caplog.text

    step_pcg64, rng = generators._step_pcg64, np.random.default_rng(5)
    sample = numba.njit(lambda address: step_pcg64(address))
    state = pack_emulated_state(rng)
    assert [sample(ctypes.addressof(state)) for _ in range(100)] == rng.random(100).tolist()
    assert state[:] == pack_emulated_state(rng)[:]
