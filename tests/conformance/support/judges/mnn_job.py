"""Does one job in MNN, and is the only file that imports it. See mnn_runtime.py.

Never import MNN.tools: it installs a logging client and contacts its makers.
"""

import json
import sys
import time

import _tools
import MNN
import numpy as np

SETTINGS = {"backend": 0, "numThread": 1, "precision": 1, "memory": 0}


def load(path: str, inputs: list[str], outputs: list[str]):
    runtime = MNN.nn.create_runtime_manager((SETTINGS,))
    return MNN.nn.load_module_from_file(path, inputs, outputs, runtime_manager=runtime)


def variable(array: np.ndarray, layout):
    expr = MNN.expr
    kinds = {"f": (np.float32, expr.float), "u": (np.uint8, expr.uint8)}
    dtype, kind = kinds.get(array.dtype.kind, (np.int32, expr.int))
    plain = expr.NHWC if layout == expr.NHWC else expr.NCHW
    value = expr.const(np.array(array, dtype, order="C"), list(array.shape), plain, kind)
    return expr.convert(value, layout) if layout == expr.NC4HW4 else value


def feeds_of(module, arrays: list[np.ndarray]) -> list[list]:
    layouts = [each.data_format for each in module.get_info()["inputs"]]
    samples = zip(*arrays, strict=True)
    return [list(map(variable, map(np.asarray, sample), layouts)) for sample in samples]


def forward(module, feed: list) -> list[np.ndarray]:
    results = module.forward(feed)
    assert results, "MNN could not run the model"
    arrays = []
    for result in results:
        is_packed = result.data_format == MNN.expr.NC4HW4
        plain = MNN.expr.convert(result, MNN.expr.NCHW) if is_packed else result
        arrays.append(np.array(plain.read()).reshape(plain.shape))
    return arrays


def run(path: str, outputs: list[str]) -> None:
    inputs = dict(np.load("in.npz"))
    module = load(path, list(inputs), outputs)
    results = [forward(module, feed) for feed in feeds_of(module, list(inputs.values()))]
    np.savez("out.npz", *map(np.stack, zip(*results, strict=True)))


def race(paths: list[str], outputs: list[str], seconds: float) -> None:
    """Takes turns, so that all files meet the same load. Gives each one's median time."""
    inputs = dict(np.load("in.npz"))
    modules = [load(path, list(inputs), outputs) for path in paths]
    feeds = [feeds_of(module, list(inputs.values()))[0] for module in modules]
    rounds = []
    end = time.perf_counter() + seconds
    while len(rounds) < 5 or time.perf_counter() < end:
        rounds.append([])
        for module, feed in zip(modules, feeds, strict=True):
            start = time.perf_counter()
            forward(module, feed)
            rounds[-1].append(time.perf_counter() - start)
    np.savez("out.npz", *np.median(rounds, axis=0))


def tool(name: str, words: list[str]) -> None:
    getattr(_tools, name)(["x", *words])
    np.savez("out.npz")


if __name__ == "__main__":
    job, *arguments = json.loads(sys.argv[1])
    {"run": run, "race": race, "tool": tool}[job](*arguments)
