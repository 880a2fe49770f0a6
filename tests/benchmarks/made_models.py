"""Models with seeded weights, for sizes that the corpus does not have."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

HEAVY_INPUT = (1, 1024, 2, 2)
LONG_INPUT = (1, 4, 4, 4)
DEEP_INPUT = (1, 32, 16, 16)


class _Maker:
    def __init__(self) -> None:
        self.made = onnx.ModelProto(ir_version=8, opset_import=[helper.make_opsetid("", 17)])
        self.graph = self.made.graph
        self.graph.name = "made"
        self.random = np.random.default_rng(0)

    def constant(self, array: np.ndarray) -> str:
        name = f"w{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(array.astype(np.float32), name))
        return name

    def weights(self, *shape: int, gain: float = 1.0) -> str:
        """Scaled so that activations keep their size from layer to layer."""
        bound = gain * (6 / float(np.prod(shape[1:]))) ** 0.5
        return self.constant((self.random.random(shape, np.float32) - 0.5) * (2 * bound))

    def node(self, operator: str, *inputs: str, **attributes) -> str:
        name = f"{operator}_{len(self.graph.node)}"
        self.graph.node.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def conv(self, x: str, inputs: int, outputs: int, size: int, stride=1, gain=1.0) -> str:
        weights = self.weights(outputs, inputs, size, size, gain=gain)
        bias = self.weights(outputs, gain=0.02)
        window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        return self.node("Conv", x, weights, bias, **window)

    def model(self, input_shape, output: str, shape) -> onnx.ModelProto:
        float32 = onnx.TensorProto.FLOAT
        self.graph.input.append(helper.make_tensor_value_info("x", float32, input_shape))
        self.graph.output.append(helper.make_tensor_value_info(output, float32, shape))
        return self.made


def resnet50() -> onnx.ModelProto:
    """As PyTorch exports it, with the batch normalizations folded."""
    make = _Maker()
    x = make.node("Relu", make.conv("x", 3, 64, 7, 2))
    x = make.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    channels = 64
    for width, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for block in range(blocks):
            stride = 2 if block == 0 and width > 64 else 1
            y = make.node("Relu", make.conv(x, channels, width, 1))
            y = make.node("Relu", make.conv(y, width, width, 3, stride))
            y = make.conv(y, width, 4 * width, 1, gain=0.3)
            if block == 0:
                x = make.conv(x, channels, 4 * width, 1, stride)
            x, channels = make.node("Relu", make.node("Add", y, x)), 4 * width
    x = make.node("Flatten", make.node("GlobalAveragePool", x))
    x = make.node("Gemm", x, make.weights(1000, channels), make.weights(1000), transB=1)
    return make.model([1, 3, 224, 224], x, [1, 1000])


def heavy_model(megabytes: int) -> onnx.ModelProto:
    """Convolutions and then dense layers, with about half of the weights each."""
    make = _Maker()
    x = "x"
    for _ in range(megabytes // 2 // 36):
        x = make.node("Relu", make.conv(x, 1024, 1024, 3))
    x = make.node("Flatten", x)
    for _ in range(round((megabytes - megabytes // 2 // 36 * 36) / 64)):
        x = make.node("Relu", make.node("MatMul", x, make.weights(4096, 4096)))
    return make.model(HEAVY_INPUT, x, [1, 4096])


def long_model(node_count: int) -> onnx.ModelProto:
    """Blocks of ten nodes that give every pass work. All read one tensor, and two constants."""
    make = _Maker()
    low, high = make.constant(np.array(0)), make.constant(np.array(6))
    x = "x"
    for _ in range(node_count // 10):
        y = make.conv(make.node("Identity", x), 4, 4, 3)
        statistics = [make.constant(make.random.uniform(0.5, 1.5, 4)) for _ in range(4)]
        y = make.node("Clip", make.node("BatchNormalization", y, *statistics), low, high)
        y = make.node("Cast", make.conv(y, 4, 4, 1), to=onnx.TensorProto.FLOAT)
        y = make.node("Mul", y, make.node("Sigmoid", y))
        x = make.node("Tanh", make.node("Add", y, "x"))
    return make.model(LONG_INPUT, x, LONG_INPUT)


def wide_model(count: int) -> onnx.ModelProto:
    """So many convolutions read the input, and each gives an output."""
    make = _Maker()
    outputs = [make.conv("x", 4, 4, 1) for _ in range(count)]
    for name in outputs[:-1]:
        make.graph.output.append(
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, LONG_INPUT)
        )
    return make.model(LONG_INPUT, outputs[-1], LONG_INPUT)


def deep_model(layers: int) -> onnx.ModelProto:
    """Equal convolutions, so that its weights and its work both follow their number."""
    make = _Maker()
    x = "x"
    for _ in range(layers):
        x = make.node("Relu", make.conv(x, DEEP_INPUT[1], DEEP_INPUT[1], 3))
    return make.model(DEEP_INPUT, x, DEEP_INPUT)
