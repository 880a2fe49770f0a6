"""Times the device engine beside LiteRT on one thread."""

import json
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

import numpy as np
import targets
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from measuring import CLI, cost_of, print_table
from subjects import Subject, Transformer

from accelerators import split_by_xnnpack
from tflite_file import read_tflite

ROUNDS = 7
SECONDS_A_ROUND = 0.1
RESOLVERS = {
    "reference": OpResolverType.BUILTIN_REF,
    "optimized": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "XNNPACK": OpResolverType.BUILTIN,
}
KINDS = ["k×k", "1×1", "depthwise", "transposed", "dense", "attention"]


class Peer:
    """Only invoke() is timed, while our time includes copying the inputs in and the outputs out."""

    def __init__(self, model: Path, sample: dict[str, np.ndarray], kernels: str) -> None:
        self.interpreter = Interpreter(
            str(model), num_threads=1, experimental_op_resolver_type=RESOLVERS[kernels]
        )
        self.interpreter.allocate_tensors()
        self.kernels = kernels
        self.inputs = {}
        for port in self.interpreter.get_input_details():
            (array,) = sample.values() if len(sample) == 1 else [sample[port["name"]]]
            if array.shape != tuple(port["shape"]):
                array = np.moveaxis(array, 1, -1)  # The converted model takes NHWC.
            self.inputs[port["name"]] = np.ascontiguousarray(array, port["dtype"])
        self.best = float("inf")
        self.spent = 0.0

    def time_a_round(self, number: int) -> None:
        """As many runs as ours gets. The slow reference skips the rounds that it outlasted."""
        is_slow = self.kernels == "reference"
        end = (number * SECONDS_A_ROUND if is_slow else self.spent) + SECONDS_A_ROUND
        runs = 0
        while self.spent < end or (runs < 2 and not is_slow):
            runs += 1
            for port in self.interpreter.get_input_details():
                self.interpreter.set_tensor(port["index"], self.inputs[port["name"]])
            start = time.perf_counter()
            self.interpreter.invoke()
            seconds = time.perf_counter() - start
            self.best, self.spent = min(self.best, seconds), self.spent + seconds


@dataclass(frozen=True)
class Race:
    name: str
    ours: dict  # The best round, as inference_benchmark prints it.
    peers: dict[str, float]
    model: Path


def converted(subject: Subject | Transformer, scheme: str) -> Path:
    """An int8 SOFTMAX, which XNNPACK would leave to slower kernels, stays in float."""
    model = subject.folder / f"{subject.name}.{scheme}.tflite"
    command = [CLI, "convert", *subject.conversion(), "--quantize", scheme, "--min-sqnr", "-200"]
    cost_of(*command, "-o", model)
    operators = read_tflite(model).operators
    if scheme == "int8" and any(
        operators[at].name == "SOFTMAX" for at in split_by_xnnpack(model).left
    ):
        cost_of(*command, "--layer-activations", "op:SOFTMAX=float", "-o", model)
    return model


def race(
    subject: Subject | Transformer, scheme: str, peer_names: list[str], instruction_set: list[str]
) -> Race:
    model = converted(subject, scheme)
    peers = {name: Peer(model, subject.first_sample(), name) for name in peer_names}
    fed = model.with_suffix(".input.npz")
    np.savez(fed, **peers[peer_names[0]].inputs)
    program = CLI.with_name("inference_benchmark")
    rounds = []
    for number in range(ROUNDS):
        command = [program, model, fed, str(SECONDS_A_ROUND), *instruction_set]
        rounds.append(json.loads(subprocess.check_output(command)))
        for peer in peers.values():
            peer.time_a_round(number)
    ours = min(rounds, key=lambda result: result["seconds"])
    ours["peak"] = max(result["peak"] for result in rounds)
    return Race(subject.name, ours, {name: peer.best for name, peer in peers.items()}, model)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 3}f} ms"


def int8_row(result: Race) -> list:
    ours, reference, xnnpack = result.ours["seconds"], *result.peers.values()
    split = split_by_xnnpack(result.model)
    return [
        *(result.name, milliseconds(ours)),
        *(milliseconds(reference), targets.INT8_REFERENCE.record(result.name, reference / ours)),
        *(milliseconds(xnnpack), targets.INT8_XNNPACK.record(result.name, ours / xnnpack)),
        *(split.pieces, len(split.left)),
    ]


def int16_row(result: Race) -> list:
    ours = result.ours["seconds"]
    kernels, fastest = min(result.peers.items(), key=lambda peer: peer[1])
    peer = f"{milliseconds(fastest)} ({kernels})"
    return [
        result.name,
        milliseconds(ours),
        peer,
        targets.INT16.record(result.name, fastest / ours),
    ]


def kind_of(node: dict) -> str:
    if node["op"] == "tfl.CONV_2D":
        return KINDS[node["filters"][1:3] == [1, 1]]
    places = {"tfl.DEPTHWISE_CONV_2D": 2, "tfl.TRANSPOSE_CONV": 3, "tfl.BATCH_MATMUL": 5}
    return KINDS[places.get(node["op"], 4)]


def peak_row(result: Race, peak: float) -> list:
    products, seconds = Counter(), Counter()
    for node in result.ours["nodes"]:
        kind = kind_of(node) if node["products"] else "other"
        products[kind] += node["products"]
        seconds[kind] += node["seconds"]
    shares = [
        f"{products[kind] / seconds[kind] / peak:.0%}" if products[kind] else "" for kind in KINDS
    ]
    others = 100 * seconds["other"] / seconds.total()
    return [result.name, *shares, targets.INT8_OTHERS.record(result.name, others)]


def int8(models: list[Subject | Transformer], instruction_set: list[str]) -> None:
    races = [race(model, "int8", ["reference", "XNNPACK"], instruction_set) for model in models]
    print_table(
        f"int8 inference, 1 thread, {races[0].ours['instruction_set']}",
        [
            "Model",
            "Lowerdeck",
            "LiteRT reference",
            "Faster",
            "XNNPACK",
            "Our time / its",
            "Its pieces",
            "Operators left out",
        ],
        map(int8_row, races),
    )
    peak = max(result.ours["peak"] for result in races)
    print_table(
        f"Share of the peak of {peak / 1e9:.0f} billion int8 products a second",
        ["Model", *KINDS, "Time in other operators"],
        (peak_row(result, peak) for result in races),
    )


def int16(models: list[Subject], instruction_set: list[str]) -> None:
    races = (race(model, "int16", ["optimized", "XNNPACK"], instruction_set) for model in models)
    columns = ["Model", "Lowerdeck", "LiteRT's fastest", "Faster"]
    print_table("int16 inference, 1 thread", columns, map(int16_row, races))
