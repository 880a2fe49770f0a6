"""Each function adds one operator with random sizes, options and scales to a file."""

from dataclasses import dataclass

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from tflite_builder import TfliteBuilder

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID


def limits_of(element: str) -> tuple[int, int]:
    return (-8, 7) if element == "int4" else (np.iinfo(element).min, np.iinfo(element).max)


@dataclass(frozen=True)
class Types:
    data: str
    weights: str = "int8"
    bias: str | None = "int32"
    output: str | None = None  # If it is not the data's.
    per_channel: bool = True
    zero_points: bool = False  # Of signed weights.


class Draw(TfliteBuilder):
    """With `plain`, the same seed gives the same layers with symmetric int8 weights and builtin
    operators, so that a standard runtime can judge what it does not have."""

    def __init__(self, seed: int, types: Types, plain: bool = False):
        super().__init__()
        self.random = np.random.default_rng(seed)
        self.types = types
        self.plain = plain
        self.is_wide = False  # The next operator has more than 256 channels.

    def between(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def pick(self, *choices):
        return choices[self.between(0, len(choices) - 1)]

    def factor(self, spread: float, size=None):
        return spread ** self.random.uniform(-1, 1, size)

    def channels(self) -> int:
        return self.between(257, 301) if self.is_wide else self.between(1, 9)

    def image(self) -> list[int]:
        return [self.between(1, 2), self.between(5, 9), self.between(5, 11), self.channels()]

    def activation(self) -> int:
        return self.pick(0, 0, 1, 2, 3)

    def coding(self, reach: float, element: str | None = None) -> tuple:
        """A scale and a zero point for numbers up to about `reach`."""
        element = element or self.types.data
        if element == "float32":
            return None, 0
        low, high = limits_of(element)
        zero_point = self.pick(low, high, *(self.between(low, high) for _ in range(4)))
        return 2 * reach / (high - low), zero_point if high < 256 else 0

    def data(self, shape, coding) -> int:
        return self.input(self.types.data, shape, *coding)

    def result(self, shape, coding) -> int:
        return self.tensor(self.types.output or self.types.data, shape, *coding)

    def ints(self, values) -> int:
        return self.constant("int32", values)

    def layer(self, data_shape, filter_shape, axis: int, output_shape) -> tuple[list[int], int]:
        """Gives the data, the weights and any bias, and the output."""
        types, channels = self.types, filter_shape[axis]
        reach = self.factor(8)
        coding = self.coding(reach)
        low, high = limits_of(types.weights)
        count = channels if types.per_channel else 1
        scales = self.factor(3, count) / high / np.sqrt(np.prod(filter_shape) / channels)
        codes = self.random.integers(max(low, -127), high + 1, filter_shape)
        zero_points = np.array([self.between(low, high) if types.weights == "uint8" else 0])
        if types.zero_points:
            zero_points = self.random.integers(low // 2, high // 2 + 1, count)
            codes = codes // 2 if types.weights == "int8" else codes
        if self.plain:
            centered = np.moveaxis(np.moveaxis(codes, axis, -1) - zero_points, -1, axis)
            weights = self.constant("int8", centered, scales, 0, axis)
        else:
            weights = self.constant(types.weights, codes, scales, zero_points, axis)
        inputs = [self.data(data_shape, coding), weights]
        bias = self.random.normal(0, reach / 4, channels)
        if types.bias == "float32":
            inputs.append(self.constant("float32", bias))
        elif types.bias:
            steps = np.float32(coding[0]) * scales.astype(np.float32)
            inputs.append(self.constant(types.bias, np.round(bias / steps), steps))
        return inputs, self.result(output_shape, self.coding(reach * self.factor(3)))

    def bias_type(self) -> int:
        is_narrow = (self.types.data, self.types.bias) == ("int16", "int32")
        return schema.TensorType.INT32 if is_narrow else 0


def _window(draw: Draw, image: list[int], most_dilation: int) -> tuple[dict, list, list]:
    """Gives the options, the kernel's size and the output's."""
    padding = draw.pick(SAME, VALID)
    options, kernel, sizes = {"padding": padding}, [], []
    for letter, size in zip("HW", image[1:3], strict=True):
        taps, stride, dilation = (draw.between(1, most) for most in (3, 3, most_dilation))
        options[f"stride{letter}"] = stride
        if most_dilation > 1:
            options[f"dilation{letter}Factor"] = dilation
        kernel.append(taps)
        sizes.append(-(-(size if padding == SAME else size - (taps - 1) * dilation) // stride))
    return options | {"fusedActivationFunction": draw.activation()}, kernel, sizes


def conv(draw: Draw, name: str) -> None:
    image = draw.image()
    # LiteRT refuses groups in a dynamic-range layer with one scale.
    lacks_groups = draw.types.data == "float32" and not draw.types.per_channel
    groups = 1 if draw.is_wide or lacks_groups else draw.pick(1, 1, 2, 3)
    filters = [draw.channels() * groups, 0, 0, image[3]]
    image[3] *= groups
    options, filters[1:3], sizes = _window(draw, image, 2)
    inputs, output = draw.layer(image, filters, 0, [image[0], *sizes, filters[0]])
    options = schema.Conv2DOptionsT(quantizedBiasType=draw.bias_type(), **options)
    draw.add(name, inputs, [output], options)


def depthwise(draw: Draw, name: str) -> None:
    image, multiplier = draw.image(), draw.between(1, 3)
    channels = image[3] * multiplier
    options, kernel, sizes = _window(draw, image, 2)
    inputs, output = draw.layer(image, [1, *kernel, channels], 3, [image[0], *sizes, channels])
    options = schema.DepthwiseConv2DOptionsT(depthMultiplier=multiplier, **options)
    draw.add(name, inputs, [output], options)


def transposed(draw: Draw, name: str) -> None:
    shape, depth = draw.image(), draw.between(1, 9)
    options, kernel, sizes = _window(draw, shape, 1)
    (data, weights, *bias), output = draw.layer(
        [shape[0], *sizes, depth], [shape[3], *kernel, depth], 0, shape
    )
    options = schema.TransposeConvOptionsT(quantizedBiasType=draw.bias_type(), **options)
    draw.add(name, [draw.ints(shape), weights, data, *bias], [output], options)


def dense(draw: Draw, name: str) -> None:
    rows, depth, channels = draw.between(1, 9), draw.channels() + 1, draw.channels() + 1
    inputs, output = draw.layer([1, rows, depth], [channels, depth], 0, [1, rows, channels])
    activation, asymmetric = draw.activation(), draw.pick(False, draw.types.data == "float32")
    if name != "FULLY_CONNECTED" and not draw.plain:
        options = {"fused_activation_function": activation, "keep_num_dims": True}
        draw.add(name, inputs, [output], bytes(flexbuffers.Dumps(options)))
        return
    options = schema.FullyConnectedOptionsT(
        fusedActivationFunction=activation,
        keepNumDims=True,
        asymmetricQuantizeInputs=asymmetric,
        quantizedBiasType=draw.bias_type(),
    )
    draw.add("FULLY_CONNECTED", inputs, [output], options)


def batch_matmul(draw: Draw, name: str) -> None:
    rows, depth, columns = draw.between(1, 7), draw.channels(), draw.between(1, 7)
    swap = draw.pick(False, True)
    left = draw.data([2, rows, depth], draw.coding(1))
    right = draw.data([1, columns, depth] if swap else [1, depth, columns], draw.coding(1))
    output = draw.result([2, rows, columns], draw.coding(np.sqrt(depth) * draw.factor(2)))
    draw.add(name, [left, right], [output], schema.BatchMatMulOptionsT(adjY=swap))


def lstm(draw: Draw, name: str) -> None:
    batch, steps, depth, cells = draw.between(1, 2), draw.between(1, 9), 5, draw.channels()
    time_major = draw.pick(False, True)
    leading = [steps, batch] if time_major else [batch, steps]
    given, hidden = draw.coding(draw.factor(3)), draw.coding(1)

    def weights(width: int) -> int:
        codes = draw.random.integers(-127, 128, (cells, width))
        return draw.constant("int8", codes, draw.factor(3) / 50 / np.sqrt(width))

    def bias() -> int:
        return draw.constant(draw.types.bias, draw.random.integers(-9000, 9000, cells), 1e-4)

    inputs = [draw.data([*leading, depth], given)]
    inputs += [weights(width) for width in [depth] * 4 + [cells] * 4]
    inputs += [-1] * 3 + [bias() for _ in range(4)] + [-1] * 2
    inputs.append(draw.tensor(draw.types.data, [batch, cells], *hidden, variable=True))
    inputs.append(draw.tensor("int16", [batch, cells], 0.5 ** draw.between(9, 15), variable=True))
    options = schema.UnidirectionalSequenceLSTMOptionsT(
        fusedActivationFunction=schema.ActivationFunctionType.TANH,
        cellClip=draw.pick(0, 0.7, 10),
        timeMajor=time_major,
    )
    draw.add(name, inputs + [-1] * 4, [draw.result([*leading, cells], hidden)], options)


def binary(draw: Draw, name: str) -> None:
    shape = draw.image()
    other = draw.pick(shape, shape[3:], [shape[0], 1, shape[2], 1])
    first, second = draw.factor(4), draw.factor(4)
    reach = {"MUL": first * second, "SQUARED_DIFFERENCE": (first + second) ** 2}.get(name)
    codings = [draw.coding(r) for r in (first, second, (reach or first + second) * draw.factor(2))]
    if name in ("MAXIMUM", "MINIMUM"):
        codings = codings[:1] * 3
    options = {
        "ADD": schema.AddOptionsT(draw.activation(), potScaleInt16=False),
        "SUB": schema.SubOptionsT(draw.activation(), potScaleInt16=False),
        "MUL": schema.MulOptionsT(draw.activation()),
    }.get(name)
    inputs = [draw.data(shape, codings[0]), draw.data(other, codings[1])]
    draw.add(name, inputs, [draw.result(shape, codings[2])], options)


def prelu(draw: Draw, name: str) -> None:
    shape, element = draw.image(), draw.types.weights
    codes = draw.random.integers(*limits_of(element), shape[3:], endpoint=True)
    slopes = draw.constant(element, codes, *draw.coding(draw.factor(2) / 2, element))
    data = draw.data(shape, draw.coding(draw.factor(2)))
    draw.add(name, [data, slopes], [draw.result(shape, draw.coding(draw.factor(2)))])


def unary(draw: Draw, name: str) -> None:
    shape, reach = draw.image(), 4 * draw.factor(8)
    given = draw.coding(reach)
    taken = draw.coding(reach * draw.factor(3), draw.types.output)
    options = schema.LeakyReluOptionsT(draw.factor(4) / 4) if name == "LEAKY_RELU" else None
    draw.add(name, [draw.data(shape, given)], [draw.result(shape, taken)], options)


def steep(draw: Draw, name: str) -> None:
    """RSQRT refuses a negative number, so only its int8 input can take every code."""
    shape = draw.image()
    scale, zero_point = draw.coding(2 * draw.factor(2))
    given = (scale, -128 if name == "RSQRT" else zero_point)
    draw.add(name, [draw.data(shape, given)], [draw.result(shape, draw.coding(8))])


def curve(draw: Draw, name: str) -> None:
    """The output's coding is fixed, and scales that are powers of two take a path of their own."""
    shape, types = draw.image(), draw.types
    scale, zero_point = draw.coding(8 * draw.factor(8))
    scale = draw.pick(scale, scale, 2 ** np.round(np.log2(scale)))
    low, high = limits_of(types.output or types.data)
    fixed = (1 / 128, low + 128) if name == "TANH" else (1 / (high - low + 1), low)
    output = draw.result(shape, (2**-15, 0) if types.data == "int16" else fixed)
    options = schema.SoftmaxOptionsT(draw.pick(1, draw.factor(2))) if name == "SOFTMAX" else None
    draw.add(name, [draw.data(shape, (scale, zero_point))], [output], options)


def pool(draw: Draw, name: str) -> None:
    image, coding = draw.image(), draw.coding(4 * draw.factor(2))
    options, (height, width), sizes = _window(draw, image, 1)
    options = schema.Pool2DOptionsT(filterHeight=height, filterWidth=width, **options)
    output = draw.result([image[0], *sizes, image[3]], coding)
    draw.add(name, [draw.data(image, coding)], [output], options)


def reduction(draw: Draw, name: str) -> None:
    shape, axes, given = draw.image(), draw.pick([1, 2], [3], [1], [0, 2]), draw.coding(1)
    reach = {"MEAN": 1, "SUM": 8}.get(name)
    taken = draw.pick(given, *[draw.coding(reach * draw.factor(2))] * 3) if reach else given
    output = draw.result([1 if i in axes else size for i, size in enumerate(shape)], taken)
    draw.add(name, [draw.data(shape, given), draw.ints(axes)], [output], schema.ReducerOptionsT(1))


def resize(draw: Draw, name: str) -> None:
    image, coding, sizes = draw.image(), draw.coding(1), [draw.between(1, 17) for _ in "HW"]
    is_bilinear = name == "RESIZE_BILINEAR"
    options = schema.ResizeBilinearOptionsT if is_bilinear else schema.ResizeNearestNeighborOptionsT
    mode = draw.pick({}, {"alignCorners": True}, {"halfPixelCenters": True})
    output = draw.result([image[0], *sizes, image[3]], coding)
    draw.add(name, [draw.data(image, coding), draw.ints(sizes)], [output], options(**mode))


def arg_max(draw: Draw, name: str) -> None:
    shape, axis = draw.image(), draw.pick(1, 3, 3)
    inputs = [draw.data(shape, draw.coding(1)), draw.ints([axis])]
    output = draw.tensor("int32", np.delete(shape, axis))
    draw.add(name, inputs, [output], schema.ArgMaxOptionsT(schema.TensorType.INT32))


def mover(draw: Draw, name: str) -> None:
    """Between three parts and their whole."""
    part, axis, coding = draw.image(), draw.between(0, 3), draw.coding(1)
    whole = [size * 3 if i == axis else size for i, size in enumerate(part)]
    if name in ("PACK", "UNPACK"):
        whole = np.insert(part, axis, 3)
    options = {
        "CONCATENATION": schema.ConcatenationOptionsT(axis=axis),
        "PACK": schema.PackOptionsT(valuesCount=3, axis=axis),
        "UNPACK": schema.UnpackOptionsT(num=3, axis=axis),
        "SPLIT": schema.SplitOptionsT(numSplits=3),
    }[name]
    if name in ("UNPACK", "SPLIT"):
        inputs = [draw.ints([axis])] * (name == "SPLIT") + [draw.data(whole, coding)]
        draw.add(name, inputs, [draw.result(part, coding) for _ in range(3)], options)
        return
    rescales = (name, draw.types.data) == ("CONCATENATION", "uint8")
    codings = [coding, *(draw.coding(draw.factor(2)) if rescales else coding for _ in range(2))]
    draw.add(name, [draw.data(part, c) for c in codings], [draw.result(whole, coding)], options)


def pad(draw: Draw, name: str) -> None:
    shape, coding, amounts = draw.image(), draw.coding(1), draw.random.integers(0, 3, (4, 2))
    output = draw.result(shape + amounts.sum(axis=1), coding)
    draw.add(name, [draw.data(shape, coding), draw.ints(amounts)], [output], schema.PadOptionsT())


def reshaper(draw: Draw, name: str) -> None:
    """The operators that take sizes or axes as constants, on data [N, 1, W, C]."""
    (n, _, w, c), coding = draw.image(), draw.coding(1)
    constants, shapes, options = {
        "SLICE": ([[0, 0, 2, 0], [n, 1, w - 3, -1]], [[n, 1, w - 3, c]], None),
        "SPLIT_V": ([[1, w - 1], [2]], [[n, 1, 1, c], [n, 1, w - 1, c]], schema.SplitVOptionsT(2)),
        "SQUEEZE": ([], [[n, w, c]], schema.SqueezeOptionsT([1])),
        "EXPAND_DIMS": ([[3]], [[n, 1, w, 1, c]], None),
        "TRANSPOSE": ([[3, 0, 1, 2]], [[c, n, 1, w]], None),
        "TILE": ([[1, 3, 2, 1]], [[n, 3, 2 * w, c]], None),
    }[name]
    inputs = [draw.data([n, 1, w, c], coding), *map(draw.ints, constants)]
    draw.add(name, inputs, [draw.result(shape, coding) for shape in shapes], options)
