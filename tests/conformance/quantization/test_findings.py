"""Each cause is planted in a healthy model, and must rank first."""

import re
import shlex

import numpy as np
import pytest

import cli
import planted
from closeness import assert_close_to_largest
from models import FASHION, MNIST
from planted import Patient
from runtimes import run_onnx_runtime

# The plant, its cause, a source node, and the first channel where one is to blame.
PLANTS = [
    (planted.wide_channel, "outlier-channel", "conv1", 3),
    (planted.very_wide_channel_before_the_dense_layer, "outlier-channel", "conv2", 11),
    (planted.wide_channel_through_a_depthwise_layer, "outlier-channel", "conv1", 6),
    (planted.large_filter_under_one_scale, "outlier-channel", "conv1", 8),
    (planted.loud_calibration_sample, "outlier-sample", "conv1", None),
    (planted.joined_halves, "shared-scale", "join", 4),
    (planted.large_term_added_and_taken_away, "shared-scale", "sum", None),
    (planted.boxes_with_scores, "shared-scale", "detections", 10),
    (planted.tight_limits, "clipping", "conv2", None),
    (planted.four_bit_layer, "weight-rounding", "conv2", None),
    (planted.large_weights_that_cancel, "weight-rounding", "conv2", None),
    (planted.offset_that_the_bias_takes_back, "mean-shift", "dense", None),
    (planted.faint_channel, "dead-channel", "conv1", 5),
    (planted.empty_channel_with_heavy_weights, "dead-channel", "conv1", 8),
    (planted.empty_channel, "dead-channel", "conv1", 8),
    (planted.tiny_weights_beside_a_bias, "bias-overflow", "conv1", 8),
    (planted.huge_bias_under_one_scale, "bias-overflow", "conv1", 8),
    (planted.overdriven_tanh, "saturated-activation", "relu2", None),
    (planted.range_beyond_a_sigmoid, "saturated-activation", "relu2", None),
    (planted.dim_calibration, "calibration-mismatch", "conv1", None),
    (planted.bright_calibration, "calibration-mismatch", "conv1", None),
    (planted.one_calibration_sample, "calibration-mismatch", None, None),
]
CHANGE_THE_RESULTS = {
    planted.boxes_with_scores,
    planted.overdriven_tanh,
    planted.range_beyond_a_sigmoid,
}


def ill(*plants) -> Patient:
    patient = Patient()
    for plant in plants:
        plant(patient)
    return patient


def findings_of(patient: Patient, folder, *options) -> list[dict]:
    return cli.report("compare", *patient.arguments(folder), *options)["findings"]


def float_results(patient: Patient, path) -> dict[str, np.ndarray]:
    return run_onnx_runtime(patient.save(path), {"x": patient.test[:8]})


@pytest.mark.parametrize(
    ("plant", "cause", "source", "channel"), PLANTS, ids=[row[0].__name__ for row in PLANTS]
)
def test_a_planted_cause_ranks_first(tmp_path, plant, cause, source, channel):
    patient = ill(plant)
    if plant not in CHANGE_THE_RESULTS:
        healthy = float_results(Patient(), tmp_path / "healthy.onnx")
        assert_close_to_largest(float_results(patient, tmp_path / "ill.onnx"), healthy)

    first = findings_of(patient, tmp_path)[0]

    assert first["cause"] == cause, first["text"]
    assert source is None or source in first["sources"]
    assert channel is None or first["channels"][0] == channel


@pytest.mark.parametrize("model", [MNIST, FASHION], ids=str)
def test_a_healthy_model_gets_at_most_two(model):
    report = cli.report("compare", *model.int8_arguments(), *model.samples.test_options())

    assert report["findings_samples"] > 0
    assert len(report["findings"]) <= 2


def test_the_sample_is_named_even_if_it_is_judged_too(tmp_path):
    patient = ill(planted.loud_calibration_sample)
    patient.test = patient.calibration

    assert findings_of(patient, tmp_path)[0]["samples"] == ["calibration.npy[37]"]


def test_the_mean_shift_is_in_the_channel_that_arithmetic_gives(tmp_path):
    patient = ill(planted.offset_that_the_bias_takes_back)
    weights = patient.weights["w3"]
    scales = np.abs(weights).max(axis=1, keepdims=True) / 127
    shifts = (np.round(weights / scales) * scales - weights).sum(axis=1)

    assert findings_of(patient, tmp_path)[0]["channels"][0] == np.abs(shifts).argmax()


def test_a_share_is_what_goes_away_when_the_cause_does(tmp_path):
    def error_of(report: dict) -> float:
        return 10 ** (-report["outputs"][0]["sqnr_db"] / 10)

    patient = Patient()
    patient.scale_channel(1, 3, 8)
    patient.test = patient.test[:64]
    sick = cli.report("compare", *patient.arguments(tmp_path))
    healthy = cli.report("compare", *Patient(test=patient.test).arguments(tmp_path))

    gone = 1 - error_of(healthy) / error_of(sick)
    assert 0.3 < gone < 0.97
    assert sick["findings"][0]["error_share"] == pytest.approx(gone, abs=0.1)


def test_an_early_cause_is_not_blamed_on_later_layers(tmp_path):
    assert [each["layer"] for each in findings_of(ill(planted.wide_channel), tmp_path)] == ["conv1"]


def test_two_causes_that_each_ruin_the_output_are_both_found(tmp_path):
    patient = ill(planted.very_wide_channel_before_the_dense_layer)
    patient.scale_channel(1, 2, 1000)

    found = {(each["layer"], each["channels"][0]) for each in findings_of(patient, tmp_path)[:2]}

    assert found == {("conv1", 2), ("conv2", 11)}


def test_the_worse_of_two_causes_comes_first(tmp_path):
    patient = Patient()
    patient.scale_channel(1, 3, 20)
    patient.scale_channel(2, 11, 80)

    assert findings_of(patient, tmp_path)[0]["layer"] == "conv2"


def test_a_quantized_file_is_examined_without_its_source(tmp_path):
    arguments = ill(planted.wide_channel).arguments(tmp_path)
    cli.succeed("convert", *arguments, "--target", "micro", "-o", tmp_path / "m.tflite")

    report = cli.report("compare", tmp_path / "m.tflite", "--samples", tmp_path / "test.npy")

    first = report["findings"][0]
    assert (first["cause"], first["channels"], first["fixes"]) == ("outlier-channel", [3], [])


def test_findings_do_not_depend_on_the_threads(tmp_path):
    patient = ill(planted.wide_channel, planted.four_bit_layer)

    assert findings_of(patient, tmp_path, "--threads", 1) == findings_of(
        patient, tmp_path, "--threads", 3
    )


def test_the_text_names_the_cause_and_its_fixes_unless_told_not_to(tmp_path):
    arguments = ill(planted.wide_channel).arguments(tmp_path)

    text = cli.succeed("compare", *arguments)

    assert "1. One channel sets the range (outlier-channel)" in text
    assert "Channel 3 of 'conv1'" in text
    assert "Source nodes: conv1, relu1" in text
    assert "Not measured: Equalize channels; int16 here" in text
    assert "Findings" not in cli.succeed("compare", *arguments, "--no-findings")


def sqnr_gain(fix: dict) -> float:
    return fix["after"]["sqnr_db"] - fix["before"]["sqnr_db"]


# The others cost next to nothing, or need other samples, other limits or another model.
CURABLE = [
    planted.wide_channel,
    planted.wide_channel_through_a_depthwise_layer,
    planted.large_filter_under_one_scale,
    planted.loud_calibration_sample,
    planted.joined_halves,
    planted.large_term_added_and_taken_away,
    planted.four_bit_layer,
    planted.offset_that_the_bias_takes_back,
    planted.faint_channel,
    planted.empty_channel_with_heavy_weights,
    planted.huge_bias_under_one_scale,
    planted.range_beyond_a_sigmoid,
]


@pytest.mark.parametrize("plant", CURABLE, ids=lambda plant: plant.__name__)
def test_an_offered_fix_halves_the_error(tmp_path, plant):
    fixes = findings_of(ill(plant), tmp_path, "--try-fixes")[0]["fixes"]

    assert max(sqnr_gain(fix) for fix in fixes if "refusal" not in fix) > 6


def test_a_split_is_measured_part_by_part(tmp_path):
    split = findings_of(ill(planted.boxes_with_scores), tmp_path, "--try-fixes")[0]["fixes"][0]

    before, after = (split[when]["parts"][1] for when in ("before", "after"))
    assert (split["fix"], after["name"]) == ("split-output", "detections[:, 10:20]")
    # A step of the boxes is far above 2, so each score rounds to 0, and its error is all of it.
    assert before["sqnr_db"] == pytest.approx(0, abs=1e-6)
    assert after["sqnr_db"] > 10


def test_the_printed_options_do_what_was_measured(tmp_path):
    patient = ill(planted.wide_channel)
    patient.nodes[0].name = "it's <b>=1"
    arguments = patient.arguments(tmp_path)
    fixes = cli.report("compare", *arguments, "--try-fixes")["findings"][0]["fixes"]

    lines = re.findall("Apply it with (.*)", cli.succeed("compare", *arguments, "--try-fixes"))

    assert len(lines) == len(fixes) == 2
    for line, fix in zip(lines, fixes, strict=True):
        fixed = cli.report("compare", *arguments, *shlex.split(line), "--no-findings")
        assert fixed["outputs"][0]["sqnr_db"] == pytest.approx(fix["after"]["sqnr_db"], abs=0.01)
        assert fixed["flash_bytes"] == fix["after"]["flash_bytes"]


def test_error_in_weights_alone_is_not_offered_wider_activations(tmp_path):
    fixes = findings_of(ill(planted.large_filter_under_one_scale), tmp_path)[0]["fixes"]

    assert "round-weights" in [fix["fix"] for fix in fixes]
    assert "int16" not in [fix.get("activations") for fix in fixes]


def test_limits_that_were_set_by_hand_are_named_as_the_cause(tmp_path):
    first = findings_of(ill(planted.tight_limits), tmp_path)[0]

    assert "set by hand" in first["text"]
    assert first["fixes"] == []


def test_clipped_logits_that_the_softmax_ignores_do_not_hide_the_cause(tmp_path):
    """A logit 15 below 0 gives a probability under 1e-6, since the highest one is above 0."""
    patient = ill(planted.wide_channel)
    patient.weights["w3"] *= 3
    patient.nodes.append(planted.node("Softmax", ["dense"], "probabilities"))

    first = findings_of(patient, tmp_path, "--layer-limits", "dense=-15,90")[0]

    assert (first["cause"], first["layer"]) == ("outlier-channel", "conv1")


def test_attention_that_spreads_below_the_softmax_s_step_is_found(tmp_path):
    """Of 1,000 probabilities the usual one is 1/1000, and an int8 softmax's step is 1/256."""
    random = np.random.default_rng(0)
    samples = random.normal(size=(20, 1, 1000)).astype(np.float32)
    nodes = [
        planted.node("Softmax", ["x"], "attention"),
        planted.node("Gemm", ["attention", "w"], "y"),
    ]
    patient = Patient(nodes, {"w": random.uniform(size=(1000, 4))}, samples, samples)

    first = findings_of(patient, tmp_path, "--try-fixes")[0]

    assert (first["cause"], first["layer"]) == ("saturated-activation", "attention")
    assert sqnr_gain(first["fixes"][0]) > 6


def test_a_fix_that_the_recipe_has_is_not_offered(tmp_path):
    patient = ill(planted.four_bit_layer)

    first = findings_of(patient, tmp_path, "--fix", '{"fix": "round-weights"}')[0]

    assert [(fix["fix"], fix.get("weights")) for fix in first["fixes"]] == [("set-types", "int8")]


@pytest.mark.parametrize(("reach", "causes"), [(1.1, []), (1.5, ["calibration-mismatch"])])
def test_one_value_just_beyond_the_calibration_data_is_no_finding(tmp_path, reach, causes):
    patient = Patient(
        nodes=[planted.node("Gemm", ["x", "w"], "y")],
        weights={"w": np.eye(8)},
        calibration=np.linspace(0, 1, 96, dtype=np.float32).reshape(12, 1, 8),
    )
    patient.test = patient.calibration.copy()
    patient.test[3, 0, 5] = reach

    assert [each["cause"] for each in findings_of(patient, tmp_path)] == causes
