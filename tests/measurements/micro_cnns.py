"""Runs every CNN of the corpus in TFLite Micro as int8, those too slow for the tests included."""

import sys
import tempfile
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))
sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance/conversion"))

from micro_corpus import CNNS, sqnr_in_micro


def main(names: list[str]) -> None:
    for subject in CNNS:
        if names and subject.name not in names:
            continue
        with tempfile.TemporaryDirectory() as folder:
            print(f"{subject}: {sqnr_in_micro(subject, Path(folder)):.1f} dB", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
