"""A conversion's steps and graphs, as plain objects."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Step:
    """One rewrite. `number` counts from 1, and `check` says what running it has shown."""

    number: int
    pass_name: str
    rule: str
    node: str
    reason: str
    check: str
    check_detail: str


@dataclass(frozen=True, eq=False)
class Tensor:
    """A code stands for (code - zero point) * scale. Without quantization both arrays are empty.

    With many scales, `axis` says along which axis they lie, or `block` how many elements share one.
    """

    name: str
    type: str
    shape: tuple[int, ...] | None
    scales: NDArray[np.float32]
    zero_points: NDArray[np.int64]
    axis: int | None
    block: tuple[int, ...] | None
    constant: bool


@dataclass(frozen=True)
class Node:
    """Its inputs and outputs are names of tensors. An input that is left out is ""."""

    name: str
    op: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Graph:
    """The nodes are in the order in which they run."""

    inputs: list[Tensor]
    outputs: list[Tensor]
    nodes: list[Node]
    tensors: dict[str, Tensor]

    def __repr__(self) -> str:
        return f"<lowerdeck.Graph of {len(self.nodes)} nodes>"


def steps_of(data: dict[str, Any]) -> list[Step]:
    return [
        Step(pass_name=each["name"], **step) for each in data["passes"] for step in each["steps"]
    ]


def _tensor_of(data: dict[str, Any]) -> Tensor:
    return Tensor(
        data["name"],
        data["type"],
        None if data["shape"] is None else tuple(data["shape"]),
        np.array(data["scales"], dtype=np.float32),
        np.array(data["zero_points"], dtype=np.int64),
        data["axis"],
        tuple(data["block"]) if "block" in data else None,
        data.get("constant", False),
    )


def graph_of(data: dict[str, Any]) -> Graph:
    return Graph(
        [_tensor_of(port) for port in data["inputs"]],
        [_tensor_of(port) for port in data["outputs"]],
        [Node(n["name"], n["op"], tuple(n["inputs"]), tuple(n["outputs"])) for n in data["nodes"]],
        {tensor["name"]: _tensor_of(tensor) for tensor in data["tensors"]},
    )
