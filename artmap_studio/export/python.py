"""The classifier as one Python module that needs only the standard library."""

import sys
import unicodedata
from functools import cache

from artmap_studio.data.words import MISSING_WORDS, PADDING
from artmap_studio.export.source import Language, decimal, derivations, statements, stored_numbers, summary
from artmap_studio.export.templates import render
from artmap_studio.export.trace import trace
from artmap_studio.model.classifier import Classifier

_PYTHON = Language(
    number=decimal,
    functions={"minimum": "min", "maximum": "max", "sqrt": "math.sqrt", "log": "math.log"},
    stored="{}",
    assign="{} = {}",
    add="{} += {}",
    loop=("for k in range(len(x)):",),
    give="return {}",
)


def python_module(classifier: Classifier) -> str:
    network, formula = classifier.network, trace(classifier.network)
    return render(
        "model.py",
        classifier=classifier,
        summary=summary(classifier),
        relevance=list(map(decimal, network.relevance)) if (network.relevance != 1).any() else None,
        categories=[(label, stored_numbers(formula, place, decimal)) for place, label in enumerate(network.labels)],
        stored=list(formula.stored.values()),
        derivations=derivations(formula),
        score=statements(formula, _PYTHON),
        padding=PADDING,
        missing_words=sorted(MISSING_WORDS),
        currency_signs=currency_signs(),
    )


@cache
def currency_signs() -> str:
    return "".join(sign for sign in map(chr, range(sys.maxunicode >> 3)) if unicodedata.category(sign) == "Sc")
