"""Samples from memory, judged by ONNX Runtime and by the same samples in files."""

from collections import UserDict

import numpy as np
import pytest

import cli
from onnx_runtime import onnxruntime
from package import MODEL, batches, demo_arrays, lowerdeck
from task_models import FRAME, save_voice_detector

TWO_INPUTS = """<ir_version: 8, opset_import: ["" : 17]>
g (float[1,3] file, float[1,3] b) => (float[1,3] y) { y = Sub(file, b) }"""
A = np.arange(12, dtype=np.float32).reshape(4, 3)
B = A[::-1] ** 2
LABELS = np.array([2, 0, 1, 1])


class DeviceTensor:
    """As one of PyTorch's that needs a gradient, it is no array until it is detached."""

    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        raise RuntimeError("detach it first")

    def detach(self):
        return self

    def cpu(self):
        return self.array


def reused_buffers():
    a, b, label = np.empty((1, 3), np.float32), np.empty((1, 3), np.float32), np.empty(1, int)
    for a[0], b[0], label[0] in zip(A, B, LABELS, strict=True):
        yield a, b, label


FORMS = {
    "tuples": lambda: zip(A, B, LABELS.tolist(), strict=True),
    "batches": lambda: [[A[:3], B[:3], LABELS[:3]], [A[3:], B[3:], LABELS[3:]]],
    "one dict": lambda: {"b": B, "file": A, "labels": LABELS, "text": "ignored"},
    "mappings": lambda: [(UserDict(b=B, file=A), LABELS)],
    "nested": lambda: [((A, B), LABELS)],
    "tensors": lambda: [tuple(map(DeviceTensor, (A, B, LABELS)))],
    "reused buffers": reused_buffers,
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reaches_the_right_inputs(form, write_onnx):
    predictions = lowerdeck.convert(write_onnx(TWO_INPUTS)).run(FORMS[form]())

    np.testing.assert_array_equal(predictions.output, A - B, strict=True)
    np.testing.assert_array_equal(predictions.float_output, A - B, strict=True)
    np.testing.assert_array_equal(predictions.labels, LABELS, strict=True)


def test_batches_calibrate_as_the_same_arrays_in_a_file(tmp_path):
    np.save(tmp_path / "all.npy", demo_arrays("calibration")[0])
    flags = ["--quantize", "int8", "--calibration", tmp_path / "all.npy"]
    cli.succeed("convert", MODEL, *flags, "-o", tmp_path / "theirs.tflite")

    result = lowerdeck.convert(MODEL, quantize="int8", calibration=iter(batches("calibration")))
    result.save(tmp_path / "ours.tflite")

    assert (tmp_path / "ours.tflite").read_bytes() == (tmp_path / "theirs.tflite").read_bytes()


def test_items_may_be_files(tmp_path, write_onnx):
    np.savez(tmp_path / "z.npz", b=B[:2], a=A[:2])
    np.savez(tmp_path / "a.npz", b=B[2:], a=A[2:])
    result = lowerdeck.convert(write_onnx(TWO_INPUTS.replace("file", "a")))

    predictions = result.run([tmp_path / "z.npz", str(tmp_path / "a.npz")])

    np.testing.assert_array_equal(predictions.output, A - B)
    assert not predictions.has_labels


def test_samples_may_differ_in_size_and_have_any_label(write_onnx):
    text = """<ir_version: 8, opset_import: ["" : 17]>
    g (float[1,n] x) => (float[1,n] y) { y = Neg(x) }"""
    loader = [(A[:2], {"name": ["a", "b"]}), (B[:1, :2], {"name": ["c"]})]

    predictions = lowerdeck.convert(write_onnx(text)).run(loader)

    assert [row.tolist() for row in -predictions.output] == [*A[:2].tolist(), B[0, :2].tolist()]
    assert predictions.labels.tolist() == [{"name": name} for name in "abc"]


def test_the_state_starts_anew_in_each_item(tmp_path):
    model = save_voice_detector(tmp_path / "voice.onnx")
    recordings = np.random.default_rng(0).normal(size=(2, 3, FRAME)).astype(np.float32)
    session = onnxruntime.InferenceSession(model)
    expected = []
    for recording in recordings:
        state = np.zeros((2, 1, 128), np.float32)
        for frame in recording:
            feed = {"input": frame[None], "state": state, "sr": np.array(16000)}
            output, state = session.run(None, feed)
            expected.append(output[0])

    result = lowerdeck.convert(
        model, state={"state": "stateN"}, input_value={"sr": 16000}, dim={"n": FRAME}
    )
    predictions = result.run(list(recordings))

    np.testing.assert_allclose(predictions.output, expected, atol=1e-5)
    np.testing.assert_allclose(predictions.float_output, expected, atol=1e-5)


def test_labels_belong_to_their_own_samples():
    pictures, labels = (array[::30] for array in demo_arrays("test"))
    result = lowerdeck.convert(MODEL, samples=[(pictures, labels)])

    assert result.run().labels.tolist() == labels.tolist()
    assert not result.run(pictures).has_labels
    assert result.compare(pictures, findings=False).data["task"]["truth"] == "float"
    report = result.compare(pictures, labels=labels[::-1], class_names=list("abcdefghij"))
    assert report.metrics["top1"].converted == np.mean(
        result.run().output.argmax(1) == labels[::-1]
    )
    with pytest.raises(lowerdeck.Error, match="3 labels for 10 samples"):
        result.compare(pictures, labels=labels[:3])


def test_numbers_that_are_no_classes_go_only_to_the_metric(caplog):
    samples = [(demo_arrays("test")[0][:2], np.array([7, 5000]))]

    report = lowerdeck.convert(MODEL).compare(samples, metric=lambda each: each.labels.sum())

    assert report.metrics["custom"].converted == 5007
    assert report.data["task"]["truth"] == "float"
    assert "no classes from 0 to 9" in caplog.text


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([], "samples: there are no samples"),
        ([(A, B), (A, B[:, :2])], "samples, item 1: the array is 4×2, but input 'b' is 1×3"),
        ([A], r"it has 1 arrays, but the model has the inputs \['file', 'b'\]"),
        ([{"file": A}], "no array is named after input 'b'"),
        ([(A, B[:2])], "different numbers of samples"),
        ([(A, B, LABELS[:2])], "4 samples, but not as many labels"),
        ([(A, B, LABELS), (A, B)], "only 4 of the 8 samples have a label"),
        ([(A, "words")], "input 'b' needs numbers"),
    ],
)
def test_bad_samples_are_explained(samples, message, write_onnx):
    with pytest.raises(lowerdeck.Error, match=message):
        lowerdeck.convert(write_onnx(TWO_INPUTS)).compare(samples)


@pytest.mark.parametrize("kind", [KeyError, lowerdeck.Error])
def test_an_exception_in_the_loader_arrives_intact(kind):
    mine = kind("mine")

    def loader():
        yield batches("calibration")[0]
        raise mine

    with pytest.raises(kind) as caught:
        lowerdeck.convert(MODEL, quantize="int8", calibration=loader())

    assert caught.value is mine
    assert caught.traceback[-1].name == "loader"
