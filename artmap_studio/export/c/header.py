"""The header's text. It holds the classifier twice: exactly for a struct of cells, and packed for `classify`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder
from artmap_studio.data.notation import LARGEST
from artmap_studio.data.words import MISSING_WORDS, PADDING, quoted
from artmap_studio.export.c import checklist, spelling
from artmap_studio.export.c.packing import pack
from artmap_studio.export.lists import worded_lists
from artmap_studio.export.provenance import notes
from artmap_studio.export.python import currency_signs
from artmap_studio.export.source import Language, scorers, statements
from artmap_studio.export.templates import render
from artmap_studio.export.trace import Formula, networks_of, trace_decision, trace_merits, trace_score
from artmap_studio.model.classifier import Classifier

_PLAIN_HELPERS = {"minimum": "min", "maximum": "max", "mixed": "mixed"}
_SMALL_HELPERS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "minimum": "lesser", "maximum": "greater",
                  "mixed": "product", "sqrt": "sqrt", "exp": "exp", "log": "log"}  # fmt: skip


@dataclass(frozen=True)
class Dialect:
    """The decision in plain C, or with the header's own arithmetic."""

    language: Language
    formulas: Mapping[str, Formula]
    stages: Mapping[str, list[str]]

    def spell(self, sign: str, left: str, right: str) -> str:
        function = self.language.functions.get(sign)
        return f"{function}({left}, {right})" if function else f"{left} {sign} {right}"


def c_header(classifier: Classifier, name: str = "model", job: Job | None = None) -> str:
    """Every name in the header starts with `name`, so that one program can hold several models."""
    classifier, prefix = classifier.standalone(), spelling.identifier(name, "model")
    encoder, decision = classifier.encoder, trace_decision(classifier)
    languages = _languages(prefix)
    plain, small = _dialect(languages[0], decision, prefix), _dialect(languages[1], small_decision(classifier), prefix)
    scores, features = list(map(trace_score, networks_of(classifier))), f"{prefix.upper()}_FEATURES"
    return render(
        "c/model.h",
        p=prefix,
        P=prefix.upper(),
        classifier=classifier,
        notes=notes(classifier),
        columns=list(zip(encoder.inputs, spelling.identifiers(encoder.columns), encoder.spans, strict=True)),
        scorers=scorers(classifier, plain.language, features, "c->{}"),
        small_scores=[statements(score, small.language, "score", features) for score in scores],
        packed=pack(classifier, job or Job()) if scores else None,
        plain=plain,
        small=small,
        operations={step.operation for formula in (*scores, *decision.values()) for step in formula.steps},
        needs_probabilities=needs_probabilities(classifier),
        needs_arithmetic=needs_arithmetic(classifier),
        **_checklist(classifier, prefix),
        **_texts(encoder),
    )


def needs_probabilities(classifier: Classifier) -> bool:
    """To give the class."""
    return bool(classifier.decision.certainty) or "probabilities" in trace_decision(classifier)["merits"].inputs


def small_decision(classifier: Classifier) -> Mapping[str, Formula]:
    """The stages that `classify` goes through."""
    return trace_decision(classifier) if needs_probabilities(classifier) else {"merits": trace_merits(classifier)}


def needs_arithmetic(classifier: Classifier) -> bool:
    """Whether `classify` calculates with floats. A checklist mostly only compares them."""
    return not classifier.checklist or (bool(classifier.decision.certainty) and len(classifier.classes) > 2)


def _languages(prefix: str) -> tuple[Language, Language]:
    def own(helpers: Mapping[str, str]) -> dict[str, str]:
        return {operation: f"{prefix}_{name}_" for operation, name in helpers.items()}

    plain = Language(
        number=spelling.single,
        functions=own(_PLAIN_HELPERS) | {"sqrt": "sqrtf", "exp": "expf", "log": "logf"},
        lowest="-INFINITY",
        assign="float {} = {};",
        update="{} = {};",
        array="float {}[{size}];",
        loop=("for (int k = 0; k < {size}; k++) {{", "}"),
    )
    return plain, replace(plain, functions=own(_SMALL_HELPERS), lowest="-1e38f")


def _dialect(language: Language, decision: Mapping[str, Formula], prefix: str) -> Dialect:
    size = f"{prefix.upper()}_CLASSES"
    return Dialect(
        language, decision, {name: statements(formula, language, name, size) for name, formula in decision.items()}
    )


def _checklist(classifier: Classifier, prefix: str) -> dict[str, Any]:
    lists, tests_of = worded_lists(classifier), partial(checklist.tests_of, encoder=classifier.encoder)
    return {
        "lists": lists,
        "met": partial(checklist.expression, encoder=classifier.encoder, prefix=prefix),
        "tests_of": tests_of,
        "test_counts": [sum(len(tests_of(condition)) for _, condition in each.lines) for each in lists],
        "least_leads": checklist.least_leads(classifier) if lists and len(classifier.classes) == 2 else None,
    }


def _texts(encoder: Encoder) -> dict[str, Any]:
    """What the templates need to read cells, and to write users' text."""
    values = [value for item in encoder.inputs if isinstance(item, CategoryEncoding) for value in item.values]
    cases = spelling.cases(values)
    return {
        "longest": max(map(len, values), default=0) + 24,  # with room for missing words and for zeros after a decimal
        "largest": LARGEST,
        "padding": spelling.codes(PADDING),
        "currency_signs": spelling.codes(currency_signs()),
        "missing_words": sorted(MISSING_WORDS - {""}),
        "cases": list(map(spelling.braced, cases)),
        "accents": list(map(spelling.braced, spelling.accents("".join(values + cases)))),
        "leading_bits": spelling.leading_bits,
        "literals": lambda texts: list(map(spelling.literal, texts)),
        "comment": spelling.comment,
        "numbered": spelling.numbered,
        "quoted": quoted,
        "single": spelling.single,
        "singles": spelling.singles,
    }
