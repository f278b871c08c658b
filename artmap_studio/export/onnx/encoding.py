"""From the graph's inputs, one for each column, to features."""

from itertools import zip_longest

import numpy as np
from onnx import TensorProto

from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.notation import LARGEST
from artmap_studio.data.words import MISSING_WORDS, category_key, match, tidy
from artmap_studio.export.onnx.graph import Graph


def features(graph: Graph, encoder: Encoder) -> str:
    """The encoded rows: (rows, features)."""
    numbers = [item for item in encoder.inputs if isinstance(item, NumberEncoding)]
    blocks = list(_scaled(graph, numbers)) if numbers else []
    places = {item.column: [place, len(numbers) + place][: len(item.features)] for place, item in enumerate(numbers)}
    width = 2 * len(numbers)
    for item in encoder.inputs:
        if isinstance(item, CategoryEncoding):
            blocks.append(one_hot(graph, item))
            places[item.column], width = list(range(width, width + len(item.values))), width + len(item.values)
    order = graph.constant([place for column in encoder.columns for place in places[column]], np.int64)
    return graph.add("Gather", graph.add("Concat", *blocks, axis=1), order, axis=1, name="features")


def _scaled(graph: Graph, items: list[NumberEncoding]) -> tuple[str, str]:
    """Each number on its scale, and whether it is missing. A scale is a sum of ramps, one between each two knots."""
    shape = len(items), max(len(item.knots) for item in items) - 1
    starts, lengths, rises = np.zeros(shape), np.ones(shape), np.zeros(shape)
    for place, item in enumerate(items):
        ramps = place, slice(len(item.knots) - 1)
        starts[ramps], lengths[ramps], rises[ramps] = item.knots[:-1], np.diff(item.knots), np.diff(item.levels)
    cells = graph.add("Concat", *(graph.unsqueeze(item.column, 1) for item in items), axis=1)
    present = is_present(graph, cells, items)
    filled = graph.add("Where", present, cells, graph.constant([item.fill for item in items], float, "fills"))
    along = graph.add("Sub", graph.unsqueeze(filled, 2), graph.constant(starts, float, "knots"))
    along = graph.add("Cast", graph.add("Div", along, graph.constant(lengths, float)), to=TensorProto.FLOAT)
    along = graph.add("Clip", along, graph.constant(0, np.float32), graph.constant(1, np.float32))
    scaled = graph.sum(graph.add("Mul", along, graph.constant(rises, np.float32, "rises")), 2, keep=False)
    return scaled, graph.add("Cast", graph.add("Not", present), to=TensorProto.FLOAT)


def is_present(graph: Graph, cells: str, items: list[NumberEncoding]) -> str:
    """Where these columns, side by side, hold no NaN, infinity or missing-value code."""
    present = graph.add("Less", graph.add("Abs", cells), graph.constant(np.nextafter(LARGEST, np.inf), float))
    for codes in zip_longest(*(item.missing_codes for item in items), fillvalue=np.nan):
        is_code = graph.add("Equal", cells, graph.constant(codes, float, "missing_codes"))
        present = graph.add("And", present, graph.add("Not", is_code))
    return present


def one_hot(graph: Graph, item: CategoryEncoding) -> str:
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
