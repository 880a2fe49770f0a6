"""compare judges a model at its task. TFLite Micro runs it, and NumPy or pycocotools scores it."""

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import cli
from detections import LEAST_SCORE, LEAST_TRUE_SCORE, detections
from exports import export
from models import FASHION
from runtimes import run_micro, run_onnx_runtime
from task_models import CELLS, CLASSES, SIDE, normal, save_text_model

STRIDES = (8, 16, 32)


class Trial:
    """A small model in int8: the report, and the first outputs of both files in real runtimes."""

    def __init__(self, folder, text: str, constants: dict, inputs: dict, *options):
        source = save_text_model(folder / "m.onnx", text, constants)
        np.savez(folder / "x.npz", **inputs)
        settings = ["--quantize", "int8", "--repair", "none", "--calibration", folder / "x.npz"]
        self.arguments = [source, "--io-layout", "source", "--no-findings", *settings, *options]
        self.report = cli.report("compare", *self.arguments)
        tflite = export(source, folder / "m.tflite", *settings, "--min-sqnr=-99")
        self.expected = next(iter(run_onnx_runtime(source, inputs).values()))
        self.actual = next(iter(run_micro(tflite, inputs).values()))

    def metric(self, name: str) -> float:
        return self.report["task"]["metrics"][name]["converted"]

    def scores(self) -> list[float]:
        return [each["score"] for each in self.report["per_sample"]]


def grid(anchors: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cell as (x, y), and its stride."""
    rows = [
        (x, y, stride)
        for stride in STRIDES
        for _ in range(anchors)
        for y in range(SIDE // stride)
        for x in range(SIDE // stride)
    ]
    return np.array(rows)[:, :2], np.array(rows)[:, 2:]


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def raw_yolox(rows: np.ndarray) -> np.ndarray:
    cells, strides = grid()
    boxes = [(rows[:, :2] + cells) * strides, np.exp(rows[:, 2:4]) * strides]
    return np.hstack([*boxes, sigmoid(rows[:, 4:])])


def raw_yolov5(rows: np.ndarray) -> np.ndarray:
    cells, strides = grid(3)
    stock = [10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119, 116, 90, 156, 198, 373, 326]
    counts = np.repeat([(SIDE // stride) ** 2 for stride in STRIDES], 3)
    anchors, rows = np.repeat(np.reshape(stock, (9, 2)), counts, 0), sigmoid(rows)
    boxes = [(2 * rows[:, :2] - 0.5 + cells) * strides, (2 * rows[:, 2:4]) ** 2 * anchors]
    return np.hstack([*boxes, rows[:, 4:]])


def yolov8(rows: np.ndarray) -> np.ndarray:
    return np.insert(rows.T, 4, 1, axis=1)


def coco_figures(truths: list, found: list, crowds=()) -> tuple[float, float]:
    """`crowds` are indices among all true boxes."""

    def dataset(pictures: list) -> COCO:
        boxes = [
            {"image_id": index, "category_id": label, "score": score, "iscrowd": 0, "area": 1}
            | {"bbox": [*corners[:2], *(corners[2:] - corners[:2])]}
            for index, picture in enumerate(pictures)
            for score, label, corners in picture
        ]
        coco = COCO()
        coco.dataset = {
            "images": [{"id": index} for index in range(len(pictures))],
            "categories": [{"id": label} for label in range(CLASSES)],
            "annotations": [box | {"id": index + 1} for index, box in enumerate(boxes)],
        }
        coco.createIndex()
        return coco

    truth = dataset(truths)
    for index in crowds:
        truth.anns[index + 1]["iscrowd"] = 1
    evaluation = COCOeval(truth, dataset(found), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[0], evaluation.stats[1]


@pytest.mark.parametrize(
    ("shape", "function", "decode"),
    [
        ((CELLS, 5 + CLASSES), "Identity", raw_yolox),
        ((3 * CELLS, 5 + CLASSES), "Identity", raw_yolov5),
        ((CELLS, 5 + CLASSES), "Sigmoid", lambda rows: rows),
        ((4 + CLASSES, CELLS), "Sigmoid", yolov8),
    ],
    ids=["raw YOLOX", "raw YOLOv5", "decoded", "YOLOv8"],
)
def test_a_detectors_ap_is_that_of_pycocotools(shape, function, decode, tmp_path):
    size = shape[0] * shape[1]
    text = f"""(float[1,3,{SIDE},{SIDE}] x) => (float[1,{shape[0]},{shape[1]}] y)
        <int64[3] s = {{1, {shape[0]}, {shape[1]}}}> {{
        c = Conv<strides=[{SIDE},{SIDE}], dilations=[21,21]>(x, w)
        r = Reshape(c, s) y = {function}(r) }}"""
    inputs = {"x": normal(0, 5, 1, 3, SIDE, SIDE)}
    trial = Trial(tmp_path, text, {"w": normal(1, size, 3, 4, 4, scale=0.2)}, inputs)

    truths = [detections(decode(each[0]), LEAST_TRUE_SCORE)[:100] for each in trial.expected]
    found = [detections(decode(each[0]), LEAST_SCORE)[:100] for each in trial.actual]
    ap, ap50 = coco_figures(truths, found)

    assert (trial.report["task"]["kind"], trial.report["task"]["guessed"]) == ("detect", True)
    assert 0.3 < ap < 0.995
    assert (trial.metric("ap"), trial.metric("ap50")) == pytest.approx((ap, ap50), abs=1e-3)
    assert trial.metric("boxes_kept") + trial.metric("boxes_lost") == sum(map(len, truths))


def test_a_mask_has_the_iou_of_all_samples_together(tmp_path):
    text = "(float[1,3,16,16] x) => (float[1,1,16,16] y) { c = Conv(x, w) y = Sigmoid(c) }"
    trial = Trial(tmp_path, text, {"w": normal(1, 1, 3, 1, 1)}, {"x": normal(0, 8, 1, 3, 16, 16)})

    truth, found = trial.expected > 0.5, trial.actual > 0.5

    assert trial.report["task"]["kind"] == "segment"
    assert trial.metric("iou") == pytest.approx((truth & found).sum() / (truth | found).sum())
    assert trial.metric("iou") < 1
    each = [(a & b).sum() / (a | b).sum() for a, b in zip(truth, found, strict=True)]
    assert trial.scores() == pytest.approx(each)


def dense_trial(folder, columns: int, last: str, *options) -> Trial:
    text = f"""(float[1,12,8] x, float[1,12] attention_mask)
        => (float[1,12,{columns}] y, float[1,12] z)
        {{ m = MatMul(x, w) y = {last}(m) z = Neg(attention_mask) }}"""
    mask = (np.arange(12) < np.arange(2, 42)[:, None, None] % 12 + 1).astype(np.float32)
    inputs = {"x": normal(0, 40, 1, 12, 8), "attention_mask": mask}
    trial = Trial(folder, text, {"w": normal(1, 8, columns)}, inputs, *options)
    trial.mask = mask.astype(bool)
    return trial


def test_frames_agree_at_a_half(tmp_path):
    trial = dense_trial(tmp_path, 1, "Sigmoid")

    assert trial.report["task"]["kind"] == "frames"
    agreement = ((trial.actual > 0.5) == (trial.expected > 0.5)).mean()
    assert trial.metric("agreement") == pytest.approx(agreement)
    gaps = np.abs(trial.actual - trial.expected).max((1, 2, 3))
    assert trial.scores() == pytest.approx(1 - gaps, abs=1e-5)


def test_embeddings_leave_out_padding(tmp_path):
    trial = dense_trial(tmp_path, 16, "Identity", "--task", "embed")

    means = [(each * trial.mask[..., None]).sum((1, 2)) for each in (trial.expected, trial.actual)]
    units = [each / np.linalg.norm(each, axis=1, keepdims=True) for each in means]
    nearest = [(each @ each.T - 3 * np.eye(len(each))).argmax(1) for each in units]

    assert trial.scores() == pytest.approx((units[0] * units[1]).sum(1), abs=1e-6)
    assert trial.metric("cosine") == pytest.approx(np.mean(trial.scores()))
    assert trial.metric("neighbours_kept") == pytest.approx((nearest[0] == nearest[1]).mean())


def test_tokens_have_an_agreement_and_a_divergence(tmp_path):
    trial = dense_trial(tmp_path, 50, "Identity", "--task", "tokens")

    truth, found = (each[trial.mask].astype(float) for each in (trial.expected, trial.actual))
    logs = [each - np.log(np.exp(each).sum(1, keepdims=True)) for each in (truth, found)]

    assert trial.metric("agreement") == pytest.approx((truth.argmax(1) == found.argmax(1)).mean())
    divergence = (np.exp(logs[0]) * (logs[0] - logs[1])).sum(1).mean()
    assert trial.metric("kl") == pytest.approx(divergence, rel=1e-3)


def test_restored_sound_has_an_si_sdr(tmp_path):
    trial = dense_trial(tmp_path, 16, "Identity", "--task", "restore")

    truth, found = (each.reshape(40, -1).astype(float) for each in (trial.expected, trial.actual))
    along = truth * ((truth * found).sum(1) / (truth**2).sum(1))[:, None]

    figures = 10 * np.log10((along**2).sum(1) / ((found - along) ** 2).sum(1))
    assert trial.metric("si_sdr") == pytest.approx(figures.mean(), abs=0.01)


def test_a_restored_picture_has_a_psnr(tmp_path):
    text = "(float[1,3,16,16] x) => (float[1,3,16,16] y) { c = Conv(x, w) y = Sigmoid(c) }"
    inputs = {"x": normal(0, 8, 1, 3, 16, 16)}
    trial = Trial(tmp_path, text, {"w": normal(1, 3, 3, 1, 1)}, inputs, "--task", "restore")

    errors = ((trial.actual - trial.expected) ** 2).mean((1, 2, 3, 4))

    assert trial.metric("psnr") == pytest.approx((-10 * np.log10(errors)).mean(), abs=0.01)


def test_a_classifiers_top1_is_its_accuracy():
    arguments = [*FASHION.int8_arguments(), *FASHION.samples.test_options(), "--no-findings"]
    (scores,) = run_onnx_runtime(FASHION.path, {"image": FASHION.test_inputs}).values()

    task = cli.report("compare", *arguments)["task"]

    hits = np.argsort(-scores[:, 0])[:, :5] == FASHION.samples.labels()[:, None]
    assert task["kind"] == "classify"
    assert task["metrics"]["top1"]["float"] == pytest.approx(hits[:, 0].mean())
    assert task["metrics"]["top5"]["float"] == pytest.approx(hits.any(1).mean())


def test_gates_take_any_metric_and_name_the_others(tmp_path):
    trial = dense_trial(tmp_path, 50, "Identity", "--task", "tokens")
    command = ["compare", *trial.arguments]

    cli.succeed(*command, "--min-metric", "agreement=0.5", "--max-metric", "kl=1")

    assert "KL divergence is" in cli.refusal(*command, "--max-metric", "kl=0", status=3)
    assert "tokens has agreement, kl" in cli.refusal(*command, "--min-metric", "ap=0.5")


def test_an_unclear_model_gets_no_task_and_a_wrong_one_is_refused(tmp_path):
    trial = dense_trial(tmp_path, 16, "Identity")

    assert trial.report["task"]["kind"] is None
    assert trial.scores() == [each["sqnr_db"] for each in trial.report["per_sample"]]
    assert "does not suit" in cli.refusal("compare", *trial.arguments, "--task", "detect")
