"""Compares every tensor of a .tflite, as Lowerdeck computes it, with a real runtime's."""

import copy
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

import cli
from runtimes import Named, run_micro
from tflite_builder import save_model
from tflite_file import Tensor, read_tflite

FLOAT_TOLERANCE = 1e-6  # Times the tensor's largest magnitude, where that is above 1.


def trying_values(tensor: Tensor, random: np.random.Generator, ordinary: int = 8) -> np.ndarray:
    """Samples of any values, of the two extremes mixed, and of each extreme alone."""
    shape = (ordinary, *tensor.shape)
    if tensor.type == "float32":
        low, high = 0, 2.7
        anything = random.normal(0.3, 1, shape)
    else:
        low, high = np.iinfo(tensor.type).min, np.iinfo(tensor.type).max
        anything = random.integers(low, high, shape, endpoint=True)
    mixed = random.choice([low, high], (1, *tensor.shape))
    flat = [np.full((1, *tensor.shape), value) for value in (low, high)]
    return np.concatenate([anything, mixed, *flat]).astype(tensor.type)


def trying_inputs(path: Path, random: np.random.Generator, ordinary: int = 8) -> Named:
    return {t.name: trying_values(t, random, ordinary) for t in read_tflite(path).inputs}


def assert_same_tensors(ours: Named, judged: Named, steps: int = 0) -> None:
    """Integers come first, so a failure at a float says that they all agree."""
    for name, expected in sorted(judged.items(), key=lambda item: item[1].dtype.kind == "f"):
        actual = ours[name]
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), name
        is_float = expected.dtype.kind == "f"
        limit = FLOAT_TOLERANCE * max(1, np.abs(expected).max()) if is_float else steps
        if not np.array_equal(actual, expected):
            np.testing.assert_allclose(actual, expected.astype(float), 0, limit, err_msg=name)


def _cut_after_floats(path: Path, cut: Path) -> dict[str, str]:
    """Makes whatever reads the result of a float operator read a new input instead.

    Gives the name of the result for the name of each new input.
    """
    file = read_tflite(path)
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    read = {tensor.index for operator in file.operators for tensor in operator.inputs}
    stand_ins, sources = {}, {}
    for operator in file.operators:
        for result in operator.outputs:
            if result.type == "float32" and result.index in read and operator.name != "DEQUANTIZE":
                stand_ins[result.index] = len(graph.tensors)
                graph.tensors.append(copy.copy(graph.tensors[result.index]))
                graph.tensors[-1].name = f"judged{result.index}"
                sources[graph.tensors[-1].name] = result.name
    for operator in graph.operators:
        operator.inputs = [stand_ins.get(index, index) for index in operator.inputs]
    graph.inputs = [*graph.inputs, *stand_ins.values()]
    model.signatureDefs = None
    save_model(model, cut)
    return sources


def assert_every_tensor_agrees(path: Path, inputs: Named, judge: Callable = run_micro) -> None:
    """Integers are equal. Floats nearly are, and the judge's feed the operators after them."""
    judged = judge(path, inputs, all_tensors=True)
    with tempfile.TemporaryDirectory() as folder:
        cut = Path(folder, "cut.tflite")
        fed = {name: judged[source] for name, source in _cut_after_floats(path, cut).items()}
        plain, fast = (
            cli.run_model(cut if fed else path, inputs | fed, "--kernels", name, "--all-tensors")
            for name in ("reference", "fast")
        )
    for name, values in plain.items():
        np.testing.assert_array_equal(fast[name], values, err_msg=name, strict=True)
    assert_same_tensors(plain, judged)
