"""Sound is cut into frames, and each model carries its own state through them."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

import cli
from locations import CORPUS, require
from runtimes import run_micro, run_onnx_runtime
from task_models import FRAME, noise_codes, normal, save_text_model, save_voice_detector, save_wav
from tflite_file import read_tflite

HOP = 512
PORTS = ["--input-shape", f"input=1,{FRAME}", "--input-value", "sr=16000"]
STREAM = [*PORTS, "--hop", HOP, "--state", "state=stateN"]


@pytest.fixture
def hear(tmp_path):
    """Returns what a model with an input of this length is fed."""

    def run(length, samples: Path, *options) -> np.ndarray:
        text = f"(float[1,{length}] x) => (float[1,{length}] y) {{ y = Identity(x) }}"
        model = save_text_model(tmp_path / "echo.onnx", text, {})
        cli.succeed("run", model, "--inputs", samples, "-o", tmp_path / "fed.npz", *options)
        return np.load(tmp_path / "fed.npz")["y"]

    return run


def frames_of(sound: np.ndarray, length: int = FRAME, hop: int = HOP) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(sound, length)[::hop, None]


def carried(run, sounds: list[np.ndarray], zeros: np.ndarray) -> np.ndarray:
    """`run` takes a frame and a state, and gives the output and the next state."""
    outputs = []
    for sound in sounds:
        state = zeros
        for frame in frames_of(sound):
            output, state = run(frame, state)
            outputs.append(output)
    return np.array(outputs)


def in_onnx_runtime(model: Path, sounds: list[np.ndarray]) -> np.ndarray:
    def run(frame, state):
        inputs = {"input": frame[None], "state": state[None], "sr": np.array([16000])}
        outputs = run_onnx_runtime(model, inputs)
        return outputs["output"][0], outputs["stateN"][0]

    return carried(run, sounds, np.zeros((2, 1, 128), np.float32))


@pytest.fixture
def recordings(tmp_path) -> list[np.ndarray]:
    codes = [noise_codes(seed, 12_000 + seed) for seed in (1, 2)]
    for name, each in zip("ab", codes, strict=True):
        save_wav(tmp_path / "sound" / f"{name}.wav", each)
    return [(each[:, 0] / 32768).astype(np.float32) for each in codes]


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", "PCM_16"), ("a.WAV", "PCM_24"), ("a.wav", "FLOAT"), ("a.flac", "PCM_16")],
)
def test_frames_start_at_zero_and_an_incomplete_one_is_dropped(hear, tmp_path, name, subtype):
    codes = noise_codes(0, 27, channels=2)
    soundfile.write(tmp_path / name, codes / 32768 if subtype == "FLOAT" else codes, 8000, subtype)

    fed = hear(8, tmp_path / name, "--hop", 5)

    assert fed.shape == (4, 1, 8)
    np.testing.assert_array_equal(fed, frames_of(codes.mean(axis=1) / 32768, 8, 5))


def test_without_a_hop_a_file_is_cut_or_padded(hear, tmp_path):
    save_wav(tmp_path / "s/long.wav", np.full((6, 1), 16384))
    save_wav(tmp_path / "s/short.wav", np.full((2, 1), -8192))

    assert hear(4, tmp_path / "s")[:, 0].tolist() == [[0.5] * 4, [-0.25, -0.25, 0, 0]]


def test_resampling_keeps_a_low_tone_and_removes_one_that_the_rate_cannot_hold(hear, tmp_path):
    def tone(hertz: int, rate: int) -> np.ndarray:
        return 0.4 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)

    both = np.round((tone(440, 44100) + tone(12000, 44100)) * 32768)[:, None]

    fed = hear("n", save_wav(tmp_path / "a.wav", both, 44100), "--sample-rate", 16000)

    assert fed.shape == (1, 16000)
    np.testing.assert_allclose(fed[0, 200:-200], tone(440, 16000)[200:-200], atol=1e-4)


def test_bad_sound_is_refused_with_its_cause(tmp_path):
    model = save_voice_detector(tmp_path / "m.onnx")
    save_wav(tmp_path / "s/a.wav", noise_codes(0, 2000))
    run = ["run", model, "--inputs", tmp_path / "s", "-o", tmp_path / "o.npz"]

    hints = cli.refusal(*run)
    assert "--state state=stateN" in hints
    assert "--input-value sr=" in hints
    assert "no output 'h'" in cli.refusal(*run, *PORTS, "--state", "state=h")
    assert "the output is 1×1" in cli.refusal(*run, *PORTS, "--state", "state=output")
    save_wav(tmp_path / "s/b.wav", noise_codes(0, 2000), 8000)
    assert "b.wav: it has 8000 Hz" in cli.refusal(*run, *STREAM)
    (tmp_path / "s/b.wav").write_text("not sound")
    assert "b.wav: cannot decode" in cli.refusal(*run, *STREAM)
    run[3] = save_wav(tmp_path / "short.wav", noise_codes(0, 100))
    assert "shorter than one frame" in cli.refusal(*run, *STREAM)


def test_the_state_starts_from_zeros_in_each_file(tmp_path, recordings):
    model = save_voice_detector(tmp_path / "m.onnx")

    cli.succeed("run", model, "--inputs", tmp_path / "sound", "-o", tmp_path / "o.npz", *STREAM)

    expected = in_onnx_runtime(model, recordings)
    np.testing.assert_allclose(np.load(tmp_path / "o.npz")["output"], expected, atol=1e-6)


@pytest.mark.parametrize("repair", ["none", "auto"])
def test_compare_shows_the_drift_of_a_board_that_copies_its_state(tmp_path, recordings, repair):
    model, tflite = save_voice_detector(tmp_path / "m.onnx"), tmp_path / "m.tflite"
    options = [*STREAM, "--quantize", "int8", "--target", "micro", "--repair", repair]
    options += ["--calibration", tmp_path / "sound", "--save-recipe", tmp_path / "r.json"]
    cli.succeed("convert", model, *options, "-o", tflite)
    (heard, state), (decided, _) = read_tflite(tflite).inputs, read_tflite(tflite).outputs

    def run(frame, codes):
        outputs = run_micro(tflite, {"input": heard.from_real(frame)[None], "state": codes[None]})
        return decided.to_real(outputs["output"][0]), outputs["stateN"][0]

    actual = carried(run, recordings, state.from_real(np.zeros((2, 1, 128)))).ravel()
    expected = in_onnx_runtime(model, recordings).ravel()
    labels = np.arange(len(actual)) % 2
    (tmp_path / "truth").mkdir()
    for name, part in zip("ab", np.split(labels, 2), strict=True):
        np.savetxt(tmp_path / "truth" / f"{name}.txt", part, "%d")

    report = cli.report("compare", tmp_path / "r.json", "--labels", tmp_path / "truth")

    assert json.loads((tmp_path / "r.json").read_text())["state"] == {"state": "stateN"}
    assert [each["sample"] for each in report["per_sample"]][22:24] == ["a.wav[22]", "b.wav[0]"]
    scores = [each["score"] for each in report["per_sample"]]
    np.testing.assert_allclose(scores, 1 - np.abs(actual - expected), atol=1e-5)
    assert report["task"]["kind"] == "frames"
    assert report["task"]["metrics"]["agreement"] == pytest.approx(
        {
            "float": np.mean((expected > 0.5) == labels),
            "converted": np.mean((actual > 0.5) == labels),
        }
    )


def test_restored_sound_is_held_against_its_paired_file(tmp_path):
    text = "(float[1,256] x) => (float[1,256] y) { y = MatMul(x, w) }"
    weights = np.eye(256, dtype=np.float32) + normal(0, 256, 256, scale=0.01)
    model = save_text_model(tmp_path / "m.onnx", text, {"w": weights})
    clean = noise_codes(1, 512)
    noisy = clean + noise_codes(2, 512) // 4
    save_wav(tmp_path / "clean/a.wav", clean)
    save_wav(tmp_path / "noisy/a.wav", noisy)
    options = ["--samples", tmp_path / "noisy", "--labels", tmp_path / "clean", "--hop", 256]

    task = cli.report(
        "compare", model, *options, "--report", tmp_path / "r.html", "--report-samples"
    )["task"]

    truth, result = clean.reshape(2, 256) / 32768, noisy.reshape(2, 256) / 32768 @ weights
    along = truth * (np.sum(truth * result, 1) / np.sum(truth**2, 1))[:, None]
    si_sdr = 10 * np.log10(np.sum(along**2, 1) / np.sum((result - along) ** 2, 1))
    assert task["kind"] == "restore"
    assert task["metrics"]["si_sdr"]["float"] == pytest.approx(si_sdr.mean(), abs=1e-3)
    assert (tmp_path / "r.html").read_text().count("<figure>") == 8


def test_silero_hears_what_it_hears_in_onnx_runtime(tmp_path):
    model = require(CORPUS / "onnx/silero_vad/model.onnx")
    wav = CORPUS / "samples/audio/marvin_617de221_0.wav"
    cli.succeed(
        "convert", model, *PORTS, "--input-shape", "state=2,1,128", "-o", tmp_path / "m.tflite"
    )

    cli.succeed(
        "run", tmp_path / "m.tflite", "--inputs", wav, "-o", tmp_path / "o.npz", *STREAM[4:]
    )

    expected = in_onnx_runtime(model, [soundfile.read(wav, dtype="float32")[0].mean(axis=1)])
    assert expected.max() > 0.9
    np.testing.assert_allclose(np.load(tmp_path / "o.npz")["output"], expected, atol=1e-3)
