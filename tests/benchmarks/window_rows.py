"""The window's memory, and how soon it answers, in its Compare workspace."""

import json
import subprocess
from pathlib import Path

import targets
from measuring import CLI, HERE, cost_of, print_table
from subjects import CORPUS, PHOTOS


def _recipe(folder: Path, name: str, *arguments) -> Path:
    recipe = folder / f"{name}.json"
    written = ["-o", recipe.with_suffix(".tflite"), "--save-recipe", recipe]
    cost_of(CLI, "convert", *arguments, *written)
    return recipe


def _open_in_turn(cache: Path, *recipes: Path) -> list[dict]:
    output = subprocess.check_output([CLI.with_name("window_benchmark"), cache, *recipes])
    return [json.loads(line) for line in output.splitlines()]


def window(folder: Path) -> None:
    pictures = CORPUS / "samples/flowers"
    flowers = _recipe(
        *(folder, "flowers", CORPUS / "onnx/flowers_mobilenetv2/model.onnx", "--quantize", "int8"),
        *("--calibration", pictures / "calibration", "--samples", pictures / "test"),
        *("--normalize", "signed"),
    )
    yolox = [CORPUS / "onnx/yolox_nano/model.onnx", "--calibration", PHOTOS]
    yolox += ["--normalize", "pixels", "--bgr"]
    detectors = [_recipe(folder, kind, *yolox, "--quantize", kind) for kind in ("int8", "int16")]
    demo = HERE.parents[1] / "resources/demo/fashion.recipe.json"

    turns = _open_in_turn(folder / "cache", flowers, *detectors, demo)
    (reopened,) = _open_in_turn(folder / "cache", flowers)
    (fresh,) = _open_in_turn(folder / "empty", demo)
    names = ["flowers in int8", "then YOLOX in int8", "then in int16", "then the demo"]
    names += ["The demo alone", "flowers again, in a new window"]
    print_table(
        "One window, one model after another",
        ["Opening", "Processor time", "Peak so far", "At rest"],
        [
            [
                name,
                f"{turn['opening_seconds']:.1f} s",
                *(f"{turn[f'{kind}_megabytes']:,.0f} MB" for kind in ("peak", "resting")),
            ]
            for name, turn in zip(names, [*turns, fresh, reopened], strict=True)
        ],
    )
    first = turns[0]
    targets.WINDOW_MEMORY.record("flowers", first["peak_megabytes"])
    targets.WINDOW_PEAK.record("all", turns[-1]["peak_megabytes"])
    targets.WINDOW_KEPT.record("demo", turns[-1]["resting_megabytes"] - fresh["resting_megabytes"])
    targets.UNDO.record("flowers", first["opening_seconds"] / first["undo_seconds"])
    targets.REOPENING.record("flowers", first["opening_seconds"] / reopened["opening_seconds"])
    for name, turn in zip(("flowers", "yolox_nano"), turns, strict=False):
        share = turn["first_figures_seconds"] / turn["comparison_seconds"]
        targets.FIRST_FIGURES.record(name, share)
