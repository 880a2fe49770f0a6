"""Writes whole .tflite files in which any field of LiteRT's own schema can be set."""

from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tflite_builder import save_model


def table(kind: str, **fields):
    made = getattr(schema, f"{kind}T")()
    for name, value in fields.items():
        assert hasattr(made, name), name
        setattr(made, name, value)
    return made


def load(path: Path) -> schema.ModelT:
    return schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)


class Handmade:
    def __init__(self):
        self.graph = table("SubGraph", tensors=[], operators=[])
        self.model = table(
            "Model", version=3, subgraphs=[self.graph], buffers=[table("Buffer")], operatorCodes=[]
        )

    def buffer(self, data: bytes) -> int:
        self.model.buffers.append(table("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.model.buffers) - 1

    def tensor(self, name: str, shape, dtype="float32", **fields) -> int:
        kind = getattr(schema.TensorType, str(dtype).upper())
        self.graph.tensors.append(table("Tensor", name=name, shape=shape, type=kind, **fields))
        return len(self.graph.tensors) - 1

    def constant(self, values: np.ndarray, shape=None, **fields) -> int:
        name, buffer = f"constant{len(self.graph.tensors)}", self.buffer(values.tobytes())
        return self.tensor(name, shape or values.shape, values.dtype, buffer=buffer, **fields)

    def operator(self, name: str, inputs, outputs, options=None, version=1, **fields) -> None:
        """A name that is not a builtin's makes a custom operator."""
        number = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code = table("OperatorCode", builtinCode=number, version=version)
        code.deprecatedBuiltinCode = min(number, 127)
        code.customCode = name if number == schema.BuiltinOperator.CUSTOM else None
        record = table("Operator", inputs=inputs, outputs=outputs, builtinOptions=options, **fields)
        record.opcodeIndex = len(self.model.operatorCodes)
        if options:
            record.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self.model.operatorCodes.append(code)
        self.graph.operators.append(record)

    def save(self, path: Path, inputs: list[int], outputs: list[int]) -> Path:
        self.graph.inputs, self.graph.outputs = inputs, outputs
        return save_model(self.model, path)
