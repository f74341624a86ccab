"""Builds the ONNX graph of one half of the encoder. It holds no weights: `_encoder/layers.py` supplies them."""

from onnx import ModelProto, NodeProto, TensorProto, helper

from stratamem._encoder.layers import DEPTH, HEADS, LINEARS, NORM_EPSILON, WIDTH

_RUNTIME = "com.microsoft"


def build() -> ModelProto:
    nodes: list[NodeProto] = []
    weights: list[TensorProto] = []

    def weight(name: str, *shape: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, data_type=kind, dims=shape, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="supplied")
        weights.append(tensor)
        return name

    def node(operator: str, *inputs: str, outputs: int = 1, domain: str = _RUNTIME, **attributes: float) -> list[str]:
        made = [f"{len(nodes)}:{number}" for number in range(outputs)]
        nodes.append(helper.make_node(operator, inputs, made, None, None, domain, None, **attributes))
        return made

    def linear(layer: int, name: str, states: str) -> str:
        inner, outer = LINEARS[name]
        matrix = weight(f"{layer}.{name}.weight", inner, outer, kind=TensorProto.INT8)
        scale, bias = (weight(f"{layer}.{name}.{part}", outer) for part in ("scale", "bias"))
        return node("DynamicQuantizeMatMul", states, matrix, scale, "", bias)[0]

    def norm(layer: int, name: str, states: str, residual: str) -> str:
        parts = (weight(f"{layer}.{name}.{part}", WIDTH) for part in ("weight", "bias"))
        return node("SkipLayerNormalization", states, residual, *parts, epsilon=NORM_EPSILON)[0]

    states = "states"
    for layer in range(DEPTH):
        split = node("Split", linear(layer, "qkv", states), outputs=3, domain="", axis=-1)
        attended = node("MultiHeadAttention", *split, num_heads=HEADS)[0]
        states = norm(layer, "attention_norm", linear(layer, "attention", attended), states)
        hidden = node("Gelu", linear(layer, "up", states))[0]
        states = norm(layer, "output_norm", linear(layer, "down", hidden), states)
    given, made = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, "tokens", WIDTH]) for n in ("states", states)
    )
    graph = helper.make_graph(nodes, "layers", [given], [made], weights)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=8)
