"""Compares every tensor of our quantized exports of the larger CNNs with TFLite Micro's.

    python tests/measurements/every_tensor.py [NAME]...

It names the first tensor of each export that differs, integers before floats, and ends with 1.
"""

import sys
import tempfile
from pathlib import Path

import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

from quantized_exports import LARGE_CNNS, SCHEMES, assert_export_equals_micro, corpus_source


def with_free_size(source: Path, copy: Path) -> Path:
    """At its own 960 by 540 pixels, keeping every tensor would take gigabytes of arena."""
    model = onnx.load(source)
    del model.graph.value_info[:]
    for port in (model.graph.input[0], *model.graph.output):
        for size in port.type.tensor_type.shape.dim[2:]:
            size.Clear()
    onnx.save(model, copy)
    return copy


def main(names: list[str]) -> bool:
    differs = False
    for name in names or LARGE_CNNS:
        for scheme in SCHEMES:
            with tempfile.TemporaryDirectory() as folder:
                source = corpus_source(name)
                if name == "style_transfer":
                    source = with_free_size(source, Path(folder, "free.onnx"))
                try:
                    assert_export_equals_micro(source, LARGE_CNNS[name], scheme, Path(folder))
                    print(f"{name}, {scheme}: every tensor agrees", flush=True)
                except AssertionError as error:
                    differs = True
                    print(f"{name}, {scheme}: {error}", flush=True)
    return differs


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
