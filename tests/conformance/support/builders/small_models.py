"""Builds small models with seeded weights."""

from pathlib import Path

import numpy as np
import onnx


def seeded(seed: int, *shape: int) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def save_model(path: Path, nodes: list, inputs: dict, constants: dict, outputs: list[str]) -> Path:
    """Both dictionaries hold arrays by name. Inputs are stacked, as the runtimes take them."""
    declare = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        nodes,
        "small",
        [declare(name, onnx.TensorProto.FLOAT, array.shape[1:]) for name, array in inputs.items()],
        [declare(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path
