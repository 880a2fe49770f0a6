"""The package among other libraries, threads and signals, and the manual's examples."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest
from PIL import Image

from locations import CORPUS, DEMO, ROOT, require
from package import MODEL, PACKAGE_PATH, RECIPE, batches, lowerdeck

ENVIRONMENT = os.environ | {"PYTHONPATH": str(PACKAGE_PATH)}


@pytest.mark.parametrize(
    "order",
    [
        "lowerdeck onnx onnxruntime ai_edge_litert",
        "ai_edge_litert onnxruntime onnx lowerdeck",
        "onnx lowerdeck ai_edge_litert onnxruntime --global",
    ],
)
def test_it_shares_a_process_with_the_other_runtimes(order):
    command = [sys.executable, ROOT / "tests/installing/import_order.py", *order.split()]

    ended = subprocess.run(
        [*command, f"--demo={DEMO}"], env=ENVIRONMENT, capture_output=True, text=True
    )

    assert ended.returncode == 0, ended.stderr


def test_a_repair_that_has_no_hope_does_not_run_all_samples_again():
    photos = require(CORPUS / "samples/photos")
    shown = []

    lowerdeck.convert(
        CORPUS / "onnx/yolox_nano/model.onnx",
        quantize="int8",
        calibration=photos,
        normalize="pixels",
        bgr=True,
        progress=lambda stage, _, total: shown.append((stage, total)),
    )

    # Once as it is and once equalized. Wider tensors are tried on fewer.
    totals = [total for (stage, total), _ in itertools.groupby(shown) if stage == "Calibrating"]
    assert totals.count(max(totals)) <= 2


def test_other_threads_run_meanwhile_and_progress_is_reported():
    stages, ticks = set(), []
    result = lowerdeck.convert(RECIPE, threads=1, progress=lambda stage, *_: stages.add(stage))
    worker = threading.Thread(target=result.compare, kwargs={"try_fixes": True})

    worker.start()
    while worker.is_alive():
        ticks.append(time.monotonic())
        time.sleep(0.005)

    longest = max(later - earlier for earlier, later in itertools.pairwise(ticks))
    assert longest < (ticks[-1] - ticks[0]) / 2
    assert len(stages) > 1


def test_ctrl_c_stops_the_search():
    script = f"""
import lowerdeck
def progress(stage, done, total):
    if stage.startswith("Plan the fixes") or stage.startswith("All fixes"): print(flush=True)
result = lowerdeck.convert({str(RECIPE)!r}, quantize="int4", threads=1, progress=progress)
try:
    result.tune(mixed=True)
except KeyboardInterrupt:
    print("cancelled:", result.best_so_far().tuning["cancelled"])
    raise
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(
        command,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        text=True,
        # A job in the background inherits that it is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)

        assert "cancelled: True" in process.stdout.read()
        assert process.wait() == -signal.SIGINT


def test_notes_are_logged_once(caplog):
    result = lowerdeck.convert(MODEL, quantize="int8", calibration=batches("calibration")[:1])

    notes = result.compare(findings=False).data["notes"]

    assert any("Judged on the calibration data" in note for note in notes)
    assert caplog.messages == [f"note: {note}" for note in notes]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    shutil.copy(MODEL, tmp_path / "model.onnx")
    (tmp_path / "pictures").symlink_to(DEMO / "calibration")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    names = {"loader": batches("calibration"), "test_loader": batches("test")}

    for page in ("docs/python.md", "README.md"):
        examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
        assert examples
        for example in examples:
            exec(compile(example, page, "exec"), names)

    assert Image.open("window.png").width > 1000
