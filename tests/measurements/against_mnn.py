"""Measures our .mnn files beside those of MNN's own tools, all in MNN's runtime.

    python tests/measurements/against_mnn.py [int8] [weights] [speed]

int8     default int8, against the files of its quantizer in the corpus
weights  4-bit weights, against the best of its converter's files up to 1.02 times our size
speed    the time of our float and int8 files, over that of its own

SQNR is against ONNX Runtime on the test samples, which calibration does not see. The status is 1 if
a figure misses its aim.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

from fidelity import MODELS, source_inputs, splits_of

import cli
from closeness import sqnr_db
from locations import MNN_CORPUS
from mnn_runtime import convert_with_mnn, quantize_with_mnn, race_mnn, run_mnn
from models import FLOWERS, PPOCR, Model
from runtimes import run_onnx_runtime

INT8_LEAD_DB = 4
SAME_SIZE = 1.02
MOST_TIME = 1.05
RACE_SECONDS = 3


def ours(model: Model, path: Path, *options: object) -> Path:
    cli.succeed("convert", *model.float_arguments(), *options, "-o", path)
    return path


def theirs(model: Model, path: Path, *options: str) -> Path:
    """From the source with the same fixed shape that we give it."""
    source = onnx.load(model.path)
    (port,) = (each for each in source.graph.input if each.name == model.input_name)
    sizes = source_inputs(model, model.samples)[0].shape
    for dim, size in zip(port.type.tensor_type.shape.dim, sizes, strict=True):
        dim.dim_value = size
    onnx.save(source, path.with_suffix(".onnx"))
    return convert_with_mnn(path.with_suffix(".onnx"), path, *options)


def their_int8(model: Model, folder: Path) -> Path:
    pictures, flat = model.samples, folder / model.name
    flat.mkdir(exist_ok=True)
    for index, path in enumerate(sorted(pictures.calibration.rglob("*.[jp]*g"))):
        shutil.copyfile(path, flat / f"{index}{path.suffix}")
    settings = {
        "path": f"{flat}/",
        "format": "BGR" if pictures.bgr else "RGB",
        "mean": [pictures.mean] * 3,
        "normal": [1 / pictures.std] * 3,
        "height": model.input_shape[2],
        "width": model.input_shape[3],
        "feature_quantize_method": "KL",
    }
    return quantize_with_mnn(theirs(model, folder / "float.mnn"), folder / "theirs.mnn", settings)


class Judge:
    def __init__(self, model: Model) -> None:
        self._inputs = {model.input_name: splits_of(model)[0].test}
        ((self._name, self._expected),) = run_onnx_runtime(model.path, self._inputs).items()

    def __call__(self, path: Path) -> float:
        return sqnr_db(run_mnn(path, self._inputs, [self._name])[self._name], self._expected)


def int8(folder: Path) -> Iterator[bool]:
    for model in (FLOWERS, PPOCR):
        judge = Judge(model)
        files = sorted((MNN_CORPUS / "converted" / model.name).glob("int8_*/model.mnn"))
        peers = {path.parent.name: round(judge(path), 1) for path in files}
        options = ["--quantize", "int8", *model.samples.calibration_options()]
        own = judge(ours(model, folder / "ours.mnn", *options))
        print(f"int8, {model}: {own:.1f} dB; MNN's quantizer: {peers}", flush=True)
        yield own >= max(peers.values()) + INT8_LEAD_DB


def weights(folder: Path) -> Iterator[bool]:
    for model in (FLOWERS, PPOCR):
        judge, peers = Judge(model), []
        kinds = (["--weightQuantAsymmetric=false"], [], ["--hqq"])
        for kind, block, scales in product(kinds, ("-1", "32", "16"), ("32", "16")):
            options = ["--weightQuantBlock", block, "--weightQuantScaleBit", scales, *kind]
            path = theirs(model, folder / "theirs.mnn", "--weightQuantBits", "4", *options)
            peers.append((path.stat().st_size, judge(path)))
        for options in (["--weight-symmetry", "symmetric"], [], ["--weight-block", "16"]):
            options = ["--quantize", "dynamic", "--weight-bits", "4", *options]
            blind = judge(ours(model, folder / "ours.mnn", *options))
            path = ours(model, folder / "ours.mnn", *options, *model.samples.calibration_options())
            size, own = path.stat().st_size, judge(path)
            limit = max(SAME_SIZE * size, min(peers)[0])
            best = max(figure for their_size, figure in peers if their_size <= limit)
            print(
                f"{' '.join(options[2:])}, {model}: {own:.1f} dB in {size} bytes, and {blind:.1f} "
                f"without samples; MNN's converter: {best:.1f}",
                flush=True,
            )
            yield own > best


def speed(folder: Path) -> Iterator[bool]:
    def race(model: Model, scheme: str, own: Path, other: Path) -> bool:
        inputs = {model.input_name: source_inputs(model, model.samples)[:1]}
        mine, its = race_mnn([own, other], inputs, model.output_names, RACE_SECONDS)
        print(f"time, {scheme} {model}: {1e3 * mine:.2f} ms, {mine / its:.2f} of MNN's", flush=True)
        return mine <= MOST_TIME * its

    for model in MODELS.values():
        yield race(model, "float", ours(model, folder / "a.mnn"), theirs(model, folder / "b.mnn"))
    for model in (FLOWERS, PPOCR):
        options = ["--quantize", "int8", *model.samples.calibration_options()]
        own = ours(model, folder / "a.mnn", *options)
        yield race(model, "int8", own, their_int8(model, folder))


def main() -> int:
    parts = {part.__name__: part for part in (int8, weights, speed)}
    with tempfile.TemporaryDirectory() as folder:
        met = [each for name in sys.argv[1:] or parts for each in parts[name](Path(folder))]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
