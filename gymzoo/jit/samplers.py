"""Makes compiled code call NumPy's C samplers for the distributions of a part's generator.

Numba has its own port of each sampler, which can round differently: for example, NumPy's ARM builds
fuse the multiplication and addition in `uniform`. Machine code refers to the samplers by symbol,
so it stays valid in the disk cache.
"""

import ctypes
import importlib
import inspect
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload_method, register_model
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

SYMBOL_PREFIX = "gymzoo_"
SAMPLERS = {
    "beta": ("a, b", "a <= 0 or b <= 0"),
    "chisquare": ("df", "df <= 0"),
    "exponential": ("scale=1.0", "scale < 0"),
    "f": ("dfnum, dfden", "dfnum <= 0 or dfden <= 0"),
    "gamma": ("shape, scale=1.0", "shape < 0 or scale < 0"),
    "geometric": ("p", "not 0 < p <= 1"),
    "gumbel": ("loc=0.0, scale=1.0", "scale < 0"),
    "laplace": ("loc=0.0, scale=1.0", "scale < 0"),
    "logistic": ("loc=0.0, scale=1.0", "scale < 0"),
    "lognormal": ("mean=0.0, sigma=1.0", "sigma < 0"),
    "logseries": ("p", "not 0 <= p < 1"),
    "negative_binomial": ("n, p", "not (n > 0 and 0 < p <= 1)"),
    "noncentral_chisquare": ("df, nonc", "df <= 0 or nonc < 0"),
    "noncentral_f": ("dfnum, dfden, nonc", "dfnum <= 0 or dfden <= 0 or nonc < 0"),
    "normal": ("loc=0.0, scale=1.0", "scale < 0"),
    "pareto": ("a", "a <= 0"),
    "poisson": ("lam=1.0", "not 0 <= lam < 2.0**63"),
    "power": ("a", "a <= 0"),
    "rayleigh": ("scale=1.0", "scale < 0"),
    "standard_cauchy": ("", "False"),
    "standard_gamma": ("shape", "shape < 0"),
    "standard_t": ("df", "df <= 0"),
    "triangular": ("left, mode, right", "left > mode or mode > right or left == right"),
    "uniform": ("low=0.0, high=1.0", "high < low"),
    "vonmises": ("mu, kappa", "kappa < 0"),
    "wald": ("mean, scale", "mean <= 0 or scale <= 0"),
    "weibull": ("a", "a < 0"),
    "zipf": ("a", "not a > 1"),
}
"""By method of `numpy.random.Generator`: its parameters before `size`, and when they are invalid.

The C functions validate nothing, and may loop for ever on invalid parameters.
"""
INTEGER_METHODS = ("geometric", "logseries", "negative_binomial", "poisson", "zipf")
METHODS_WITH_DTYPE = ("standard_gamma",)

SOURCE_TEMPLATE = """
def sample_scalar({signature}):
    if {invalid_condition}:
        raise ValueError("invalid parameters for {name}: {invalid_condition}")
    return call_sampler(rng, ({arguments}))

def sample_array({signature}):
    if {invalid_condition}:
        raise ValueError("invalid parameters for {name}: {invalid_condition}")
    samples = np.empty(size, result_type)
    for index in range(samples.size):
        samples.flat[index] = call_sampler(rng, ({arguments}))
    return samples
"""

_library = ctypes.CDLL(importlib.import_module("numpy.random._generator").__file__)


class GeneratorType(types.NumPyRandomGeneratorType):
    """The type of a part's generator.

    Its other methods are Numba's. No fused operation enters their values, and `standard_normal`
    is twice as fast when inlined.
    """

    def __init__(self) -> None:
        super().__init__(type(self).__name__)
        self.name = type(self).__name__


register_model(GeneratorType)(NumPyRandomGeneratorTypeModel)


def _register_method(name: str) -> None:
    function_name = f"random_{name}"
    _export_symbol(function_name)
    if name in METHODS_WITH_DTYPE:
        _export_symbol(function_name + "_f")
    signature = inspect.signature(_define_functions(name)["sample_scalar"])

    def select_implementation(*args: Any, **kwargs: Any) -> Any:
        argument_types = signature.bind(*args, **kwargs).arguments
        result_type = types.int64 if name in INTEGER_METHODS else types.float64
        suffix = ""
        if getattr(argument_types.get("dtype"), "dtype", None) == types.float32:
            result_type = types.float32
            suffix = "_f"
        call_sampler = _make_call(function_name + suffix, result_type)
        functions = _define_functions(name, call_sampler=call_sampler, result_type=result_type)
        has_size = isinstance(argument_types.get("size"), types.Integer | types.BaseTuple)
        return functions["sample_array" if has_size else "sample_scalar"]

    vars(select_implementation)["__signature__"] = signature
    options = {"forceinline": True}
    overload_method(GeneratorType, name, strict=False, jit_options=options)(select_implementation)


def _define_functions(name: str, **scope: Any) -> dict[str, Any]:
    """Numba matches keywords against a function's signature, so the functions are generated."""
    parameters, invalid_condition = SAMPLERS[name]
    declarations = [each for each in parameters.split(", ") if each]
    arguments = [each.partition("=")[0] for each in declarations]
    if name == "uniform":  # the C function takes the width of the interval
        arguments[1] = "np.float64(high) - np.float64(low)"
    declarations.append("size=None")
    if name in METHODS_WITH_DTYPE:
        declarations.append("dtype=np.float64")
    source = SOURCE_TEMPLATE.format(
        name=name,
        signature=", ".join(["rng", *declarations]),
        invalid_condition=invalid_condition,
        arguments="".join(f"{argument}, " for argument in arguments),
    )
    scope |= {"np": np, "__name__": __name__}
    exec(source, scope)
    return scope


def _export_symbol(function_name: str) -> None:
    address = ctypes.cast(getattr(_library, function_name), ctypes.c_void_p).value
    binding.add_symbol(SYMBOL_PREFIX + function_name, address)


def _make_call(function_name: str, result_type: Any) -> Any:
    """Return an intrinsic for `function_name(bitgen_t *, ...)`, whose parameters are all real."""
    parameter_type = types.float32 if result_type == types.float32 else types.float64

    @intrinsic
    def call_sampler(typing_context: Any, rng: Any, parameters: Any) -> Any:
        if not all(isinstance(each, types.Integer | types.Float) for each in parameters):
            raise TypingError(f"{function_name} takes scalar parameters, got {parameters}")

        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            bit_generator = context.make_helper(builder, rng, args[0]).bit_generator
            bit_generator_type = types.NumPyRandomBitGeneratorType("bit_generator")
            address = context.make_helper(builder, bit_generator_type, bit_generator).bit_generator
            values = [builder.inttoptr(address, cgutils.voidptr_t)]
            for value, value_type in zip(cgutils.unpack_tuple(builder, args[1]), parameters):
                values.append(context.cast(builder, value, value_type, parameter_type))
            value_types = [value.type for value in values]
            function_type = ir.FunctionType(context.get_value_type(result_type), value_types)
            symbol = SYMBOL_PREFIX + function_name
            function = cgutils.get_or_insert_function(builder.module, function_type, symbol)
            return builder.call(function, values)

        return result_type(rng, parameters), build

    return call_sampler


for _name in SAMPLERS:
    _register_method(_name)
