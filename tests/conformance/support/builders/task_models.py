"""A small detector and a small voice detector, with seeded weights, and sound to go with them."""

import wave
from pathlib import Path

import numpy as np
import onnx

SIDE = 64
CELLS = sum((SIDE // stride) ** 2 for stride in (8, 16, 32))
CLASSES = 3
FRAME = 576


def normal(seed: int, *shape: int, scale: float = 1) -> np.ndarray:
    return np.random.default_rng(seed).normal(0, scale, shape).astype(np.float32)


def save_text_model(path: Path, text: str, constants: dict) -> Path:
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> g {text}')
    for name, values in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    onnx.save(model, path)
    return path


def save_detector(path: Path) -> Path:
    """A raw YOLOX head, for pixels from 0 to 255."""
    text = f"""(float[1,3,{SIDE},{SIDE}] x) => (float[1,{CELLS},{5 + CLASSES}] y)
        <int64[3] s = {{1, {CELLS}, {5 + CLASSES}}}> {{
        c = Conv<strides=[{SIDE},{SIDE}], dilations=[13,13]>(x, w) y = Reshape(c, s) }}"""
    return save_text_model(path, text, {"w": normal(1, CELLS * (5 + CLASSES), 3, 4, 4, scale=1e-3)})


def save_voice_detector(path: Path) -> Path:
    """It has the ports of Silero's, and remembers nine tenths of its state."""
    text = """(float[1,n] input, float[2,1,128] state, int64 sr) =>
        (float[1,1] output, float[2,1,128] stateN) <float keep = {0.9}, int64[2] row = {1, 256}> {
        heard = MatMul(input, w) bent = Tanh(heard) kept = Mul(state, keep) stateN = Add(kept, bent)
        flat = Reshape(stateN, row) logit = MatMul(flat, v) output = Sigmoid(logit) }"""
    weights = {"w": normal(1, FRAME, 128, scale=0.1), "v": normal(2, 256, 1, scale=0.1)}
    return save_text_model(path, text, weights)


def noise_codes(seed: int, length: int, channels: int = 1) -> np.ndarray:
    return (normal(seed, length, channels) * 5000).astype(np.int16)


def save_wav(path: Path, codes: np.ndarray, rate: int = 16000) -> Path:
    """`codes` is [time, channel] of int16."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((codes.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(codes.astype("<i2").tobytes())
    return path
