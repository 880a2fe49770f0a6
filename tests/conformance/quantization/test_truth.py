"""With truth files, both models are judged against those."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

import cli
from detections import LEAST_SCORE, LEAST_TRUE_SCORE, detections
from exports import export
from locations import CORPUS, DEMO, require
from runtimes import run_micro, run_onnx_runtime
from task_models import SIDE, normal, save_detector, save_text_model
from test_tasks import coco_figures, raw_yolox

WIDTH, HEIGHT = 256, 128  # A letterbox shrinks it fourfold, and puts it 16 rows down.
INT8 = ["--quantize", "int8", "--repair", "none"]


def save_pictures(folder, count: int, size=(WIDTH, HEIGHT)) -> list[Image.Image]:
    folder.mkdir()
    blocks = np.random.default_rng(0).integers(0, 256, (count, 4, 8, 3), np.uint8)
    pictures = [Image.fromarray(each).resize(size, Image.Resampling.BICUBIC) for each in blocks]
    for index, picture in enumerate(pictures):
        picture.save(folder / f"{index}.png")
    return pictures


def stacked(pictures) -> dict:
    return {"x": np.array(pictures, np.float32).transpose(0, 3, 1, 2)[:, None]}


class Detector:
    """The truth is float's sure boxes, moved a little, in the pixels of the files."""

    def __init__(self, folder):
        model = save_detector(folder / "m.onnx")
        pictures = save_pictures(folder / "pictures", 4)
        options = [*INT8, "--normalize", "pixels", "--resize", "letterbox"]
        options += ["--calibration", folder / "pictures"]
        self.compare = ["compare", model, *options, "--no-findings"]
        tflite = export(model, folder / "m.tflite", *options)
        inputs = stacked(
            [ImageOps.pad(p, (SIDE, SIDE), Image.Resampling.BILINEAR) for p in pictures]
        )
        outputs = [run_onnx_runtime(model, inputs)["y"], run_micro(tflite, inputs)["y"]]

        def in_files(rows, least):
            boxes = detections(raw_yolox(rows[0]), least)[:100]
            return [(s, label, (corners - [0, 16, 0, 16]) * 4) for s, label, corners in boxes]

        self.found = [[in_files(rows, LEAST_SCORE) for rows in side] for side in outputs]
        self.truths = [
            [
                (1, int(label), corners + np.array([2, 1, 2, 1]))
                for _, label, corners in in_files(rows, LEAST_TRUE_SCORE)
                if corners.min() > 0 and corners[2] < WIDTH and corners[3] < HEIGHT
            ]
            for rows in outputs[0]
        ]

    def assert_precision(self, report: dict, crowds=()) -> None:
        for side, found in zip(("float", "converted"), self.found, strict=True):
            ap, ap50 = coco_figures(self.truths, found, crowds)
            metrics = report["task"]["metrics"]
            assert 0.05 < ap < 0.95
            assert (metrics["ap"][side], metrics["ap50"][side]) == pytest.approx(
                (ap, ap50), abs=1e-3
            )

    def coco(self, ids: list[int], crowds=()) -> dict:
        boxes = [(i, *box[1:]) for i, picture in enumerate(self.truths) for box in picture]
        return {
            "images": [{"id": 7 * i, "file_name": f"{i}.png"} for i in range(len(self.truths))],
            "categories": [{"id": i, "name": f"<kind {i}>"} for i in ids],
            "annotations": [
                {"image_id": 7 * i, "category_id": ids[label], "iscrowd": int(index in crowds)}
                | {"bbox": [*corners[:2], *(corners[2:] - corners[:2])]}
                for index, (i, label, corners) in enumerate(boxes)
            ],
        }


@pytest.fixture(scope="module")
def detector(tmp_path_factory) -> Detector:
    return Detector(tmp_path_factory.mktemp("detector"))


@pytest.mark.parametrize(("ids", "unused"), [([1, 2, 3], []), ([5, 20, 90], []), ([1, 2, 3], [0])])
def test_coco_annotations_give_the_ap_of_pycocotools(detector, tmp_path, ids, unused):
    coco = detector.coco(ids, crowds=(0, 3))
    coco["categories"] += [{"id": i, "name": "all things"} for i in unused]
    (tmp_path / "truth.json").write_text(json.dumps(coco), "utf-8-sig")
    page = tmp_path / "r.html"

    report = cli.report(*detector.compare, "--labels", tmp_path / "truth.json", "--report", page)

    detector.assert_precision(report, crowds=(0, 3))
    assert "&#60;kind " in page.read_text()


def test_yolo_files_give_the_same(detector, tmp_path):
    for index, boxes in enumerate(detector.truths):
        rows = [
            (k, *np.r_[(c[:2] + c[2:]) / 2, c[2:] - c[:2]] / ([WIDTH, HEIGHT] * 2))
            for _, k, c in boxes
        ]
        (tmp_path / f"{index}.txt").write_text(
            "".join(" ".join(map(str, row)) + "\r\n" for row in rows)
        )

    detector.assert_precision(cli.report(*detector.compare, "--labels", tmp_path))

    (tmp_path / "1.txt").write_text("0 0.5 0.5 0.1 0.1\n1 120 40 30 30\n")
    assert "1.txt: line 2: '120' is not a fraction" in cli.refusal(
        *detector.compare, "--labels", tmp_path
    )


def test_annotations_that_lack_a_picture_are_refused(detector, tmp_path):
    coco = detector.coco([1, 2, 3])
    del coco["images"][2]
    (tmp_path / "truth.json").write_text(json.dumps(coco))

    assert "names '2.png' 0 times" in cli.refusal(
        *detector.compare, "--labels", tmp_path / "truth.json"
    )


def test_the_report_holds_the_pictures_only_when_asked(detector, tmp_path):
    def sizes(*options) -> list[int]:
        cli.succeed(*detector.compare, "--report", tmp_path / "r.html", *options)
        parts = (tmp_path / "r.html").read_text().split("data:image/png;base64,")[1:]
        return [part.index('"') for part in parts]

    assert len(sizes()) == 6
    assert max(sizes()) < 500 < 2000 < min(sizes("--report-samples"))


def picture_trial(folder, channels: int, last: str, *options):
    """Returns the command, and the outputs of both files."""
    text = f"""(float[1,3,16,16] x) => (float[1,{channels},16,16] y) {{
        c = Conv(x, w) y = {last}(c) }}"""
    weights = normal(3, channels, 3, 1, 1, scale=0.01)
    model = save_text_model(
        folder / "m.onnx", text, {"w": weights - weights.mean(1, keepdims=True)}
    )
    inputs = stacked(save_pictures(folder / "pictures", 3, (16, 16)))
    settings = [*INT8, "--normalize", "pixels", "--calibration", folder / "pictures"]
    tflite = export(model, folder / "m.tflite", *settings)
    (folder / "truth").mkdir()
    command = ["compare", model, *settings, "--labels", folder / "truth", *options]
    return command, run_onnx_runtime(model, inputs)["y"][:, 0], run_micro(tflite, inputs)["y"][:, 0]


@pytest.mark.parametrize("white", [1, 255])
def test_a_foreground_is_held_against_its_masks(tmp_path, white):
    command, *outputs = picture_trial(tmp_path, 1, "Sigmoid")
    truth = np.roll(outputs[0][:, 0] > 0.5, 1, axis=2)
    for index, mask in enumerate(truth):
        twice = np.kron(mask, np.full((2, 2), white)).astype(np.uint8)
        Image.fromarray(twice).save(tmp_path / "truth" / f"{index}.png")

    iou = cli.report(*command)["task"]["metrics"]["iou"]

    masks = [each[:, 0] > 0.5 for each in outputs]
    expected = [(truth & mask).sum() / (truth | mask).sum() for mask in masks]
    assert [iou["float"], iou["converted"]] == pytest.approx(expected)
    (tmp_path / "truth/1.png").unlink()
    assert "no file is named like '1.png'" in cli.refusal(*command)


def test_a_palette_gives_the_classes_and_255_is_left_out(tmp_path):
    command, *outputs = picture_trial(tmp_path, 3, "Softmax<axis=1>", "--task", "segment")
    truth = np.roll(outputs[0].argmax(1), 1, axis=2).astype(np.uint8)
    truth[:, :3] = 255
    for index, mask in enumerate(truth):
        picture = Image.fromarray(mask)
        picture.putpalette(np.random.default_rng(0).integers(0, 256, 768).tolist())
        picture.save(tmp_path / "truth" / f"{index}.png")

    iou = cli.report(*command)["task"]["metrics"]["iou"]

    def mean_iou(output):
        pairs = [(truth[:, 3:] == k, output.argmax(1)[:, 3:] == k) for k in range(3)]
        return np.mean([(a & b).sum() / (a | b).sum() for a, b in pairs if (a | b).any()])

    assert [iou["float"], iou["converted"]] == pytest.approx(list(map(mean_iou, outputs)))


def test_a_restored_picture_is_held_against_its_pair(tmp_path):
    command, *outputs = picture_trial(tmp_path, 3, "Sigmoid", "--task", "restore")
    truth = np.clip(outputs[0] * 255 + normal(0, 3, 3, 16, 16, scale=3), 0, 255).astype(np.uint8)
    for index, picture in enumerate(truth):
        Image.fromarray(picture.transpose(1, 2, 0)).save(tmp_path / "truth" / f"{index}.bmp")

    psnr = cli.report(*command)["task"]["metrics"]["psnr"]

    expected = [
        -10 * np.log10(((each - truth / 255) ** 2).mean((1, 2, 3))).mean() for each in outputs
    ]
    assert [psnr["float"], psnr["converted"]] == pytest.approx(expected, abs=1e-3)


def test_class_names_number_the_folders_that_are_there(tmp_path):
    names = sorted(path.name for path in (DEMO / "test").iterdir())
    (tmp_path / "names.txt").write_text("\r\n".join(names) + "\r\n\r\n", "utf-16")
    for name in names[-2:]:
        shutil.copytree(DEMO / "test" / name, tmp_path / "two" / name)
    options = ["--samples", tmp_path / "two", "--class-names", tmp_path / "names.txt"]

    report = cli.report("compare", DEMO / "fashion.recipe.json", *options, "--no-findings")

    top1, top5 = (report["task"]["metrics"][name] for name in ("top1", "top5"))
    assert 0.8 < top1["float"] <= top5["float"]
    assert top1["drop_interval"] == report["accuracy"]["drop_interval"]


def test_a_detector_with_a_high_sqnr_is_still_repaired(tmp_path):
    """UltraFace's empty boxes give plain int8 over 40 dB, while its faces are far off."""
    photos = sorted(require(CORPUS / "samples/photos").iterdir())
    for name, part in (("a", photos[::2]), ("b", photos[1::2])):
        (tmp_path / name).mkdir()
        for photo in part:
            shutil.copy(photo, tmp_path / name)
    compare = ["compare", CORPUS / "onnx/ultraface_rfb320/model.onnx", "--quantize", "int8"]
    compare += [
        "--mean",
        127,
        "--std",
        128,
        "--calibration",
        tmp_path / "a",
        "--samples",
        tmp_path / "b",
    ]

    plain = cli.report(*compare, "--repair", "none", "--try-fixes")
    repaired = cli.report(*compare, "--no-findings")

    assert min(output["sqnr_db"] for output in plain["outputs"]) > 40
    assert (plain["task"]["harm"], plain["findings"][0]["harm"]) == ("severe", "severe")
    assert repaired["task"]["metrics"]["ap"]["converted"] > 0.85
    assert sum(finding["error_share"] for finding in plain["findings"]) <= 1 + 1e-9
    for fix in (
        fix for finding in plain["findings"] for fix in finding["fixes"] if fix["recommended"]
    ):
        before, after = (fix[k]["task"]["metrics"]["ap"]["converted"] for k in ("before", "after"))
        assert after >= before
