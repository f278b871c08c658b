"""A checklist's conditions as nodes. They test the numbers as given, so a cell on a threshold is never rounded."""

import numpy as np

from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.encoding.encoder import CategoryEncoding, NumberEncoding
from artmap_studio.export.onnx.encoding import is_present, one_hot
from artmap_studio.export.onnx.graph import Graph


def totals(graph: Graph, checklist: Checklist) -> str:
    """Each list's total: (rows, lists)."""
    columns = {item.column: _read(graph, item) for item in checklist.encoder.inputs}
    # A first tick that is worth nothing gives the result its rows, even if no list has a condition.
    ticks = [graph.sum(graph.cast(next(iter(columns.values()))[0], np.float32), 1, keep=True)]
    points = [np.zeros(checklist.size)]
    for place, each in enumerate(checklist.lists):
        for condition in each.conditions:
            item = checklist.encoder.by_column[condition.column][0]
            ticks.append(_tick(graph, item, condition, *columns[condition.column]))
            points.append(condition.points * (np.arange(checklist.size) == place))
    earned = graph.add("MatMul", graph.add("Concat", *ticks, axis=1), graph.constant(points, np.float32, "points"))
    return graph.add("Add", earned, graph.constant([each.start for each in checklist.lists], np.float32, "starts"))


def _read(graph: Graph, item: NumberEncoding | CategoryEncoding) -> tuple[str, ...]:
    """A category's features, or whether a number is present and the number."""
    if isinstance(item, CategoryEncoding):
        return (one_hot(graph, item),)
    number = graph.unsqueeze(item.column, 1)
    return is_present(graph, number, [item]), number


def _tick(graph: Graph, item: NumberEncoding | CategoryEncoding, condition: Condition, *read: str) -> str:
    """1 where the condition is met, and else 0: (rows, 1)."""
    if isinstance(item, CategoryEncoding):
        listed = graph.constant([[value in condition.values] for value in item.values], np.float32, "values")
        tick = graph.add("MatMul", read[0], listed)
        return graph.add("Sub", graph.constant(1, np.float32), tick) if condition.negated else tick
    met, number = read
    if condition.missing:
        met = graph.add("Not", met)
    if condition.above is not None:
        met = graph.add("And", met, graph.add("Greater", number, graph.constant(condition.above, float, "above")))
    if condition.at_most is not None:
        over = graph.add("Greater", number, graph.constant(condition.at_most, float, "at_most"))
        met = graph.add("And", met, graph.add("Not", over))
    return graph.cast(met, np.float32)
