"""The whole graph: each network's scores, the decision, and what the file says of itself."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper

from artmap_studio.art.network import Network
from artmap_studio.base.version import VERSION
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.export.onnx.checklist import totals
from artmap_studio.export.onnx.encoding import features
from artmap_studio.export.onnx.graph import Graph
from artmap_studio.export.provenance import notes
from artmap_studio.export.trace import networks_of, trace_decision, trace_score
from artmap_studio.model.classifier import Classifier

OPSET, IR_VERSION = 13, 7  # of ONNX 1.8, from 2020


def onnx_model(classifier: Classifier) -> onnx.ModelProto:
    classifier = classifier.standalone()
    encoder = classifier.encoder
    graph = Graph(encoder.columns)
    if classifier.checklist:
        scores = [totals(graph, classifier.checklist)]
    else:
        x = features(graph, encoder)
        scores = [_scores(graph, network, x) for network in networks_of(classifier)]
    predicted, shares, number = _answers(graph, classifier, scores)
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
    if classifier.checklist:
        points = graph.cast(scores[0], np.int64, "points")
        outputs.append(describe(points, TensorProto.INT64, ["rows", classifier.size]))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "artmap", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="ARTMAP Studio",
        producer_version=VERSION,
        doc_string=f"{' '.join(notes(classifier))} Give each column by its name: numbers as double, with NaN for a "
        "missing one, and categories as strings.",
    )
    helper.set_model_props(model, {"target": classifier.target, "classes": json.dumps(classifier.classes)})
    return model


def _scores(graph: Graph, network: Network, x: str) -> str:
    """Every category's score: (rows, categories). On the way, values are (rows, categories, features or 1)."""
    row = graph.unsqueeze(graph.add("Mul", x, graph.constant(network.relevance, np.float32, "relevance")), 1)
    scores = graph.traced(trace_score(network), {"x": row}, np.float32, 2)
    return graph.add("Squeeze", scores, graph.constant([2], np.int64), name="scores")


def _answers(graph: Graph, classifier: Classifier, scores: list[str]) -> tuple[str, str, str]:
    """The label, the probabilities and the winning category."""
    classes = len(classifier.classes)
    known = {
        f"peaks[{place}]": _peaks(graph, own, network.labels, classes)
        for place, (network, own) in enumerate(zip(classifier.networks, scores, strict=True))
    }
    for name, formula in trace_decision(classifier).items():
        known[name] = graph.traced(formula, known, float, 1)
    labels = graph.constant(classifier.network.labels, np.int64, "labels")
    favourite = graph.add("Gather", labels, graph.add("ArgMax", scores[0], axis=1))
    # ArgMax takes the first of a tie, so the favourite goes in front of the classes.
    merits = graph.add(
        "Concat", graph.add("GatherElements", known["merits"], favourite, axis=1), known["merits"], axis=1
    )
    place = graph.add("Sub", graph.add("ArgMax", merits, axis=1), graph.constant(1, np.int64))
    chosen = graph.add("Where", graph.add("Less", place, graph.constant(0, np.int64)), favourite, place)
    own = graph.add("Where", graph.add("Equal", chosen, labels), scores[0], graph.constant(-np.inf, np.float32))
    has_none = graph.constant(np.bincount(classifier.network.labels, minlength=classes) == 0, bool)
    own = graph.add("Where", graph.add("Gather", has_none, chosen), scores[0], own)
    winner = graph.add("ArgMax", own, axis=1, keepdims=0)
    if certainty := classifier.decision.certainty:
        probability = graph.add("GatherElements", known["probabilities"], chosen, axis=1)
        doubtful = graph.add("Less", probability, graph.constant(certainty, float, "certainty"))
        chosen = graph.add("Where", doubtful, graph.constant(classes, np.int64), chosen)
    names = graph.constant([*classifier.classes, ""], object, "classes")
    return (
        graph.add("Gather", names, graph.add("Squeeze", chosen, graph.constant([1], np.int64)), name="predicted"),
        graph.cast(known["probabilities"], np.float32, "probabilities"),
        graph.add("Add", winner, graph.constant(classifier.first_number, np.int64), name="winning_category"),
    )


def _peaks(graph: Graph, scores: str, labels: np.ndarray, classes: int) -> str:
    """Each class's highest score, as doubles: (rows, classes)."""
    members = [np.flatnonzero(labels == label) for label in range(classes)]
    most = max(map(len, members))
    table = graph.constant([np.resize(categories, most) for categories in members], np.int64, "members")
    peaks = graph.add("ReduceMax", graph.add("Gather", scores, table, axis=1), axes=[2], keepdims=0)
    no_category = graph.constant([0 if len(categories) else -np.inf for categories in members], float)
    return graph.add("Add", graph.cast(peaks, float), no_category)
