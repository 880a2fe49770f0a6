"""The real runtimes behind one interface.

Each takes inputs by name, with samples stacked on a new leading axis, and returns its outputs in
the same way and in the model's own types, as `lowerdeck-cli run` does.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro.python.tflite_micro import runtime as micro

from onnx_runtime import onnxruntime
from tflite_file import Tensor, read_tflite

Named = dict[str, np.ndarray]

# Room to keep every activation of the largest model at once.
MICRO_ARENA_BYTES = 128 << 20


def _run_each(inputs: Named, run_one: Callable[[Named], Named]) -> Named:
    samples = zip(*inputs.values(), strict=True) if inputs else [()]
    results = [
        run_one(dict(zip(inputs, map(np.asarray, sample), strict=True))) for sample in samples
    ]
    return {name: np.stack([result[name] for result in results]) for name in results[0]}


def run_onnx_runtime(model: Path, inputs: Named) -> Named:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # Errors only: old exporters draw many warnings.
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return _run_each(inputs, lambda feed: dict(zip(names, session.run(names, feed), strict=True)))


def _run_litert(
    model: Path, inputs: Named, kernels: OpResolverType, all_tensors: bool = False
) -> Named:
    interpreter = Interpreter(
        str(model),
        num_threads=1,
        experimental_op_resolver_type=kernels,
        experimental_preserve_all_tensors=all_tensors,
    )
    interpreter.allocate_tensors()
    given, taken = interpreter.get_input_details(), interpreter.get_output_details()
    if all_tensors:
        taken = [vars(t) for operator in read_tflite(model).operators for t in operator.outputs]

    def result(index: int) -> np.ndarray:
        try:
            return interpreter.get_tensor(index)
        except ValueError:  # Also for a result that turned out empty, and so has no memory.
            now = next(each for each in interpreter.get_output_details() if each["index"] == index)
            if now["shape"].all():
                raise
            return np.empty(now["shape"], now["dtype"])

    def run_one(feed: Named) -> Named:
        for tensor in given:
            interpreter.set_tensor(tensor["index"], feed[tensor["name"]])
        interpreter.invoke()
        return {tensor["name"]: result(tensor["index"]) for tensor in taken}

    return _run_each(inputs, run_one)


def run_litert_reference(model: Path, inputs: Named, all_tensors: bool = False) -> Named:
    return _run_litert(model, inputs, OpResolverType.BUILTIN_REF, all_tensors)


def run_litert_default(model: Path, inputs: Named) -> Named:
    """What applications get: optimized kernels and XNNPACK, whose integers are not exact."""
    return _run_litert(model, inputs, OpResolverType.AUTO)


def run_litert_signature(model: Path, inputs: Named) -> Named:
    interpreter = Interpreter(str(model), num_threads=1)
    runner = interpreter.get_signature_runner("serving_default")
    return _run_each(inputs, lambda feed: runner(**feed))


def run_litert_resized(
    model: Path, feeds: list[Named], kernels: OpResolverType = OpResolverType.AUTO, key=None
) -> list[Named]:
    """One interpreter takes single samples of any size, one after another, as an app does."""
    interpreter = Interpreter(str(model), num_threads=1, experimental_op_resolver_type=kernels)
    if key or interpreter.get_signature_list():
        runner = interpreter.get_signature_runner(key)
        return [runner(**feed) for feed in feeds]
    results = []
    for feed in feeds:
        for tensor in interpreter.get_input_details():
            interpreter.resize_tensor_input(tensor["index"], feed[tensor["name"]].shape, True)
        interpreter.allocate_tensors()
        for tensor in interpreter.get_input_details():
            interpreter.set_tensor(tensor["index"], feed[tensor["name"]])
        interpreter.invoke()
        taken = interpreter.get_output_details()
        results.append({each["name"]: interpreter.get_tensor(each["index"]) for each in taken})
    return results


def litert_activations(model: Path, inputs: Named) -> Named:
    """The result of every operator on the reference kernels, for one sample."""
    interpreter = Interpreter(
        str(model),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], inputs[tensor["name"]][0])
    interpreter.invoke()
    results = (tensor for operator in read_tflite(model).operators for tensor in operator.outputs)
    return {tensor.name: interpreter.get_tensor(tensor.index)[None] for tensor in results}


def run_micro(model: Path, inputs: Named, all_tensors: bool = False) -> Named:
    """With all_tensors, returns the result of every operator, in execution order."""
    file = read_tflite(model)
    config = micro.InterpreterConfig
    interpreter = micro.Interpreter.from_file(
        model,
        arena_size=MICRO_ARENA_BYTES,
        intrepreter_config=(
            config.kPreserveAllTensors if all_tensors else config.kAllocationRecording
        ),
    )

    def inner(tensor: Tensor) -> np.ndarray:
        return np.array(interpreter.GetTensor(tensor.index, 0)["tensor_data"])

    def run_one(feed: Named) -> Named:
        interpreter.reset()  # An LSTM would keep its state.
        for position, tensor in enumerate(file.inputs):
            interpreter.set_input(feed[tensor.name], position)
        interpreter.invoke()
        if all_tensors:
            return {t.name: inner(t) for operator in file.operators for t in operator.outputs}
        return {t.name: np.array(interpreter.get_output(i)) for i, t in enumerate(file.outputs)}

    return _run_each(inputs, run_one)
