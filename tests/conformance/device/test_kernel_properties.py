"""Each kernel, in each type, gives a real runtime's results for random sizes, options and scales.

TFLite Micro judges what it can run, and LiteRT's reference kernels the rest.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pytest

import cli
import random_operators as operators
from judging import assert_same_tensors, trying_inputs
from random_operators import Draw, Types
from runtimes import run_litert_reference, run_micro
from tflite_builder import TfliteBuilder

OPERATORS_PER_FILE = 10

INT8 = Types("int8")
INT16 = Types("int16", bias="int64")
UINT8 = Types("uint8", "uint8", per_channel=False)
INT4 = Types("int8", "int4")
DYNAMIC = Types("float32", bias="float32")


@dataclass(frozen=True)
class Case:
    operator: str
    add: Callable[[Draw, str], None]
    types: Types
    in_litert: bool = False  # uint8 and dynamic range always are.
    plain: bool = False  # The judge runs the same layer with symmetric int8 weights.
    steps: int = 0  # How far the judge may be off.

    def __str__(self) -> str:
        types = self.types
        words = [self.operator, types.data, types.output and f"to_{types.output}"]
        if self.add in LAYERS.values():
            words += [types.weights, f"bias_{types.bias}", not types.per_channel and "per_tensor"]
            words += [types.zero_points and "zero_points", self.plain and "plain"]
        return "-".join(filter(None, words))

    @property
    def judge(self) -> Callable:
        in_litert = self.in_litert or self.types in (UINT8, DYNAMIC, per_tensor(DYNAMIC))
        return run_litert_reference if in_litert else run_micro


def per_tensor(types: Types) -> Types:
    return replace(types, per_channel=False)


def cases(add: Callable, names: str, *all_types: Types, **keywords) -> list[Case]:
    return [Case(name, add, types, **keywords) for name in names.split() for types in all_types]


LAYERS = {
    "CONV_2D": operators.conv,
    "DEPTHWISE_CONV_2D": operators.depthwise,
    "TRANSPOSE_CONV": operators.transposed,
    "FULLY_CONNECTED": operators.dense,
}
NARROW_BIAS = replace(INT16, bias="int32")
ASYMMETRIC = [replace(types, zero_points=True) for types in (INT8, INT4)]
SIGNED_LAYERS = [
    variant
    for types in (INT8, INT16)
    for variant in (types, per_tensor(types), replace(types, bias=None))
]
CODES = (INT8, INT16, UINT8)

CASES = [
    *(Case(name, add, types) for name, add in LAYERS.items() for types in SIGNED_LAYERS),
    *(
        Case(name, add, types, plain=True)
        for name, add in LAYERS.items()
        for types in (*ASYMMETRIC, replace(INT16, weights="int4"))
    ),
    *cases(operators.conv, "CONV_2D", UINT8, INT4, NARROW_BIAS, DYNAMIC, per_tensor(DYNAMIC)),
    *cases(operators.depthwise, "DEPTHWISE_CONV_2D", UINT8, INT4, DYNAMIC),
    *cases(operators.transposed, "TRANSPOSE_CONV", UINT8, NARROW_BIAS, in_litert=True),
    *cases(operators.dense, "FULLY_CONNECTED", per_tensor(INT4), NARROW_BIAS),
    *cases(operators.dense, "FULLY_CONNECTED", DYNAMIC, per_tensor(DYNAMIC)),
    # LiteRT's dense layer rescales in double precision.
    *cases(operators.dense, "FULLY_CONNECTED", UINT8, INT4, in_litert=True, steps=1),
    *cases(operators.dense, "MTKEXT_FULLY_CONNECTED", INT4, ASYMMETRIC[1], plain=True),
    *cases(operators.batch_matmul, "BATCH_MATMUL", INT8, INT16),
    *cases(operators.lstm, "UNIDIRECTIONAL_SEQUENCE_LSTM", INT8, INT16),
    *cases(operators.binary, "ADD SUB MUL MAXIMUM MINIMUM", *CODES),
    *cases(operators.binary, "SQUARED_DIFFERENCE", INT8, INT16),
    *cases(operators.prelu, "PRELU", *CODES),
    *cases(operators.unary, "RELU RELU6 LEAKY_RELU", *CODES),
    *cases(operators.unary, "HARD_SWISH", INT8, UINT8),
    *cases(operators.steep, "EXP LOG", INT8, INT16, in_litert=True),
    *cases(operators.steep, "RSQRT", INT8),
    *cases(operators.curve, "LOGISTIC TANH SOFTMAX", *CODES),
    *cases(operators.curve, "SOFTMAX", Types("int8", output="int16")),
    *cases(operators.pool, "AVERAGE_POOL_2D MAX_POOL_2D", *CODES),
    *cases(operators.reduction, "MEAN SUM", *CODES),
    *cases(operators.reduction, "REDUCE_MAX REDUCE_MIN", INT8, UINT8),
    *cases(operators.reduction, "REDUCE_MAX REDUCE_MIN", INT16, in_litert=True),
    *cases(operators.resize, "RESIZE_NEAREST_NEIGHBOR", *CODES),
    *cases(operators.resize, "RESIZE_BILINEAR", INT8, UINT8),
    *cases(operators.resize, "RESIZE_BILINEAR", INT16, in_litert=True),
    *cases(operators.arg_max, "ARG_MAX", INT8, UINT8),
    *cases(operators.mover, "CONCATENATION PACK UNPACK SPLIT", *CODES),
    *cases(operators.pad, "PAD", *CODES),
    *cases(operators.reshaper, "SLICE SPLIT_V SQUEEZE EXPAND_DIMS TRANSPOSE", INT8, INT16),
    *cases(operators.reshaper, "TILE", UINT8),
    *(
        Case("QUANTIZE", operators.unary, Types(given, output=taken))
        for given, all_taken in {
            "float32": "int8 int16",
            "int8": "int8 uint8 int16 int32",
            "uint8": "int8",
            "int16": "int8 int16 int32",
            "int32": "int8 int16",
        }.items()
        for taken in all_taken.split()
    ),
    *cases(operators.unary, "QUANTIZE", Types("float32", output="uint8"), in_litert=True),
    *cases(operators.unary, "QUANTIZE", Types("uint8", output="uint8"), in_litert=True),
    *cases(operators.unary, "DEQUANTIZE", *(Types(t.data, output="float32") for t in CODES)),
]


def write_file(case: Case, seed: int, plain: bool, path):
    draw = Draw(seed, case.types, plain)
    for index in range(OPERATORS_PER_FILE):
        draw.is_wide = index == 0
        case.add(draw, case.operator)
    return draw.save(path)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_kernel_agrees_with_its_judge(case, tmp_path):
    seed = zlib.crc32(str(case).encode())
    path = write_file(case, seed, False, tmp_path / "ours.tflite")
    judged = write_file(case, seed, True, tmp_path / "plain.tflite") if case.plain else path
    inputs = trying_inputs(path, np.random.default_rng(seed), ordinary=2)

    expected = case.judge(judged, inputs)

    assert_same_tensors(cli.run_model(path, inputs), expected, case.steps)
    # Outputs that all saturate would agree whatever the kernel did.
    assert max(len(np.unique(values)) for values in expected.values()) > 4


def test_int16_rsqrt_agrees_with_litert_on_every_code_that_it_takes(tmp_path):
    file = TfliteBuilder()
    given, taken = file.input("int16", [32768], 3e-4), file.tensor("int16", [32768], 2e-4)
    file.add("RSQRT", [given], [taken])
    path = file.save(tmp_path / "a.tflite")
    inputs = {"t0": np.arange(32768).astype(np.int16)[None]}

    assert_same_tensors(cli.run_model(path, inputs), run_litert_reference(path, inputs))


@pytest.mark.parametrize("operator", ["FULLY_CONNECTED", "BATCH_MATMUL", "MUL"])
def test_multiplier_is_worked_out_in_double_precision(operator, tmp_path):
    """With these scales, a multiplier worked out in float32 rounds the codes ±16 the other way."""
    file = TfliteBuilder()
    operands = [file.input("int8", [256, 1], 0.646), file.constant("int8", [[100]], 0.625)]
    file.add(operator, operands, [file.tensor("int8", [256, 1], 12.8)])
    path = file.save(tmp_path / "a.tflite")
    inputs = {"t0": np.arange(-128, 128).astype(np.int8).reshape(1, 256, 1)}

    assert_same_tensors(cli.run_model(path, inputs), run_micro(path, inputs))
