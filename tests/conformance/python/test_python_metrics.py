"""Comparing and tuning, with and without the user's metric."""

import html
import threading

import numpy as np
import pytest

import cli
from package import MODEL, RECIPE, batches, demo_arrays, lowerdeck
from runtimes import run_litert_reference, run_onnx_runtime


def true_class_score(predictions):
    return predictions.output[np.arange(len(predictions.labels)), predictions.labels].mean()


def distance(predictions):
    return np.abs(predictions.output - predictions.float_output).mean()


def closeness(predictions):
    return -distance(predictions)


@pytest.fixture(scope="module")
def int4():
    """Few samples keep the search short, and int4 leaves it much to win."""
    pictures, labels = demo_arrays("calibration")
    loader = [(pictures[::8], labels[::8])]
    return lowerdeck.convert(MODEL, quantize="int4", repair="none", calibration=loader)


def test_the_report_is_that_of_the_command_line(tmp_path):
    expected = cli.report("compare", RECIPE, "--min-sqnr", "5", "--report", tmp_path / "a.html")

    report = lowerdeck.convert(RECIPE).compare(min_sqnr=5)

    assert report.data == expected
    assert report.html == (tmp_path / "a.html").read_text()
    assert html.escape(report.html) in report._repr_html_()
    assert "Converted top-1" in str(report)


def test_compare_reports_the_metric_of_the_real_runtimes(tmp_path):
    pictures, labels = (array[::5] for array in demo_arrays("test"))
    result = lowerdeck.convert(RECIPE)
    result.save(tmp_path / "a.tflite")
    on_device = run_litert_reference(
        tmp_path / "a.tflite", {"image": pictures.reshape(-1, 1, 28, 28, 1)}
    )
    in_float = run_onnx_runtime(MODEL, {"image": pictures[:, None]})
    converted, source = (
        outputs["probabilities"][np.arange(60), 0, labels].mean()
        for outputs in (on_device, in_float)
    )

    report = result.compare(
        [(pictures, labels)], metric=true_class_score, findings=False, min_metric={"custom": 0.999}
    )

    assert report.metrics["custom"].converted == pytest.approx(converted, abs=1e-6)
    assert report.metrics["custom"].in_float == pytest.approx(source, abs=1e-6)
    assert abs(converted - source) > 1e-5
    assert f"true_class_score is {converted:.3f}" in report.misses[0]
    assert not report.passed
    assert "true_class_score" in report.html


def test_a_metric_needs_no_known_task(write_onnx):
    text = """<ir_version: 8, opset_import: ["" : 17]>
    g (float[1,2,3] x) => (float[1,2,3] y) { y = Abs(x) }"""
    samples = np.arange(-12, 12, dtype=np.float32).reshape(4, 2, 3)

    report = lowerdeck.convert(write_onnx(text)).compare(
        samples, metric=lambda each: each.output.sum(), max_metric={"custom": 144}
    )

    assert report.data["task"]["kind"] is None
    assert report.metrics == {"custom": lowerdeck.Score(144, 144)}
    assert report.passed


def test_tuning_finds_the_recipe_of_the_command_line(int4, tmp_path):
    int4.save_recipe(tmp_path / "given.json")
    expected = cli.report("tune", tmp_path / "given.json", "-o", tmp_path / "tuned.json")
    cli.succeed("convert", tmp_path / "tuned.json", "-o", tmp_path / "theirs.tflite")

    tuned = int4.tune()
    tuned.save(tmp_path / "ours.tflite")

    assert tuned.tuning["trials"] == expected["trials"] != []
    assert (tmp_path / "ours.tflite").read_bytes() == (tmp_path / "theirs.tflite").read_bytes()


def test_the_metric_steers_the_search(int4):
    unseen = batches("test")[:2]

    nearer = int4.tune(metric=closeness, samples=unseen)
    further = int4.tune(metric=distance)

    given, near, far = (distance(each.run(unseen)) for each in (int4, nearer, further))
    assert near < given
    assert near < far
    assert nearer.tuning["fixes"] != further.tuning["fixes"]
    judged = nearer.tuning["judged"]
    figures = [judged[when]["task"]["metrics"]["custom"]["converted"] for when in judged]
    assert figures == pytest.approx([-given, -near])


def test_the_metric_chooses_the_mixture(int4):
    tuning = int4.tune(metric=distance, mixed=True).tuning

    figures = [point["task"]["metrics"]["custom"]["converted"] for point in tuning["points"]]
    assert len(set(figures)) > 2
    assert figures[tuning["chosen"]] == max(figures)


def test_tuning_gives_the_metric_each_sample_with_its_label_on_the_callers_thread(int4):
    everything = int4.run()
    calls = []

    def metric(predictions):
        calls.append((threading.current_thread(), predictions))
        if len(calls) == 4:
            raise KeyboardInterrupt
        return 0

    with pytest.raises(KeyboardInterrupt):
        int4.tune(metric=metric)

    for thread, each in calls:
        assert thread is threading.current_thread()
        np.testing.assert_array_equal(each.labels, everything.labels[each.indices])
        np.testing.assert_array_equal(each.float_output, everything.float_output[each.indices])
    best = int4.best_so_far()
    assert best.tuning["cancelled"]
    assert best.tuning["trials"]


@pytest.mark.parametrize("method", ["compare", "tune"])
def test_an_exception_in_the_metric_arrives_intact(method, int4):
    mine = ZeroDivisionError("mine")

    def metric(_):
        raise mine

    with pytest.raises(ZeroDivisionError) as caught:
        getattr(int4, method)(metric=metric)

    assert caught.value is mine
    assert caught.traceback[-1].name == "metric"
    assert [thread for thread in threading.enumerate() if thread.name == "lowerdeck"] == []


@pytest.mark.parametrize("figure", [float("nan"), None, "0.5", np.ones(3)])
def test_a_metric_must_give_a_number(figure, int4):
    with pytest.raises(lowerdeck.Error, match="must give a finite number"):
        int4.compare(metric=lambda _: figure)


def test_missing_labels_are_explained(int4):
    with pytest.raises(lowerdeck.Error, match="these samples have no labels"):
        int4.compare(demo_arrays("test")[0][:2], metric=true_class_score)
