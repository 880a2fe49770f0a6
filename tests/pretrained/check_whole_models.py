"""Converts models with free sizes and control flow, and compares LiteRT with ONNX Runtime.

    pip install torch torchvision transformers onnx onnxruntime pillow ai-edge-quantizer
    python tests/pretrained/check_whole_models.py FOLDER [minilm piper ssdlite smollm]

It downloads 450 MB, so it is not part of CI. FOLDER keeps the exports from PyTorch.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

import numpy as np
import torch
import torchvision
import transformers
from ai_edge_litert.interpreter import Interpreter
from huggingface_hub import hf_hub_download
from PIL import Image

from onnx_runtime import onnxruntime, quantization

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 12


def convert(source: Path | str, target: Path, *options) -> Path:
    program = Path(os.environ.get("LOWERDECK_BIN", ROOT / "build/bin")) / "lowerdeck-cli"
    words = ["convert", source, "--io-layout", "source", "--overwrite", "-o", target, *options]
    subprocess.run([program, *words], check=True, stdout=subprocess.DEVNULL)
    return target


def load(path: Path | str) -> Callable[[dict], dict]:
    if Path(path).suffix == ".tflite":
        runner = Interpreter(str(path)).get_signature_runner()
        return lambda feed: runner(**feed)
    session = onnxruntime.InferenceSession(path)
    names = [output.name for output in session.get_outputs()]
    return lambda feed: dict(zip(names, session.run(names, feed), strict=True))


def size_of(path: Path | str) -> str:
    return f"{Path(path).stat().st_size / 1e6:.1f} MB"


def largest_error(source: Path | str, path: Path, feeds: list[dict]) -> str:
    """As a share of an output's largest value. The shapes must be equal."""
    errors = []
    for expected, actual in zip(map(load(source), feeds), map(load(path), feeds), strict=True):
        for name, values in expected.items():
            assert actual[name].shape == values.shape, (name, actual[name].shape, values.shape)
            errors.append(np.abs(actual[name] - values).max() / np.abs(values).max())
    return f"{size_of(path)}, largest error {max(errors):.1e} on {len(feeds)} samples"


def sentences() -> tuple[list[str], list[str]]:
    """To calibrate on, and to judge on. Both lists were written by a model."""
    rows = (SHARED / "more-models/sentences.tsv").read_text().splitlines()[1:]
    judged = [max(row.split("\t"), key=len) for row in rows]
    return (Path(__file__).parent / "calibration_sentences.txt").read_text().splitlines(), judged


def save_samples(folder: Path, feeds: list[dict]) -> Path:
    folder.mkdir(exist_ok=True)
    for index, feed in enumerate(feeds):
        np.savez(folder / f"{index:03}.npz", **feed)
    return folder


def minilm(folder: Path) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    own, judged = (
        [dict(tokenizer(text, return_tensors="np", return_token_type_ids=True)) for text in texts]
        for texts in sentences()
    )
    source = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    print("MiniLM:", largest_error(source, convert(source, folder / "minilm.tflite"), judged))

    def embeddings(path: Path | str) -> np.ndarray:
        means = [each["last_hidden_state"][0].mean(0) for each in map(load(path), judged)]
        return means / np.linalg.norm(means, axis=1, keepdims=True)

    quantized = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    int8 = ["--quantize", "int8", "--calibration", save_samples(folder / "sentences", own)]
    for title, path in [
        ("in int8", convert(source, folder / "minilm_int8.tflite", *int8)),
        ("as published in 8 bits", quantized),
        ("converted from that", convert(quantized, folder / "minilm_quantized.tflite")),
    ]:
        cosine = (embeddings(path) * embeddings(source)).sum(1).mean()
        print(f"MiniLM {title}: {size_of(path)}, cosine to float {cosine:.4f}")


def piper(folder: Path) -> None:
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    source = hf_hub_download("rhasspy/piper-voices", voice)
    random = np.random.default_rng(0)
    feeds = [
        {
            "input": random.integers(1, 60, (1, length)),
            "input_lengths": np.array([length]),
            "scales": np.array([0, 1, 0], np.float32),
        }
        for length in (3, 21, 50)
    ]
    print("Piper:", largest_error(source, convert(source, folder / "piper.tflite"), feeds))


def ssdlite(folder: Path) -> None:
    """Its weights are seeded, with normalizations that suit the photographs."""
    paths = sorted((SHARED / "corpus/samples/photos").iterdir())[:6]
    pixels = [np.asarray(Image.open(path).convert("RGB").resize((320, 320))) for path in paths]
    pictures = np.float32(pixels).transpose(0, 3, 1, 2) / 255
    if not (source := folder / "ssdlite.onnx").exists():
        torch.manual_seed(0)
        model = torchvision.models.detection.ssdlite320_mobilenet_v3_large(
            weights_backbone=None, detections_per_img=50
        )
        for layer in model.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.momentum = 1
        model.head(list(model.backbone(torch.from_numpy(pictures) * 2 - 1).values()))
        names = {"input_names": ["image"], "output_names": ["boxes", "scores", "labels"]}
        example = ([torch.from_numpy(pictures[0])],)
        torch.onnx.export(model.eval(), example, source, dynamo=False, **names)
    path = convert(source, folder / "ssdlite.tflite")
    print("SSDLite:", largest_error(source, path, [{"image": each} for each in pictures]))


class CachedDecoder(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, positions: torch.Tensor, *past: torch.Tensor) -> tuple:
        cache = transformers.DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        sees = torch.arange(past[0].shape[2] + ids.shape[1]) <= positions[:, None, :, None]
        mask = torch.where(sees, 0.0, torch.finfo(torch.float32).min)
        logits = self.model(ids, mask, positions, cache, use_cache=True).logits
        return logits, *(each for layer in cache.layers for each in (layer.keys, layer.values))


def smollm(folder: Path) -> None:
    from ai_edge_quantizer import qtyping, quantizer

    caches = [f"{layer}.{kind}" for layer in range(30) for kind in ("key", "value")]
    if not (source := folder / "smollm.onnx").exists():
        model = transformers.AutoModelForCausalLM.from_pretrained(
            SMOLLM, dtype=torch.float32, attn_implementation="eager"
        )
        ids = torch.tensor([[2, 3, 4]])
        inputs = ["input_ids", "position_ids", *(f"past.{name}" for name in caches)]
        torch.onnx.export(
            CachedDecoder(model).eval(),
            (ids, ids.clone(), *(torch.randn(1, 3, 2, 64) for _ in caches)),
            source,
            input_names=inputs,
            output_names=["logits", *(f"present.{name}" for name in caches)],
            dynamic_axes={
                name: {2: "past"} if "past" in name else {1: "length"} for name in inputs
            },
            dynamo=False,
        )
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM)
    own, prompts = ([tokenizer(text)["input_ids"] for text in texts] for texts in sentences())

    def feed_of(ids: list[int], earlier: dict | None = None) -> dict:
        empty = np.zeros((1, 3, 0, 64), np.float32)
        feed = {f"past.{name}": earlier[f"present.{name}"] if earlier else empty for name in caches}
        positions = feed["past.0.key"].shape[2] + np.arange(len(ids))
        return feed | {"input_ids": np.array([ids]), "position_ids": positions[None]}

    def next_tokens(path: Path, forced: np.ndarray | None = None) -> np.ndarray:
        """After each prompt. It goes on with its own choices, or with the forced ones."""
        run, chosen = load(path), np.zeros((len(prompts), NEW_TOKENS), int)
        for row, ids in enumerate(prompts):
            outputs = run(feed_of(ids))
            for step in range(NEW_TOKENS):
                chosen[row, step] = outputs["logits"][0, -1].argmax()
                given = (chosen if forced is None else forced)[row, step]
                outputs = run(feed_of([given], outputs))
        return chosen

    def by_onnxruntime(path: Path) -> None:
        quantization.quantize_dynamic(source, path)

    def by_ai_edge(path: Path) -> None:
        peer = quantizer.Quantizer(str(convert(source, folder / "smollm.tflite")))
        dense, blocks = (
            qtyping.TFLOperationName.FULLY_CONNECTED,
            qtyping.QuantGranularity.BLOCKWISE_32,
        )
        peer.add_dynamic_config(".*", dense, 4, blocks)
        path.write_bytes(peer.quantize().quantized_model)

    four_bits = ["--quantize", "dynamic", "--weight-bits", "4", "--weight-block", "32"]
    texts = [[token for ids in own[first::8] for token in ids] for first in range(8)]
    fitted = ["--calibration", save_samples(folder / "texts", list(map(feed_of, texts)))]
    fitted += ["--repair", "none", "--fix", '{"fix": "round-weights"}']
    expected = next_tokens(source)
    for name, make in {
        "dynamic.tflite": lambda path: convert(source, path, *four_bits[:2]),
        "onnxruntime.onnx": by_onnxruntime,
        "4_bits.tflite": lambda path: convert(source, path, *four_bits),
        "4_bits_ai_edge.tflite": by_ai_edge,
        "4_bits_fitted.tflite": lambda path: convert(source, path, *four_bits, *fitted),
    }.items():
        make(path := folder / f"smollm_{name}")
        same = (next_tokens(path, expected) == expected).sum()
        print(
            f"{path.name}: {size_of(path)}, {same} of {expected.size} tokens as in float",
            flush=True,
        )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for check in (minilm, piper, ssdlite, smollm):
        if check.__name__ in sys.argv[2:] or not sys.argv[2:]:
            check(Path(sys.argv[1]))
