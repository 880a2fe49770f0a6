"""A stage of ShuffleNetV2 and the start of the next, as PyTorch exports them."""

from pathlib import Path

import numpy as np

from any_size import save_weighted


def save_shuffle_net(path: Path, kind: str, half=12, size=6, units=3, head="layers") -> Path:
    """A unit shuffles and takes "halves", or takes the "even" and the odd channels."""
    weights, lines = {}, []

    def ints(*values: int) -> str:
        weights[name := f"k{len(weights)}"] = np.int64(values)
        return name

    def node(text: str) -> str:
        lines.append(f"v{len(lines)} = {text}")
        return f"v{len(lines) - 1}"

    def conv(x: str, filters: int, channels: int) -> str:
        weights[w := f"w{len(weights)}"] = (filters, channels, 1, 1)
        weights[b := f"b{len(weights)}"] = (filters,)
        return node(f"Relu({node(f'Conv({x}, {w}, {b})')})")

    def depthwise(x: str, channels: int) -> str:
        weights[w := f"w{len(weights)}"] = (channels, 1, 3, 3)
        return node(f"Conv <group = {channels}, pads = [1, 1, 1, 1]> ({x}, {w})")

    def joined(first: str, second: str) -> str:
        x = node(f"Concat <axis = 1> ({first}, {second})")
        if kind == "even":
            return x
        x = node(f"Reshape({x}, {ints(1, 2, half, size, size)})")
        x = node(f"Transpose <perm = [0, 2, 1, 3, 4]> ({x})")
        return node(f"Reshape({x}, {ints(1, 2 * half, size, size)})")

    def parts(x: str) -> tuple[str, str]:
        if kind == "halves":
            lines.append(f"{x}a, {x}b = Split <axis = 1, num_outputs = 2> ({x})")
            return f"{x}a", f"{x}b"
        x = node(f"Reshape({x}, {ints(half, 2, size * size)})")
        x = node(f"Transpose <perm = [1, 0, 2]> ({x})")
        x = node(f"Reshape({x}, {ints(2, 1, half, size, size)})")
        weights["zero"], weights["one"] = np.int64(0), np.int64(1)
        return node(f"Gather({x}, zero)"), node(f"Gather({x}, one)")

    x = joined(conv("x", half, 3), conv("x", half, 3))
    for _ in range(units):
        kept, changed = parts(x)
        x = joined(kept, conv(depthwise(conv(changed, half, half), half), half, half))
    if head == "layers":
        lines.append(
            f"y = Add({conv(depthwise(x, 2 * half), 4, 2 * half)}, {conv(x, 4, 2 * half)})"
        )
    else:
        lines.append(f"y = Tanh({x})")
    body = "\n".join(lines)
    text = f"g (float[1, 3, {size}, {size}] x) => (float[] y) {{\n{body}\n}}"
    return save_weighted(path, text, **weights)
