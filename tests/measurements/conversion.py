"""Measures float conversion on the corpus, and plain int8 on the classifiers.

python tests/measurements/conversion.py
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))
sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance/conversion"))

import cli
from exports import export, results_of_exports
from models import CLASSIFIERS
from runtimes import Named, run_litert_default
from test_cases import NAMES, model_of, options_of
from test_corpus import ALL, FLOAT, FLOAT16


def largest_error(results: list[Named], expected: Named) -> float:
    return max(
        np.abs(actual[name].astype(np.float64) - values).max() / float(np.abs(values).max())
        for actual in results
        for name, values in expected.items()
    )


def float_errors(folder: Path) -> None:
    for subject in FLOAT:
        results = results_of_exports(subject.path, folder, subject.inputs(), *subject.options())
        print(f"{subject}: error {largest_error(results, subject.expected()):.1e}")
    inputs = {name: array.astype(np.float32) for name, array in FLOAT16.inputs().items()}
    result = run_litert_default(export(FLOAT16.path, folder / "half.tflite"), inputs)
    print(f"{FLOAT16}: error {largest_error([result], FLOAT16.expected()):.1e}")


def step_checks(models: list[list]) -> dict[str, int]:
    passes = (each for model in models for each in cli.report("steps", *model, "--check")["passes"])
    return dict(Counter(step["check"] for each in passes for step in each["steps"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        float_errors(Path(folder))
    print("Steps of the corpus:", step_checks([[each.path, *each.options()] for each in ALL]))
    print("Steps of the cases:", step_checks([[model_of(n), *options_of(n)] for n in NAMES]))
    for model in CLASSIFIERS:
        options = ["--repair", "none", "--no-findings", *model.samples.test_options()]
        report = cli.report("compare", *model.int8_arguments(), *options)
        accuracy = report["accuracy"]
        print(
            f"{model}: top-1 {accuracy['float']:.2%} in float and {accuracy['converted']:.2%} in "
            f"int8, {report['agreement']:.1%} the same, {report['outputs'][0]['sqnr_db']:.1f} dB"
        )


if __name__ == "__main__":
    main()
