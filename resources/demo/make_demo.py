"""Trains the demo classifier on Fashion-MNIST and writes it, with its samples, as ONNX and PNG."""

import argparse
import gzip
import shutil
from collections import Counter, OrderedDict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

SEED = 0
EPOCHS = 5
BATCH_SIZE = 128
CALIBRATION_PER_CLASS = 10
TEST_PER_CLASS = 30

# Lowerdeck numbers class folders alphabetically, so the model is trained in that order.
DATASET_CLASSES = (
    "t_shirt",
    "trouser",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle_boot",
)
CLASSES = sorted(DATASET_CLASSES)

# A node is named after its layer, plus a word for what it does there.
NODE_SUFFIXES = {"Conv": "", "Gemm": "", "BatchNormalization": "_bn", "Clip": "_relu6"}
LAYERLESS_NAMES = {
    "Cast": "stem/cast",
    "GlobalAveragePool": "head/pool",
    "Flatten": "head/flatten",
    "Softmax": "head/softmax",
}


@dataclass(frozen=True)
class Split:
    pictures: NDArray[np.uint8]  # [count, 28, 28]
    labels: NDArray[np.int64]  # Indices into CLASSES.

    def inputs(self) -> Tensor:
        return (torch.tensor(self.pictures, dtype=torch.float32).unsqueeze(1) - 127.5) / 127.5


def read_split(folder: Path, prefix: str) -> Split:
    def payload(name: str, header_size: int) -> NDArray[np.uint8]:
        data = gzip.decompress((folder / f"{prefix}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=header_size)

    relabel = np.array([CLASSES.index(name) for name in DATASET_CLASSES], np.int64)
    return Split(payload("images-idx3", 16).reshape(-1, 28, 28), relabel[payload("labels-idx1", 8)])


class ConvLayer(nn.Module):
    """Convolution, batch normalization and, unless linear, Relu6."""

    def __init__(self, conv: nn.Conv2d, *, linear: bool = False) -> None:
        super().__init__()
        self.conv = conv
        self.bn = nn.BatchNorm2d(conv.out_channels)
        self.linear = linear

    def forward(self, x: Tensor) -> Tensor:
        x = self.bn(self.conv(x))
        # Relu6, spelled so that the exporter does not put a Cast on each of Clip's bounds.
        return x if self.linear else nn.functional.hardtanh(x, 0.0, 6.0)


def depthwise(channels: int, stride: int = 1) -> ConvLayer:
    return ConvLayer(nn.Conv2d(channels, channels, 3, stride, 1, groups=channels, bias=False))


def pointwise(inputs: int, outputs: int, *, linear: bool = False) -> ConvLayer:
    return ConvLayer(nn.Conv2d(inputs, outputs, 1, bias=False), linear=linear)


def separable(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    return nn.Sequential(OrderedDict(dw=depthwise(inputs, stride), pw=pointwise(inputs, outputs)))


class InvertedResidual(nn.Module):
    def __init__(self, channels: int, expanded: int) -> None:
        super().__init__()
        self.expand = pointwise(channels, expanded)
        self.dw = depthwise(expanded)
        self.project = pointwise(expanded, channels, linear=True)

    def forward(self, x: Tensor) -> Tensor:
        branch: Tensor = self.project(self.dw(self.expand(x)))
        return x + branch


class FashionNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stem = ConvLayer(nn.Conv2d(1, 16, 3, padding=1, bias=False))
        self.stem = nn.Sequential(OrderedDict(conv=stem))
        self.block1 = separable(16, 32, stride=2)
        self.block2 = InvertedResidual(32, 64)
        self.block3 = separable(32, 64, stride=2)
        self.block4 = separable(64, 128, stride=1)
        self.head = nn.Sequential(OrderedDict(dense=nn.Linear(128, len(CLASSES))))

    def logits(self, image: Tensor) -> Tensor:
        # Exported as a float-to-float Cast, which gives the cast pass something to remove.
        x = self.stem(image.to(torch.float32))
        x = self.block4(self.block3(self.block2(self.block1(x))))
        logits: Tensor = self.head(torch.flatten(nn.functional.adaptive_avg_pool2d(x, 1), 1))
        return logits

    def forward(self, image: Tensor) -> Tensor:
        return torch.softmax(self.logits(image), dim=1)


def train(net: FashionNet, split: Split, epochs: int) -> None:
    inputs, labels = split.inputs(), torch.tensor(split.labels)
    batches_per_epoch = -(-len(labels) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, max_lr=0.015, total_steps=epochs * batches_per_epoch
    )
    net.train()
    for epoch in range(epochs):
        total = 0.0
        for batch in torch.randperm(len(labels)).split(BATCH_SIZE):
            loss = nn.functional.cross_entropy(net.logits(inputs[batch]), labels[batch])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / batches_per_epoch:.3f}", flush=True)
    net.eval()


def top1(net: FashionNet, split: Split) -> float:
    with torch.no_grad():
        answers = torch.cat([net(batch).argmax(1) for batch in split.inputs().split(BATCH_SIZE)])
    return float(np.mean(answers.numpy() == split.labels))


def short_name(node: onnx.NodeProto) -> str:
    """'/block1/dw/bn/BatchNormalization' becomes 'block1/dw_bn'."""
    if node.op_type in LAYERLESS_NAMES:
        return LAYERLESS_NAMES[node.op_type]
    block, layer = node.name.split("/")[1:3]
    if node.op_type == "Add":
        return f"{block}/add"
    return f"{block}/{layer}{NODE_SUFFIXES[node.op_type]}"


def shorten_names(graph: onnx.GraphProto) -> None:
    """Renames the nodes, and names each inner value after the node that makes it."""
    makers = {node.output[0]: node for node in graph.node}
    for node in graph.node:
        if node.op_type != "Constant":
            node.name = short_name(node)
        if node.op_type == "Clip":
            makers[node.input[1]].name = f"{node.name}_min"
            makers[node.input[2]].name = f"{node.name}_max"
    repeated = [name for name, n in Counter(node.name for node in graph.node).items() if n > 1]
    if repeated:
        raise ValueError(f"Node names are not unique: {repeated}")

    outputs = {output.name for output in graph.output}
    renamed = {value: f"{node.name}:0" for value, node in makers.items() if value not in outputs}
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        node.output[:] = [renamed.get(name, name) for name in node.output]
        node.ClearField("doc_string")  # The exporter may store a stack trace here.


def export(net: FashionNet, path: Path) -> None:
    # Without constant folding the tracing exporter leaves BatchNormalization unfused.
    torch.onnx.export(
        net,
        (torch.zeros(1, 1, 28, 28),),
        path,
        dynamo=False,
        opset_version=13,
        do_constant_folding=False,
        input_names=["image"],
        output_names=["probabilities"],
    )
    model = onnx.load(path)
    shorten_names(model.graph)
    model.graph.name = "fashion"
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)


def write_samples(split: Split, per_class: int, folder: Path) -> None:
    """Writes the first pictures of each class, named by their row in the split."""
    if folder.exists():
        shutil.rmtree(folder)
    for label, name in enumerate(CLASSES):
        (folder / name).mkdir(parents=True)
        for row in np.flatnonzero(split.labels == label)[:per_class]:
            Image.fromarray(split.pictures[row]).save(folder / name / f"{row:05}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--output", type=Path, default=Path(__file__).parent)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    options = parser.parse_args()

    torch.manual_seed(SEED)
    torch.set_num_threads(1)  # Float sums depend on the thread count.
    training, test = read_split(options.data, "train"), read_split(options.data, "t10k")
    net = FashionNet().to(memory_format=torch.channels_last)
    train(net, training, options.epochs)
    print(f"top-1 on {len(test.labels)} test pictures: {top1(net, test):.2%}")

    write_samples(training, CALIBRATION_PER_CLASS, options.output / "calibration")
    write_samples(test, TEST_PER_CLASS, options.output / "test")
    export(net, options.output / "fashion.onnx")


if __name__ == "__main__":
    main()
