"""Writes bot/policy.onnx: one layer, set by hand, where your trained network would go.

It needs the onnx package.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from arena.sdk import DECK
from arena.sdk.engine import KNOCK, TAKE
from arena.training import MOVE_COUNT, NUMBERS, OBSERVATION_SIZE, PLANES

weights = np.zeros((OBSERVATION_SIZE, MOVE_COUNT), np.float32)
bias = np.zeros(MOVE_COUNT, np.float32)
for card in DECK:  # throw the highest card that is in no meld, and knock when that is legal
    bias[[card.id, KNOCK + card.id]] = card.value, card.value + 100
    weights[52 * PLANES.index("meldable") + card.id, [card.id, KNOCK + card.id]] = -20
bias[TAKE] = -1  # take the upcard only if it melds
weights[52 * len(PLANES) + NUMBERS.index("upcard_melds"), TAKE] = 2

graph = helper.make_graph(
    [
        helper.make_node("MatMul", ["observations", "weights"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["scores"]),
    ],
    "policy",
    # A name in place of a size lets the bot pass any number of rows.
    [helper.make_tensor_value_info("observations", TensorProto.FLOAT, ["rows", OBSERVATION_SIZE])],
    [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["rows", MOVE_COUNT])],
    [numpy_helper.from_array(weights, "weights"), numpy_helper.from_array(bias, "bias")],
)
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
onnx.save(model, Path(__file__).parent / "bot" / "policy.onnx")
