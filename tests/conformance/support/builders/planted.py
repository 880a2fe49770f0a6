"""A healthy digit classifier, with the weights of mnist_cntk, and ways to make it ill."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx

from locations import require
from models import MNIST
from small_models import save_model


def node(op: str, inputs: list[str], name: str, **attributes) -> onnx.NodeProto:
    return onnx.helper.make_node(op, inputs, [name], name, **attributes)


def _layers() -> list[onnx.NodeProto]:
    return [
        node("Conv", ["x", "w1", "b1"], "conv1", pads=[2] * 4),
        node("Relu", ["conv1"], "relu1"),
        node("MaxPool", ["relu1"], "pool1", kernel_shape=[2, 2], strides=[2, 2]),
        node("Conv", ["pool1", "w2", "b2"], "conv2", pads=[2] * 4),
        node("Relu", ["conv2"], "relu2"),
        node("MaxPool", ["relu2"], "pool2", kernel_shape=[3, 3], strides=[3, 3]),
        node("Flatten", ["pool2"], "flat"),
        node("Gemm", ["flat", "w3", "b3"], "dense", transB=1),
    ]


def _weights() -> dict[str, np.ndarray]:
    given = {each.name: onnx.numpy_helper.to_array(each) for each in MNIST.graph.initializer}
    return {
        "w1": given["Parameter5"].copy(),
        "b1": given["Parameter6"].flatten(),
        "w2": given["Parameter87"].copy(),
        "b2": given["Parameter88"].flatten(),
        "w3": given["Parameter193"].reshape(256, 10).T.copy(),
        "b3": given["Parameter194"].flatten(),
    }


def _digits(path: Path) -> np.ndarray:
    return np.load(require(path)).reshape(-1, 1, 1, 28, 28).astype(np.float32)


@dataclass
class Patient:
    nodes: list[onnx.NodeProto] = field(default_factory=_layers)
    weights: dict[str, np.ndarray] = field(default_factory=_weights)
    calibration: np.ndarray = field(default_factory=lambda: _digits(MNIST.samples.calibration))
    test: np.ndarray = field(default_factory=lambda: _digits(MNIST.samples.test)[::10])
    options: list[str] = field(default_factory=list)

    def save(self, path: Path) -> Path:
        weights = {name: np.asarray(array, np.float32) for name, array in self.weights.items()}
        return save_model(path, self.nodes, {"x": self.test}, weights, [self.nodes[-1].name])

    def arguments(self, folder: Path) -> list:
        np.save(folder / "calibration.npy", self.calibration)
        np.save(folder / "test.npy", self.test)
        samples = ["--calibration", folder / "calibration.npy", "--samples", folder / "test.npy"]
        plain = ["--quantize", "int8", "--repair", "none"]
        return [self.save(folder / "patient.onnx"), *plain, *samples, *self.options]

    def insert_after(self, name: str, nodes: list[onnx.NodeProto]) -> None:
        """The next node reads the last of them instead."""
        at = [each.name for each in self.nodes].index(name) + 1
        self.nodes[at].input[0] = nodes[-1].name
        self.nodes[at:at] = nodes

    def scale_channel(self, layer: int, channel: int | slice, factor: float) -> None:
        """The next layer undoes it."""
        self.weights[f"w{layer}"][channel] *= factor
        self.weights[f"b{layer}"][channel] *= factor
        following = self.weights[f"w{layer + 1}"]
        following.reshape(len(following), len(self.weights[f"b{layer}"]), -1)[:, channel] /= factor

    def add_channel(self, weights: np.ndarray, bias: float, next_weights: np.ndarray) -> None:
        """Channel 8 of the first layer."""
        self.weights["w1"] = np.concatenate([self.weights["w1"], weights.reshape(1, 1, 5, 5)])
        self.weights["b1"] = np.append(self.weights["b1"], bias)
        self.weights["w2"] = np.concatenate([self.weights["w2"], next_weights], axis=1)


def _heavy_weights() -> np.ndarray:
    return np.random.default_rng(1).uniform(-20, 20, (16, 1, 5, 5)).astype(np.float32)


def wide_channel(patient: Patient) -> None:
    patient.scale_channel(1, 3, 50)


def very_wide_channel_before_the_dense_layer(patient: Patient) -> None:
    patient.scale_channel(2, 11, 1000)


def wide_channel_through_a_depthwise_layer(patient: Patient) -> None:
    patient.scale_channel(1, 6, 100)
    patient.weights["ones"] = np.ones((8, 1, 1, 1))
    patient.insert_after("pool1", [node("Conv", ["pool1", "ones"], "depthwise", group=8)])


def large_filter_under_one_scale(patient: Patient) -> None:
    """The bias keeps the channel at 0, so only the weights' range suffers."""
    patient.add_channel(np.full(25, -60), -1, np.zeros((16, 1, 5, 5)))
    patient.options = ["--weight-scales", "per-tensor"]


def loud_calibration_sample(patient: Patient) -> None:
    patient.calibration[37] *= 50


def joined_halves(patient: Patient) -> None:
    patient.scale_channel(1, slice(0, 4), 100)
    for name in ("w", "b"):
        halves = np.split(patient.weights.pop(f"{name}1"), 2)
        patient.weights[f"{name}_wide"], patient.weights[f"{name}_narrow"] = halves
    patient.nodes[:1] = [
        node("Conv", ["x", "w_wide", "b_wide"], "wide", pads=[2] * 4),
        node("Conv", ["x", "w_narrow", "b_narrow"], "narrow", pads=[2] * 4),
        node("Concat", ["wide", "narrow"], "join", axis=1),
    ]
    patient.nodes[3].input[0] = "join"


def large_term_added_and_taken_away(patient: Patient) -> None:
    patient.weights["factor"] = np.linspace(35, 60, 8).reshape(8, 1, 1)
    patient.insert_after(
        "pool1",
        [
            node("Mul", ["pool1", "factor"], "large"),
            node("Add", ["pool1", "large"], "sum"),
            node("Sub", ["sum", "large"], "rest"),
        ],
    )


def boxes_with_scores(patient: Patient) -> None:
    patient.weights["pixels"] = np.float32(20)
    patient.nodes += [
        node("Mul", ["dense", "pixels"], "boxes"),
        node("Softmax", ["dense"], "scores"),
        node("Concat", ["boxes", "scores"], "detections", axis=1),
    ]


def tight_limits(patient: Patient) -> None:
    patient.options = ["--layer-limits", f"conv2=0,{2 * patient.test.max()}"]


def four_bit_layer(patient: Patient) -> None:
    patient.options = ["--layer-weights", "conv2=int4"]


def large_weights_that_cancel(patient: Patient) -> None:
    heavy = _heavy_weights()
    patient.add_channel(patient.weights["w1"][0], patient.weights["b1"][0], -heavy)
    patient.weights["w2"][:, :1] += heavy


def offset_that_the_bias_takes_back(patient: Patient) -> None:
    offset = 100 * patient.test.max()
    patient.weights |= {"ones": np.ones((16, 1, 1, 1)), "offset": np.full(16, offset)}
    patient.insert_after("pool2", [node("Conv", ["pool2", "ones", "offset"], "lift", group=16)])
    patient.weights["b3"] -= offset * patient.weights["w3"].sum(axis=1)


def faint_channel(patient: Patient) -> None:
    patient.scale_channel(1, 5, 1e-3)


def empty_channel_with_heavy_weights(patient: Patient) -> None:
    patient.add_channel(np.zeros(25), 0, _heavy_weights())


def empty_channel(patient: Patient) -> None:
    patient.add_channel(np.zeros(25), 0, np.zeros((16, 1, 5, 5)))


def tiny_weights_beside_a_bias(patient: Patient) -> None:
    patient.add_channel(np.full(25, 1e-9), 1, np.zeros((16, 1, 5, 5)))


def huge_bias_under_one_scale(patient: Patient) -> None:
    patient.add_channel(patient.weights["w1"][0], -1e6 * patient.test.max(), _heavy_weights() / 99)
    patient.options = ["--weight-scales", "per-tensor"]


def overdriven_tanh(patient: Patient) -> None:
    """No model has the same results with this one."""
    patient.weights["w2"] *= 200
    patient.nodes[4].op_type = "Tanh"


def range_beyond_a_sigmoid(patient: Patient) -> None:
    patient.weights["w2"] *= 30
    patient.nodes[4].op_type = "Sigmoid"
    patient.options = ["--ranges", "minmax"]


def dim_calibration(patient: Patient) -> None:
    patient.calibration *= 0.2


def bright_calibration(patient: Patient) -> None:
    patient.calibration *= 40


def one_calibration_sample(patient: Patient) -> None:
    patient.calibration = patient.calibration[:1]
