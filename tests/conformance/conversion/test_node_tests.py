"""The node tests of the onnx package: each converts and matches, or is refused with a reason.

Those of the usual float32 operators always run. The others take some minutes, and run with
LOWERDECK_ALL_NODE_TESTS=1.
"""

import os
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases

from runtimes import Named
from single_sample import RUNTIMES, convert, run_once

NEWEST_OPSET = 25
NODE_TEST_RTOL = 1e-3  # The tests' own: some of their expected values have four digits.

# What convolutional networks and small transformers are made of.
USUAL_OPERATORS = set(
    """
    Conv ConvTranspose Gemm MatMul LSTM GRU Cast CastLike
    BatchNormalization GroupNormalization InstanceNormalization LayerNormalization LpNormalization
    MeanVarianceNormalization RMSNormalization
    AveragePool MaxPool GlobalAveragePool GlobalMaxPool Resize Upsample
    ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum ReduceSumSquare ArgMax ArgMin TopK
    Abs Add Ceil Cos Div Erf Exp Floor Log Max Mean Min Mod Mul Neg Pow Reciprocal Round Sign Sin
    Sqrt Sub Sum Equal Greater GreaterOrEqual Less LessOrEqual Where
    Celu Clip Elu Gelu HardSigmoid HardSwish LeakyRelu LogSoftmax Mish PRelu Relu Selu Sigmoid
    Softmax Softplus Softsign Swish Tanh ThresholdedRelu
    Concat DepthToSpace Expand Flatten Gather Pad Reshape Slice SpaceToDepth Split Squeeze Tile
    Transpose Unsqueeze
    """.split()  # noqa: SIM905
)


@dataclass
class NodeTest:
    name: str
    model: onnx.ModelProto
    inputs: Named
    expected: Named

    def is_usual_float32(self) -> bool:
        arrays = [*self.inputs.values(), *self.expected.values()]
        plain = (np.float32, np.int32, np.int64, np.bool_)
        return (
            len(self.model.graph.node) == 1
            and self.model.graph.node[0].op_type in USUAL_OPERATORS
            and self.model.opset_import[0].version <= NEWEST_OPSET
            and all(isinstance(array, np.ndarray) and array.dtype in plain for array in arrays)
            and arrays[0].dtype == np.float32
        )

    def with_constant_parameters(self) -> "NodeTest":
        """Every tensor input but the first becomes an initializer."""
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        inputs = dict(self.inputs)
        for port in list(model.graph.input)[1:]:
            if isinstance(inputs[port.name], np.ndarray):
                constant = onnx.numpy_helper.from_array(inputs.pop(port.name), port.name)
                model.graph.initializer.append(constant)
                model.graph.input.remove(port)
        return NodeTest(self.name, model, inputs, self.expected)


def by_name(ports, values) -> Named:
    def plain(value):
        if isinstance(value, onnx.TensorProto):
            return onnx.numpy_helper.to_array(value)
        return np.asarray(value) if isinstance(value, np.generic) else value

    return {port.name: plain(value) for port, value in zip(ports, values, strict=True)}


def load_node_tests() -> list[NodeTest]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Some cases overflow on purpose.
        cases = collect_testcases(None)
    # The expected values of these are NumPy's own random numbers.
    cases = [case for case in cases if not re.match("test_(bernoulli|training_dropout)", case.name)]
    return [
        NodeTest(
            case.name,
            case.model,
            by_name(case.model.graph.input, case.data_sets[0][0]),
            by_name(case.model.graph.output, case.data_sets[0][1]),
        )
        for case in cases
    ]


def in_file_type(values: np.ndarray) -> np.ndarray:
    """A converted model computes floats of any width in float32."""
    is_float = values.dtype.name in ("float16", "bfloat16", "float64")
    return values.astype(np.float32) if is_float else values


def check_output(actual: np.ndarray, given: np.ndarray) -> None:
    expected = given if actual.dtype == given.dtype == np.float64 else in_file_type(given)
    if not np.issubdtype(expected.dtype, np.floating):
        np.testing.assert_array_equal(actual, expected, strict=True)
        return
    # TFLite's arithmetic clamps infinity to the largest float32.
    limit = np.finfo(np.float32).max
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(
        np.clip(actual, -limit, limit),
        np.clip(expected, -limit, limit),
        rtol=NODE_TEST_RTOL,
        atol=(1e-2 if given.dtype.itemsize == 2 else 1e-5) * largest,
        strict=True,
    )


def check_outputs(test: NodeTest, file: Path, target: str) -> None:
    inputs = {name: in_file_type(values) for name, values in test.inputs.items()}
    for runtime in RUNTIMES[target]:
        actual = run_once(runtime, file, inputs)
        assert actual.keys() == test.expected.keys()
        for name, expected in test.expected.items():
            is_narrowed = target == "micro" and actual[name].dtype == np.int32
            check_output(
                actual[name].astype(expected.dtype) if is_narrowed else actual[name], expected
            )


@dataclass
class Verdicts:
    matched: list[NodeTest]
    refused: dict[str, str]  # The message, by the test's name.
    faults: dict[str, str]


def judge(tests: list[NodeTest], folder: Path, target: str) -> Verdicts:
    def attempt(test: NodeTest):
        source = folder / f"{test.name}.onnx"
        call = convert(test.model, source, target)
        is_unknown = "There is no rule" in call.stderr
        if call.returncode == 1 and len(test.inputs) > 1 and not is_unknown:
            test = test.with_constant_parameters()
            call = convert(test.model, source, target)
        return test, call, source.with_suffix(".tflite")

    verdicts = Verdicts([], {}, {})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for test, call, file in pool.map(attempt, tests):
            if call.returncode == 1 and call.stderr.strip() and "Internal" not in call.stderr:
                verdicts.refused[test.name] = call.stderr
            elif call.returncode != 0:
                verdicts.faults[test.name] = f"status {call.returncode}: {call.stderr}"
            else:
                try:
                    check_outputs(test, file, target)
                    verdicts.matched.append(test)
                except (AssertionError, RuntimeError, ValueError) as error:
                    verdicts.faults[test.name] = str(error)
    return verdicts


@pytest.fixture(scope="module")
def node_tests() -> list[NodeTest]:
    return load_node_tests()


@pytest.fixture(scope="module")
def usual(node_tests) -> list[NodeTest]:
    return [test for test in node_tests if test.is_usual_float32()]


# The fewest that must convert and match. docs/operators.md repeats these.
USUAL_MATCHES = {"litert": 479, "micro": 456}
ALL_MATCHES = 1606


@pytest.mark.parametrize("target", RUNTIMES)
def test_the_usual_convert_and_none_is_wrong(usual, target, tmp_path):
    verdicts = judge(usual, tmp_path, target)

    assert verdicts.faults == {}
    assert len(verdicts.matched) >= USUAL_MATCHES[target], verdicts.refused


@pytest.mark.skipif(
    os.environ.get("LOWERDECK_ALL_NODE_TESTS") != "1", reason="needs LOWERDECK_ALL_NODE_TESTS=1"
)
def test_none_of_all_is_wrong_and_none_crashes(node_tests, tmp_path):
    verdicts = judge(node_tests, tmp_path, "litert")

    assert verdicts.faults == {}
    assert len(verdicts.matched) >= ALL_MATCHES, verdicts.refused
