"""Times the device engine beside LiteRT on one thread, and prints the tables."""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from measuring import CLI, at_least, at_most, cost_of, print_table
from subjects import NAMES, Subject, subjects

ROUNDS = 3
SECONDS_A_ROUND = 0.15
RESOLVERS = {
    "reference": OpResolverType.BUILTIN_REF,
    "optimized": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "XNNPACK": OpResolverType.BUILTIN,
}
KINDS = ["k×k", "1×1", "depthwise", "transposed", "dense"]  # noqa: RUF001


class Peer:
    """Only invoke() is timed, while our time includes copying the inputs in and the outputs out."""

    def __init__(self, model: Path, sample: np.ndarray, kernels: str) -> None:
        self.interpreter = Interpreter(
            str(model), num_threads=1, experimental_op_resolver_type=RESOLVERS[kernels]
        )
        self.interpreter.allocate_tensors()
        (port,) = self.interpreter.get_input_details()
        if sample.shape != tuple(port["shape"]):
            sample = np.moveaxis(sample, 1, -1)
        self.port, self.sample = port["index"], np.ascontiguousarray(sample)
        self.best = float("inf")
        self.spent = 0.0

    def time_a_round(self, number: int) -> None:
        """A run that outlasts all rounds is made only once."""
        while self.spent < (number + 1) * SECONDS_A_ROUND:
            self.interpreter.set_tensor(self.port, self.sample)
            start = time.perf_counter()
            self.interpreter.invoke()
            seconds = time.perf_counter() - start
            self.best, self.spent = min(self.best, seconds), self.spent + seconds


@dataclass(frozen=True)
class Race:
    name: str
    ours: dict  # The best round, as inference_benchmark prints it.
    peers: dict[str, float]


def race(subject: Subject, scheme: str, peer_names: list[str], instruction_set: list[str]) -> Race:
    model = subject.path.with_suffix(f".{scheme}.tflite")
    samples = subject.samples(2)
    options = ["--quantize", scheme, "--calibration", samples, *subject.options]
    cost_of(CLI, "convert", subject.path, *options, "-o", model)
    peers = {name: Peer(model, np.load(samples)[0], name) for name in peer_names}
    program = CLI.with_name("inference_benchmark")
    rounds = []
    for number in range(ROUNDS):
        command = [program, model, samples, str(SECONDS_A_ROUND), *instruction_set]
        rounds.append(json.loads(subprocess.check_output(command)))
        for peer in peers.values():
            peer.time_a_round(number)
    ours = min(rounds, key=lambda result: result["seconds"])
    ours["peak"] = max(result["peak"] for result in rounds)
    return Race(subject.name, ours, {name: peer.best for name, peer in peers.items()})


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 3}f} ms"


def int8_row(result: Race) -> list:
    ours, reference, xnnpack = result.ours["seconds"], *result.peers.values()
    return [
        *(result.name, milliseconds(ours)),
        *(milliseconds(reference), at_least(15, reference / ours)),
        *(milliseconds(xnnpack), at_most(1.5, ours / xnnpack)),
    ]


def int16_row(result: Race) -> list:
    ours = result.ours["seconds"]
    kernels, fastest = min(result.peers.items(), key=lambda peer: peer[1])
    peer = f"{milliseconds(fastest)} ({kernels})"
    return [result.name, milliseconds(ours), peer, at_least(8, fastest / ours)]


def kind_of(node: dict) -> str:
    if node["op"] == "tfl.CONV_2D":
        return KINDS[node["filters"][1:3] == [1, 1]]
    return KINDS[{"tfl.DEPTHWISE_CONV_2D": 2, "tfl.TRANSPOSE_CONV": 3}.get(node["op"], 4)]


def peak_row(result: Race, peak: float) -> list:
    products, seconds = Counter(), Counter()
    for node in result.ours["nodes"]:
        kind = kind_of(node) if node["products"] else "other"
        products[kind] += node["products"]
        seconds[kind] += node["seconds"]
    shares = [
        f"{products[kind] / seconds[kind] / peak:.1%}" if products[kind] else "" for kind in KINDS
    ]
    return [result.name, *shares, f"{seconds['other'] / seconds.total():.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--instruction-set", nargs=1, default=[], help="ours, such as AVX2")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        models = subjects(arguments.models, Path(folder))
        chosen = arguments.instruction_set
        int8 = [race(model, "int8", ["reference", "XNNPACK"], chosen) for model in models]
        print_table(
            f"int8 inference, 1 thread, {int8[0].ours['instruction_set']}",
            ["Model", "Lowerdeck", "LiteRT reference", "Speed-up", "XNNPACK", "Our time / its"],
            map(int8_row, int8),
        )
        peak = max(result.ours["peak"] for result in int8)
        print_table(
            f"Share of the peak of {peak / 1e9:.0f} billion int8 products a second",
            ["Model", *KINDS, "Time in other operators"],
            (peak_row(result, peak) for result in int8),
        )
        print_table(
            "int16 inference, 1 thread",
            ["Model", "Lowerdeck", "LiteRT's fastest", "Speed-up"],
            (int16_row(race(model, "int16", ["optimized", "XNNPACK"], chosen)) for model in models),
        )


if __name__ == "__main__":
    main()
