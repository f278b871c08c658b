"""The classifier as an ONNX graph, with operators of the default domain only."""

import json
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from artmap_studio.base.version import VERSION
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.words import MISSING_WORDS, category_key, match, tidy
from artmap_studio.export.source import summary
from artmap_studio.export.trace import Term, trace
from artmap_studio.model.classifier import Classifier

OPSET, IR_VERSION = 13, 7  # of ONNX 1.8, from 2020
_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "minimum": "Min", "maximum": "Max", "sqrt": "Sqrt",
              "log": "Log"}  # fmt: skip


class _Graph:
    """Collects nodes. Values are names, and no name is used twice, whatever the columns are called."""

    def __init__(self, inputs: tuple[str, ...]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = set(inputs)

    def name(self, wanted: str) -> str:
        while wanted in self._names:
            wanted += "_"
        self._names.add(wanted)
        return wanted

    def constant(self, value: Any, kind: type, name: str = "constant") -> str:
        name = self.name(f"{name}_{len(self.constants)}")
        self.constants.append(numpy_helper.from_array(np.array(value, kind), name))
        return name

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = self.name(name or f"{operator.lower()}_{len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def unsqueeze(self, value: str, axis: int) -> str:
        return self.add("Unsqueeze", value, self.constant([axis], np.int64))

    def sum(self, value: str, axis: int, keep: bool) -> str:
        return self.add("ReduceSum", value, self.constant([axis], np.int64), keepdims=int(keep))


def onnx_model(classifier: Classifier) -> onnx.ModelProto:
    encoder, labels = classifier.encoder, classifier.network.labels
    graph = _Graph(encoder.columns)
    scores = _scores(graph, classifier, _features(graph, encoder))
    winner = graph.add("ArgMax", scores, axis=1, keepdims=0)  # the first wins a tie
    names = graph.constant([classifier.classes[label] for label in labels], object, "labels")
    predicted = graph.add("Gather", names, winner, name="predicted")
    shares = _probabilities(graph, classifier, scores)
    number = graph.add("Add", winner, graph.constant(1, np.int64), name="winning_category")
    describe = helper.make_tensor_value_info
    inputs = [
        describe(item.column, TensorProto.DOUBLE if isinstance(item, NumberEncoding) else TensorProto.STRING, ["rows"])
        for item in encoder.inputs
    ]
    outputs = [
        describe(predicted, TensorProto.STRING, ["rows"]),
        describe(shares, TensorProto.FLOAT, ["rows", len(classifier.classes)]),
        describe(number, TensorProto.INT64, ["rows"]),
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "artmap", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="ARTMAP Studio",
        producer_version=VERSION,
        doc_string=f"{summary(classifier)} Give each column by its name: numbers as double, with NaN for a missing "
        "one, and categories as strings.",
    )
    helper.set_model_props(model, {"target": classifier.target, "classes": json.dumps(classifier.classes)})
    return model


def _features(graph: _Graph, encoder: Encoder) -> str:
    """The encoded rows: (rows, features)."""
    numbers = [item for item in encoder.inputs if isinstance(item, NumberEncoding)]
    blocks = list(_scaled(graph, numbers)) if numbers else []
    places = {item.column: [place, len(numbers) + place][: len(item.features)] for place, item in enumerate(numbers)}
    width = 2 * len(numbers)
    for item in encoder.inputs:
        if isinstance(item, CategoryEncoding):
            blocks.append(_one_hot(graph, item))
            places[item.column], width = list(range(width, width + len(item.values))), width + len(item.values)
    order = graph.constant([place for column in encoder.columns for place in places[column]], np.int64)
    return graph.add("Gather", graph.add("Concat", *blocks, axis=1), order, axis=1, name="features")


def _scaled(graph: _Graph, items: list[NumberEncoding]) -> tuple[str, str]:
    """Each number on its scale, and whether it is missing. A scale is a sum of ramps, one between each two knots."""
    shape = len(items), max(len(item.knots) for item in items) - 1
    starts, lengths, rises = np.zeros(shape), np.ones(shape), np.zeros(shape)
    for place, item in enumerate(items):
        ramps = place, slice(len(item.knots) - 1)
        starts[ramps], lengths[ramps], rises[ramps] = item.knots[:-1], np.diff(item.knots), np.diff(item.levels)
    cells = graph.add("Concat", *(graph.unsqueeze(item.column, 1) for item in items), axis=1)
    present = graph.add("Equal", cells, cells)  # false for NaN; older runtimes have no IsNaN for doubles
    filled = graph.add("Where", present, cells, graph.constant([item.fill for item in items], float, "fills"))
    along = graph.add("Sub", graph.unsqueeze(filled, 2), graph.constant(starts, float, "knots"))
    along = graph.add("Cast", graph.add("Div", along, graph.constant(lengths, float)), to=TensorProto.FLOAT)
    along = graph.add("Clip", along, graph.constant(0, np.float32), graph.constant(1, np.float32))
    scaled = graph.sum(graph.add("Mul", along, graph.constant(rises, np.float32, "rises")), 2, keep=False)
    return scaled, graph.add("Cast", graph.add("Not", present), to=TensorProto.FLOAT)


def _one_hot(graph: _Graph, item: CategoryEncoding) -> str:
    """ONNX cannot trim text, and changing its case needs a locale that servers often lack, so spellings are listed."""
    written = {text for value in item.values for text in (value, category_key(value))}
    written |= {f"{text}.0" for text in written if text.lstrip("-").isdecimal()}  # as a column of floats prints
    written |= {padded for text in written for padded in (f" {text}", f"{text} ")}
    cases = (str, str.lower, str.upper, str.title, str.capitalize)
    spellings = sorted({case(text) for text in written | MISSING_WORDS | {"NaN"} for case in cases})
    places = match(map(tidy, spellings), item.values, category_key)
    known = {text: place for text, place in zip(spellings, places, strict=True) if place >= 0}
    # Counting the words of a one-word text is the default domain's way to look a string up.
    return graph.add(
        "TfIdfVectorizer", graph.unsqueeze(item.column, 1), mode="TF", min_gram_length=1, max_gram_length=1,
        max_skip_count=0, ngram_counts=[0], pool_strings=list(known), ngram_indexes=list(known.values()),
    )  # fmt: skip


def _scores(graph: _Graph, classifier: Classifier, features: str) -> str:
    """Every category's score: (rows, categories). On the way, values are (rows, categories, features or 1)."""
    formula = trace(classifier.network)
    row = graph.add("Mul", features, graph.constant(classifier.network.relevance, np.float32, "relevance"))
    names: dict[Term, str] = {}
    for step in formula.steps:
        for term in step.operands:
            if term not in names:
                names[term] = graph.constant(term.value, np.float32, formula.stored.get(term, "number"))
        operands = [names[term] for term in step.operands]
        if step.operation == "row":
            names[step] = graph.unsqueeze(row, 1)
        elif step.operation == "total":
            names[step] = graph.sum(operands[0], 2, keep=True)
        else:
            names[step] = graph.add(_OPERATORS[step.operation], *operands)
    return graph.add("Squeeze", names[formula.score], graph.constant([2], np.int64), name="scores")


def _probabilities(graph: _Graph, classifier: Classifier, scores: str) -> str:
    members = [np.flatnonzero(classifier.network.labels == label) for label in range(len(classifier.classes))]
    most = max(map(len, members))
    table = graph.constant([np.resize(categories, most) for categories in members], np.int64, "members")
    peaks = graph.add("ReduceMax", graph.add("Gather", scores, table, axis=1), axes=[2], keepdims=0)
    behind = graph.add("Sub", peaks, graph.add("ReduceMax", scores, axes=[1]))
    sharpened = graph.add("Mul", behind, graph.constant(classifier.calibration.sharpness[0], np.float32, "sharpness"))
    no_category = graph.constant([0 if len(categories) else -1e30 for categories in members], np.float32)
    return graph.add("Softmax", graph.add("Add", sharpened, no_category), axis=1, name="probabilities")
