"""Models that are heavy, long or wide."""

from pathlib import Path

import numpy as np
import onnx
import targets
from made_models import (
    DEEP_INPUT,
    HEAVY_INPUT,
    LONG_INPUT,
    deep_model,
    heavy_model,
    long_model,
    wide_model,
)
from measuring import lowerdeck, megabytes, peer, print_table, seconds


def _calibration(model: Path, input_shape: tuple[int, ...], count: int = 8) -> list:
    samples = model.with_suffix(".npy")
    np.save(samples, np.random.default_rng(0).standard_normal((count, *input_shape), np.float32))
    return ["--quantize", "int8", "--calibration", samples]


def plain_int8(model: Path, input_shape: tuple[int, ...]) -> list:
    return [*_calibration(model, input_shape), "--repair", "none", "--min-sqnr", "-200"]


def _to_int8(model: Path, input_shape: tuple[int, ...]):
    options = plain_int8(model, input_shape)
    return lowerdeck("convert", model, *options, "-o", model.with_suffix(".tflite"))


def heavy(folder: Path) -> None:
    path = folder / "heavy.onnx"
    onnx.save(heavy_model(1024), path)
    size = path.stat().st_size / (1 << 20)

    ours, theirs = lowerdeck("inspect", path), peer("load", path)
    call = float(theirs.output)
    memory = targets.OPENING_MEMORY.record(path.stem, ours.megabytes)
    print_table(
        f"Opening a model of {size:,.0f} MB",
        ["Lowerdeck", "onnx.load", "Faster", "Memory", "Its memory"],
        [
            [
                seconds(ours),
                f"{call:.2f} s",
                targets.OPENING_TIME.record(path.stem, call / ours.seconds),
                memory,
                megabytes(theirs),
            ]
        ],
    )
    ours = _to_int8(path, HEAVY_INPUT)
    print_table(
        "Converting it to int8",
        ["Time", "Memory", "Of the file's size"],
        [
            [
                seconds(ours),
                megabytes(ours),
                targets.HEAVY_MEMORY.record(path.stem, ours.megabytes / size),
            ]
        ],
    )


def _print_growth(folder: Path, build, counts: tuple[int, int], unit: str, target) -> None:
    def costs(count: int) -> list:
        path = folder / f"{unit}_{count}.onnx"
        onnx.save(build(count), path)
        as_float = lowerdeck("convert", path, "-o", path.with_suffix(".tflite"))
        return [as_float, _to_int8(path, LONG_INPUT)]

    print_table(
        f"All passes on many {unit}",
        ["To", *(f"{count:,} {unit}" for count in counts), "Slower", "Memory"],
        [
            [
                to,
                seconds(few),
                seconds(many),
                target.record(to, many.seconds / few.seconds),
                megabytes(many),
            ]
            for to, few, many in zip(("float", "int8"), *map(costs, counts), strict=True)
        ],
    )


def long(folder: Path) -> None:
    _print_growth(folder, long_model, (5000, 50000), "nodes", targets.LONG)


def wide(folder: Path) -> None:
    _print_growth(folder, wide_model, (3000, 12000), "readers", targets.WIDE)


def tuning(folder: Path) -> None:
    def cost(layers: int):
        path = folder / f"deep_{layers}.onnx"
        onnx.save(deep_model(layers), path)
        options = _calibration(path, DEEP_INPUT, 64)
        return lowerdeck("tune", path, *options, "-o", path.with_suffix(".json"))

    few, many = cost(6), cost(60)
    slower = targets.TUNING.record("convolutions", many.seconds / few.seconds)
    columns = ["6 layers", "60 layers", "Slower"]
    print_table("tune", columns, [[seconds(few), seconds(many), slower]])
