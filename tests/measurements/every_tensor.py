"""Compares every tensor of our quantized exports of the larger CNNs with TFLite Micro's.

    python tests/measurements/every_tensor.py [NAME]...

It stops with an error at the first tensor that differs.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance"))

from exports import LARGE_CNNS, SCHEMES, assert_export_equals_micro


def main(names: list[str]) -> None:
    for name in names or LARGE_CNNS:
        for scheme in SCHEMES:
            with tempfile.TemporaryDirectory() as folder:
                assert_export_equals_micro(name, LARGE_CNNS[name], scheme, Path(folder))
            print(f"{name}, {scheme}: every tensor agrees", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
