"""Reads the main graph of a .tflite with LiteRT's own schema."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema


def _names_by_value(enum: type) -> dict[int, str]:
    return {value: name for name, value in vars(enum).items() if not name.startswith("_")}


OPERATOR_NAMES = _names_by_value(schema.BuiltinOperator)
TYPE_NAMES = _names_by_value(schema.TensorType)


@dataclass(frozen=True, eq=False)
class Tensor:
    index: int
    name: str
    shape: tuple[int, ...]
    type: str  # As NumPy spells it.
    scales: np.ndarray  # Empty unless quantized.
    zero_points: np.ndarray
    axis: int
    data: bytes  # Empty unless constant.

    def values(self) -> np.ndarray:
        return np.frombuffer(self.data, self.type).reshape(self.shape)

    def from_real(self, real: np.ndarray) -> np.ndarray:
        """Brings real numbers into this tensor's type."""
        if not self.scales.size:
            return real.astype(self.type)
        limits = np.iinfo(self.type)
        steps = np.round(real / self.scales.item()) + self.zero_points.item()
        return np.clip(steps, limits.min, limits.max).astype(self.type)

    def to_real(self, stored: np.ndarray) -> np.ndarray:
        if not self.scales.size:
            return stored
        return (stored.astype(np.float64) - self.zero_points.item()) * self.scales.item()


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    inputs: list[Tensor]  # Without omitted optional inputs.
    outputs: list[Tensor]
    options: object  # As LiteRT's schema has them.


@dataclass(frozen=True, eq=False)
class TfliteFile:
    tensors: list[Tensor]
    operators: list[Operator]
    inputs: list[Tensor]
    outputs: list[Tensor]

    def named(self, *names: str) -> list[Operator]:
        return [operator for operator in self.operators if operator.name in names]


def _listed(vector) -> list:
    return [] if vector is None else list(vector)


def _read_tensor(model: schema.ModelT, index: int, tensor: schema.TensorT) -> Tensor:
    quantization = tensor.quantization or schema.QuantizationParametersT()
    data = model.buffers[tensor.buffer].data
    return Tensor(
        index=index,
        name=(tensor.name or b"").decode(),
        shape=tuple(int(size) for size in _listed(tensor.shape)),
        type=TYPE_NAMES[tensor.type].lower(),
        scales=np.array(_listed(quantization.scale), np.float32),
        zero_points=np.array(_listed(quantization.zeroPoint), np.int64),
        axis=quantization.quantizedDimension,
        data=b"" if data is None else data.tobytes(),
    )


def read_tflite(path: Path) -> TfliteFile:
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    tensors = [_read_tensor(model, index, tensor) for index, tensor in enumerate(graph.tensors)]

    def pick(indices) -> list[Tensor]:
        return [tensors[index] for index in _listed(indices) if index >= 0]

    def read_operator(operator: schema.OperatorT) -> Operator:
        code = model.operatorCodes[operator.opcodeIndex]
        name = OPERATOR_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
        return Operator(
            name, pick(operator.inputs), pick(operator.outputs), operator.builtinOptions
        )

    operators = [read_operator(operator) for operator in _listed(graph.operators)]
    return TfliteFile(tensors, operators, pick(graph.inputs), pick(graph.outputs))
