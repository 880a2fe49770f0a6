"""Any step is an .onnx that passes the checker and computes what the source does."""

import numpy as np
import onnx

import cli
from closeness import sqnr_db
from models import FASHION
from runtimes import run_onnx_runtime


def test_the_middle_of_every_pass_is_a_model(tmp_path):
    np.save(tmp_path / "x.npy", FASHION.probe_inputs)
    options = ["--quantize", "int8", "--calibration", tmp_path / "x.npy", "--io-layout", "source"]
    passes = [
        p["steps"] for p in cli.report("steps", FASHION.path, *options)["passes"] if p["steps"]
    ]
    inputs = {"image": FASHION.probe_inputs[:2]}
    (expected,) = run_onnx_runtime(FASHION.path, inputs).values()
    files = set()

    for step in [0, *(steps[len(steps) // 2]["number"] for steps in passes)]:
        cli.succeed("convert", FASHION.path, *options, "--step", step, "-o", tmp_path / "m.onnx")

        onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)
        (actual,) = run_onnx_runtime(tmp_path / "m.onnx", inputs).values()
        if step >= passes[-1][0]["number"]:
            assert sqnr_db(actual, expected) > 20
        else:
            np.testing.assert_allclose(actual, expected, atol=1e-4)
        files.add((tmp_path / "m.onnx").read_bytes())
    assert len(files) == len(passes) + 1


def test_a_step_that_is_not_there_and_a_tflite_are_refused(tmp_path):
    late = cli.call("convert", FASHION.path, "--step", 9999, "-o", tmp_path / "m.onnx")
    tflite = cli.call("convert", FASHION.path, "--step", 1, "-o", tmp_path / "m.tflite")

    assert (late.returncode, tflite.returncode) == (1, 2)
    assert "no step 9999" in late.stderr
    assert not list(tmp_path.iterdir())
