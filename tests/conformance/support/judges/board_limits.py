"""What CMSIS-NN's and ESP-NN's kernels get wrong, as it was seen on emulated boards.

Those kernels are in no package, so every file for `--target micro` is held against this list.
"""

from pathlib import Path

from tflite_file import Operator, read_tflite


def _axes(operator: Operator) -> int:
    return max(len(tensor.shape) for tensor in operator.inputs + operator.outputs)


def _unread_columns(conv: Operator) -> int:
    (_, rows, columns, channels), kernel = conv.inputs[0].shape, conv.inputs[1].shape
    stride, dilation = conv.options.strideW, conv.options.dilationWFactor
    read = (conv.outputs[0].shape[2] - 1) * stride + (kernel[2] - 1) * dilation + 1
    return columns - read if rows == kernel[1] == 1 and stride * channels % 4 == 0 else 0


# The operators, the limit's name in `inspect`, and when it is broken.
LIMITS = [
    ("TRANSPOSE PAD PADV2 MAXIMUM MINIMUM BATCH_MATMUL", "many-axes", lambda op: _axes(op) > 4),
    ("FULLY_CONNECTED", "dense-axes", lambda op: not 2 <= len(op.outputs[0].shape) <= 4),
    (
        "FULLY_CONNECTED",
        "int16-dense-scales",
        lambda op: op.inputs[0].type == "int16" and op.inputs[1].scales.size > 1,
    ),
    (
        "TRANSPOSE_CONV",
        "transposed-convolution-activation",
        lambda op: op.options.fusedActivationFunction != 0,
    ),
    ("CONV_2D", "grouped-convolution", lambda op: op.inputs[0].shape[3] != op.inputs[1].shape[3]),
    ("CONV_2D", "unread-columns", lambda op: _unread_columns(op) > 0),
    ("DEPTHWISE_CONV_2D", "int4-depthwise", lambda op: op.inputs[1].type == "int4"),
]


def broken_limits(path: Path) -> list[str]:
    return [
        name
        for operator in read_tflite(path).operators
        for operators, name, is_broken in LIMITS
        if operator.name in operators.split() and is_broken(operator)
    ]
