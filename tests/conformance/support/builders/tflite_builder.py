"""Writes .tflite files with LiteRT's own schema, to try one operator at a time."""

from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


def save_model(model: schema.ModelT, path: Path) -> Path:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())
    return path


def _stored_bytes(values: np.ndarray, element: str) -> np.ndarray:
    if element != "int4":
        return np.frombuffer(values.astype(element).tobytes(), np.uint8)
    nibbles = np.append(values, [0] * (values.size % 2)).astype(np.int8).view(np.uint8) & 15
    return nibbles[::2] | nibbles[1::2] << 4


class TfliteBuilder:
    """Tensors are known by their index. The result of every operator is an output of the file."""

    def __init__(self):
        self._graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self._model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self._graph], buffers=[schema.BufferT()]
        )

    def tensor(self, element: str, shape, scale=None, zero_point=0, axis=0, variable=False) -> int:
        index = len(self._graph.tensors)
        tensor = schema.TensorT(
            name=f"t{index}",
            shape=[int(size) for size in shape],
            type=getattr(schema.TensorType, element.upper()),
            isVariable=variable,
        )
        if scale is not None:
            scales = np.atleast_1d(scale).astype(np.float32)
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales,
                zeroPoint=np.broadcast_to(zero_point, scales.shape).astype(np.int64),
                quantizedDimension=axis,
            )
        self._graph.tensors.append(tensor)
        return index

    def input(self, *description) -> int:
        self._graph.inputs.append(self.tensor(*description))
        return self._graph.inputs[-1]

    def constant(self, element: str, values, *quantization) -> int:
        index = self.tensor(element, np.shape(values), *quantization)
        self._graph.tensors[index].buffer = len(self._model.buffers)
        self._model.buffers.append(schema.BufferT(data=_stored_bytes(np.array(values), element)))
        return index

    def add(self, name: str, inputs, outputs, options=None, intermediates=None) -> None:
        """The options are an object of the schema, or the bytes of a custom operator."""
        operator = schema.OperatorT(
            opcodeIndex=len(self._model.operatorCodes),
            inputs=inputs,
            outputs=outputs,
            intermediates=intermediates,
        )
        code = schema.OperatorCodeT()
        if isinstance(options, bytes):
            code.builtinCode, code.customCode = schema.BuiltinOperator.CUSTOM, name
            operator.customOptions = np.frombuffer(options, np.uint8)
        else:
            code.builtinCode = getattr(schema.BuiltinOperator, name)
            if options:
                table = type(options).__name__.removesuffix("T")
                operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
                operator.builtinOptions = options
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        self._model.operatorCodes.append(code)
        self._graph.operators.append(operator)
        self._graph.outputs.extend(outputs)

    def save(self, path: Path) -> Path:
        return save_model(self._model, path)
