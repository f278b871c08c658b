"""The classifier as one Python module that needs only the standard library."""

import sys
import unicodedata
from dataclasses import replace
from functools import cache

from artmap_studio.checklist.conditions import Condition
from artmap_studio.data.notation import DURATION, LARGEST, LIMIT_SIGNS
from artmap_studio.data.words import MISSING_WORDS, PADDING
from artmap_studio.export.lists import worded_lists
from artmap_studio.export.provenance import notes
from artmap_studio.export.source import Language, decimal, scorers, statements
from artmap_studio.export.templates import render
from artmap_studio.export.trace import trace_decision
from artmap_studio.model.classifier import Classifier

_DOUBLE = Language(
    number=lambda number: repr(float(number)),
    functions={
        "minimum": "min",
        "maximum": "max",
        "sqrt": "math.sqrt",
        "exp": "math.exp",
        "log": "_log",
        "mixed": "_mixed",
    },
    lowest="-math.inf",
    assign="{} = {}",
    update="{} = {}",
    array="{} = [0.0] * {size}",
    loop=("for k in range({size}):",),
)
_SINGLE = replace(_DOUBLE, number=decimal)  # a network's numbers are float32


def python_module(classifier: Classifier) -> str:
    classifier = classifier.standalone()
    decision = trace_decision(classifier)
    return render(
        "model.py",
        classifier=classifier,
        notes=notes(classifier),
        lists=worded_lists(classifier),
        met=_met,
        duration=DURATION,
        largest=LARGEST,
        limit_signs=LIMIT_SIGNS,
        scorers=scorers(classifier, _SINGLE, "len(x)"),
        decision=decision,
        stages={name: statements(formula, _DOUBLE, name, "len(LABELS)") for name, formula in decision.items()},
        padding=PADDING,
        missing_words=sorted(MISSING_WORDS),
        currency_signs=currency_signs(),
    )


def _met(condition: Condition) -> str:
    """A missing number is NaN, which fails every comparison."""
    cell = f"cell[{condition.column!r}]"
    if condition.values:
        return f"{cell} {'not in' if condition.negated else 'in'} {list(condition.values)!r}"
    if condition.missing is not None:
        return f"{'' if condition.missing else 'not '}math.isnan({cell})"
    if condition.at_most is None:
        return f"{cell} > {condition.above!r}"
    return f"{'' if condition.above is None else f'{condition.above!r} < '}{cell} <= {condition.at_most!r}"


@cache
def currency_signs() -> str:
    return "".join(sign for sign in map(chr, range(sys.maxunicode >> 3)) if unicodedata.category(sign) == "Sc")
