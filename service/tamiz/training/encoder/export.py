"""Writes an encoder as an 8-bit ONNX graph that reads one text at a time.

The graph is laid out here, with ONNX Runtime's fused operators, because an exporter's trace is
slower on short texts and names the files of the machine that made it.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from tamiz.training.encoder.network import Network

_FUSED = "com.microsoft"


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add a node whose inputs are names or arrays, and return the name of its output."""
        name = name or f"n{len(self.nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def _constant(self, values: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name


def export(network: Network, blends: NDArray[np.float32], margins: NDArray[np.float32]) -> bytes:
    """``blends`` has a row for each head, and a column for each score of the graph. Score ``k`` is
    raised to score ``j`` plus ``margins[j, k]`` where that is higher, and then takes its shares.

    The graph takes ``pieces``. It gives ``log_odds``, and each piece's ``shares`` of them. The body
    must be a BERT.
    """
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    graph = _Graph()
    states = _body(graph, weights, network.body.config)
    states = graph.add("Squeeze", states, np.array([0]))
    state = graph.add("ReduceMean", states, axes=[0])

    def blended(source: str, head: str, mix: NDArray[np.float32]) -> str:
        product = graph.add("MatMul", source, weights[f"{head}.weight"].T @ mix, name=f"{head}.0")
        return graph.add("Add", product, weights[f"{head}.bias"] @ mix)

    own = graph.add("Transpose", blended(state, "head", weights["ties"] @ blends))
    candidates = graph.add("Add", own, margins)
    graph.add("ReduceMax", candidates, name="log_odds", axes=[0])
    deciding = graph.add("ArgMax", candidates, keepdims=0)
    graph.add("Gather", blended(states, "shares", blends), deciding, name="shares", axis=1)
    scores = blends.shape[1]
    shapes = {"log_odds": [1, scores], "shares": ["n", scores]}
    whole = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info("pieces", TensorProto.INT64, ["n"])],
        [helper.make_tensor_value_info(k, TensorProto.FLOAT, v) for k, v in shapes.items()],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return _quantised(helper.make_model(whole, opset_imports=opsets, ir_version=8))


def _body(graph: _Graph, weights: dict[str, Any], config: Any) -> str:
    def of(name: str) -> tuple[Any, Any]:
        return weights[f"body.{name}.weight"].T, weights.get(f"body.{name}.bias")

    def add_and_normalise(inner: str, skipped: str, name: str) -> str:
        matrix, bias = of(f"{name}.dense")
        # On short texts plain operators are quicker than the fused SkipLayerNormalization.
        projected = graph.add("Add", graph.add("MatMul", inner, matrix), bias)
        summed = graph.add("Add", projected, skipped)
        return graph.add("LayerNormalization", summed, *of(f"{name}.LayerNorm"), epsilon=epsilon)

    epsilon = config.layer_norm_eps
    words, places, kinds = (
        of(f"embeddings.{name}_embeddings")[0].T for name in ("word", "position", "token_type")
    )
    scales = np.abs(words).max(axis=1, keepdims=True).clip(1e-9) / 127
    steps = graph.add("Gather", (words / scales).round().astype(np.int8), "pieces")
    steps = graph.add("Cast", steps, to=TensorProto.FLOAT)
    embedded = graph.add("Mul", steps, graph.add("Gather", scales, "pieces"))
    placed = graph.add("Slice", places + kinds[0], np.array([0]), graph.add("Shape", "pieces"))
    states = graph.add("Unsqueeze", graph.add("Add", embedded, placed), np.array([0]))
    states = graph.add("LayerNormalization", states, *of("embeddings.LayerNorm"), epsilon=epsilon)
    for layer in (f"encoder.layer.{i}" for i in range(config.num_hidden_layers)):
        parts = [of(f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        joined = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
        heads = len(parts[0][1]) * config.num_attention_heads // config.hidden_size
        attended = graph.add("Attention", states, *joined, domain=_FUSED, num_heads=heads)
        states = add_and_normalise(attended, states, f"{layer}.attention.output")
        matrix, bias = of(f"{layer}.intermediate.dense")
        inner = graph.add("BiasGelu", graph.add("MatMul", states, matrix), bias, domain=_FUSED)
        states = add_and_normalise(inner, states, f"{layer}.output")
    return states


def _quantised(model: onnx.ModelProto) -> bytes:
    """Weights get 7 bits, since processors without VNNI overflow on sums of 8-bit products."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "encoder.onnx")
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=["head.0", "shares.0"],
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
        return path.read_bytes()
