"""Converting, calibrating and comparing real models, beside the tools that people use for that."""

import os
import sys

import numpy as np
import targets
from measuring import (
    PEERS,
    Cost,
    ProcessError,
    cost_of,
    lowerdeck,
    megabytes,
    peer,
    print_table,
    seconds,
)
from subjects import Subject

GB = 1 << 30


def _int8(subject: Subject, calibration_count: int) -> list:
    samples = subject.samples(calibration_count)
    plain = ["--quantize", "int8", "--ranges", "minmax", "--repair", "none", "--min-sqnr", "-200"]
    return [subject.path, *plain, "--calibration", samples]


def _compare(subject: Subject) -> list:
    return ["compare", *_int8(subject, 2), "--no-findings"]


def _count_within(subject: Subject, wanted: int, activation_bytes: int) -> int:
    return max(2, min(wanted, activation_bytes // subject.activation_bytes))


def _quantize_with_peer(subject: Subject, count: int):
    files = [subject.path.with_suffix(f".{kind}.onnx") for kind in ("prepared", "qdq")]
    return peer("quantize", subject.path, subject.samples(count), *files), files


def _race(target: targets.Target, subject: Subject, ours: Cost, theirs: Cost) -> list:
    faster = target.record(subject.name, theirs.seconds / ours.seconds)
    return [seconds(ours), seconds(theirs), faster]


def _print_rows(title: str, columns: list[str], subjects: list[Subject], measure) -> None:
    """`measure` runs Lowerdeck first, so that a failure of ours is never taken for the peer's."""

    def row(subject: Subject) -> list:
        try:
            return [subject.name, *measure(subject)]
        except ProcessError as error:
            if "lowerdeck-cli" in str(error).split()[0]:
                raise
            print(error, file=sys.stderr)
            return [subject.name, "the peer failed", *[""] * (len(columns) - 1)]

    print_table(title, ["Model", *columns], map(row, subjects))


def threads(subjects: list[Subject]) -> None:
    def measure(subject: Subject) -> list:
        count = _count_within(subject, 4000, 2 * GB) // 2 * 2 + 2

        def over_samples(thread_count: int) -> float:
            command = [*_compare(subject), "--threads", thread_count, "--samples"]
            many, few = (lowerdeck(*command, subject.samples(n)).seconds for n in (count, 2))
            return many - few

        one, two = over_samples(1), over_samples(2)
        return [
            count - 2,
            f"{one:.2f} s",
            f"{two:.2f} s",
            targets.THREADS.record(subject.name, one / two),
        ]

    columns = ["Samples", "1 thread", "2 threads", "Faster"]
    _print_rows("2 threads over samples", columns, subjects, measure)


def float_tflite(subjects: list[Subject]) -> None:
    def measure(subject: Subject) -> list:
        ours = lowerdeck("convert", subject.path, "-o", subject.path.with_suffix(".tflite"))
        # onnx2tf rewrites its input, and downloads these pictures unless they are there.
        folder = subject.path.with_suffix(".onnx2tf")
        folder.mkdir()
        (folder / "model.onnx").write_bytes(subject.path.read_bytes())
        pictures = np.random.default_rng(0).random((20, 128, 128, 3), np.float32)
        np.save(folder / "calibration_image_sample_data_20x128x128x3_float32.npy", pictures)
        onnx2tf = ["env", f"PATH={PEERS / 'bin'}:{os.defpath}", "onnx2tf"]  # It calls onnxsim.
        theirs = cost_of(*onnx2tf, "-i", "model.onnx", "-o", "out", "-n", folder=folder)
        return _race(targets.FLOAT, subject, ours, theirs)

    _print_rows("ONNX to float .tflite", ["Lowerdeck", "onnx2tf", "Faster"], subjects, measure)


def calibrated_int8(subjects: list[Subject]) -> None:
    def measure(subject: Subject) -> list:
        count = _count_within(subject, 100, 12 * GB)
        ours = lowerdeck(
            "convert", *_int8(subject, count), "-o", subject.path.with_suffix(".tflite")
        )
        repaired = lowerdeck(
            *("convert", subject.path, "--quantize", "int8", "--min-sqnr", "-200"),
            *("--calibration", subject.samples(count), "-o", subject.path.with_suffix(".tflite")),
        )
        theirs, _ = _quantize_with_peer(subject, count)
        faster = targets.REPAIRED.record(subject.name, theirs.seconds / repaired.seconds)
        return [count, *_race(targets.CALIBRATED, subject, ours, theirs), seconds(repaired), faster]

    columns = ["Samples", "Plain", "quantize_static", "Faster", "With repairs", "Faster"]
    _print_rows("ONNX to calibrated int8", columns, subjects, measure)


def layer_errors(subjects: list[Subject], peer_gigabytes: float) -> None:
    def measure(subject: Subject) -> list:
        # The peer holds about four times the activations of all samples.
        samples = subject.samples(
            count := _count_within(subject, 200, int(peer_gigabytes * GB) // 4)
        )
        ours = lowerdeck(*_compare(subject), "--samples", samples)
        theirs = peer("layer-errors", *_quantize_with_peer(subject, 2)[1], samples)
        times = _race(targets.ERRORS_TIME, subject, ours, theirs)
        share = targets.ERRORS_MEMORY.record(subject.name, ours.megabytes / theirs.megabytes)
        return [count, *times, megabytes(ours), megabytes(theirs), share]

    columns = ["Samples", "Lowerdeck", "qdq_loss_debug", "Faster", "Memory", "Its memory", "Share"]
    _print_rows("Error per layer", columns, subjects, measure)
