"""Long residual and transformer-shaped models with tiny tensors, for the graph view."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class _Chain:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.scope = ""
        self.random = np.random.default_rng(0)

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape: int) -> str:
        return self.constant(self.random.uniform(0.05, 0.2, shape).astype(np.float32))

    def add(self, op: str, *inputs: str, **attributes) -> str:
        name = f"{self.scope}/{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name


def _residual_block(chain: _Chain, x: str) -> str:
    def convolve(data: str) -> str:
        data = chain.add("Conv", data, chain.weights(4, 4, 3, 3), pads=[1, 1, 1, 1])
        return chain.add("BatchNormalization", data, *(chain.weights(4) for _ in range(4)))

    return chain.add("Relu", chain.add("Add", convolve(chain.add("Relu", convolve(x))), x))


def _transformer_block(chain: _Chain, x: str) -> str:
    def dense(data: str) -> str:
        return chain.add("Add", chain.add("MatMul", data, chain.weights(8, 8)), chain.weights(8))

    def normalize(data: str) -> str:
        return chain.add("LayerNormalization", data, chain.weights(8), chain.weights(8))

    def heads(data: str, perm: list[int]) -> str:
        split = chain.add("Reshape", dense(data), chain.constant(np.array([1, 6, 2, 4])))
        return chain.add("Transpose", split, perm=perm)

    normal = normalize(x)
    scores = chain.add("MatMul", heads(normal, [0, 2, 1, 3]), heads(normal, [0, 2, 3, 1]))
    scores = chain.add("Add", chain.add("Mul", scores, chain.weights()), "mask")
    mixed = chain.add("MatMul", chain.add("Softmax", scores), heads(normal, [0, 2, 1, 3]))
    mixed = chain.add("Transpose", mixed, perm=[0, 2, 1, 3])
    mixed = chain.add("Reshape", mixed, chain.constant(np.array([1, 6, 8])))
    x = chain.add("Add", x, dense(mixed))
    return chain.add("Add", x, dense(chain.add("Relu", dense(normalize(x)))))


KINDS = {
    "residual": (_residual_block, {"x": [1, 4, 8, 8]}),
    "transformer": (_transformer_block, {"x": [1, 6, 8], "mask": [1, 1, 6, 6]}),
}


def write_model(kind: str, node_count: int, path: Path) -> None:
    """Whole blocks, until there are at least that many nodes."""
    block, inputs = KINDS[kind]
    chain = _Chain()
    x = "x"
    while len(chain.nodes) < node_count:
        chain.scope = f"/block{len(chain.nodes)}"
        x = block(chain, x)
    graph = helper.make_graph(
        chain.nodes,
        kind,
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in inputs.items()],
        [helper.make_tensor_value_info(x, TensorProto.FLOAT, inputs["x"])],
        chain.constants,
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
