"""Copies of ONNX models with known changes."""

from pathlib import Path

import onnx
from onnx import numpy_helper


def replace_every_name(model: onnx.ModelProto) -> None:
    """Of nodes, tensors, inputs and outputs. The new names say nothing of the order."""
    graph, names = model.graph, {"": ""}

    def renamed(name: str) -> str:
        return names.setdefault(name, f"t{len(names) * 7919 % 100003}")

    for number, node in enumerate(graph.node):
        node.name = f"n{(number + 1) * 7919 % 100003}"
        node.input[:] = map(renamed, node.input)
        node.output[:] = map(renamed, node.output)
    for named in (*graph.initializer, *graph.input, *graph.output, *graph.value_info):
        named.name = renamed(named.name)


def add_to_weight(model: onnx.ModelProto, node: onnx.NodeProto, index: tuple, step: float) -> None:
    tensor = next(t for t in model.graph.initializer if t.name == node.input[1])
    weights = numpy_helper.to_array(tensor).copy()
    weights[index] += step
    tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name))


def saved(model: onnx.ModelProto, path: Path) -> Path:
    onnx.save(model, path)
    return path
