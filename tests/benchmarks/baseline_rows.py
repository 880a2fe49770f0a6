"""Long jobs beside another build of Lowerdeck, and whether both write the same bytes."""

import filecmp
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from graph_models import write_model
from made_models import HEAVY_INPUT, LONG_INPUT, heavy_model, long_model, wide_model
from measuring import CLI, best_of, megabytes, print_table, seconds
from size_rows import plain_int8
from subjects import CORPUS, PHOTOS

# A title, a program, its arguments, and the extension of the file that it writes after them.
Job = tuple[str, str, list, str]


def _jobs(folder: Path, transformers: Path | None) -> Iterator[Job]:
    def saved(name: str, model: onnx.ModelProto) -> Path:
        onnx.save(model, folder / f"{name}.onnx")
        return folder / f"{name}.onnx"

    def converting(title: str, *arguments) -> Job:
        return title, CLI.name, ["convert", *arguments, "-o"], ".tflite"

    long = saved("long", long_model(50000))
    yield converting("50,000 nodes to float", long)
    yield converting("50,000 nodes to int8", long, *plain_int8(long, LONG_INPUT))
    heavy = saved("heavy", heavy_model(1024))
    yield converting("1 GB to int8", heavy, *plain_int8(heavy, HEAVY_INPUT))
    yield converting("3,000 readers of one input to float", saved("wide", wide_model(3000)))

    write_model("residual", 20000, folder / "drawn.onnx")
    drawing = [folder / "drawn.onnx", "--export-graph"]
    yield "`--export-graph` on 20,000 nodes", "lowerdeck", drawing, ".svg"

    yolox = [CORPUS / "onnx/yolox_nano/model.onnx", "--quantize", "int8", "--calibration", PHOTOS]
    yolox += ["--normalize", "pixels", "--bgr"]
    yield converting("yolox_nano to default int8", *yolox)
    yield "`tune` on yolox_nano", CLI.name, ["tune", *yolox, "-o"], ".json"

    if transformers:
        whisper = transformers / "whisper_encoder"
        command = ["compare", whisper / "model.onnx", "--quantize", "int8"]
        command += ["--calibration", whisper / "calibration.npz", "--samples", whisper / "test.npz"]
        for name, array in np.load(whisper / "test.npz").items():
            command += ["--input-shape", f"{name}={','.join(map(str, array.shape[1:]))}"]
        yield "`compare` on Whisper's encoder", CLI.name, command, ""


def jobs(folder: Path, baseline: Path, transformers: Path | None, words: list[str]) -> None:
    def row(title: str, program: str, arguments: list, extension: str) -> list:
        files = [folder / f"{side}{extension}" for side in ("ours", "theirs")]
        ours, theirs = (
            best_of(programs / program, *arguments, *([file] if extension else []))
            for programs, file in zip((CLI.parent, baseline), files, strict=True)
        )
        same = filecmp.cmp(*files, shallow=False) if extension else ours.output == theirs.output
        return [
            title,
            f"{seconds(ours)}, {megabytes(ours)}",
            f"{seconds(theirs)}, {megabytes(theirs)}",
            f"{theirs.seconds / ours.seconds:.1f}×",
            "yes" if same else "no",
        ]

    columns = ["Work", "This build", "The baseline", "Faster", "Same bytes"]
    rows = (
        row(*job) for job in _jobs(folder, transformers) if any(word in job[0] for word in words)
    )
    print_table("Beside the baseline", columns, rows)
