"""The header's text."""

from artmap_studio.data.encoding.encoder import CategoryEncoding
from artmap_studio.data.words import MISSING_WORDS, PADDING, quoted
from artmap_studio.export.c import spelling
from artmap_studio.export.provenance import summary
from artmap_studio.export.python import currency_signs
from artmap_studio.export.source import Language, scorers, statements
from artmap_studio.export.templates import render
from artmap_studio.export.trace import trace_decision
from artmap_studio.model.classifier import Classifier


def c_header(classifier: Classifier, name: str = "model") -> str:
    """Every name in the header starts with `name`, so that one program can hold several models."""
    encoder, decision, prefix = classifier.encoder, trace_decision(classifier), spelling.identifier(name, "model")
    own = {"minimum": f"{prefix}_min_", "maximum": f"{prefix}_max_", "mixed": f"{prefix}_mixed_"}
    language = Language(
        number=spelling.single,
        functions=own | {"sqrt": "sqrtf", "exp": "expf", "log": "logf"},
        lowest="-INFINITY",
        assign="float {} = {};",
        update="{} = {};",
        array="float {}[{size}];",
        loop=("for (int k = 0; k < {size}; k++) {{", "}"),
    )
    classes = f"{prefix.upper()}_CLASSES"
    values = [value for item in encoder.inputs if isinstance(item, CategoryEncoding) for value in item.values]
    cases = spelling.cases(values)
    return render(
        "c/model.h",
        p=prefix,
        P=prefix.upper(),
        classifier=classifier,
        summary=summary(classifier),
        columns=list(zip(encoder.inputs, spelling.identifiers(encoder.columns), encoder.spans, strict=True)),
        scorers=scorers(classifier.networks, language, f"{prefix.upper()}_FEATURES", "c->{}"),
        decision=decision,
        stages={stage: statements(formula, language, stage, classes) for stage, formula in decision.items()},
        longest=max(map(len, values), default=0) + 24,  # with room for missing words and for zeros after a decimal
        padding=spelling.codes(PADDING),
        currency_signs=spelling.codes(currency_signs()),
        missing_words=sorted(MISSING_WORDS - {""}),
        cases=list(map(spelling.braced, cases)),
        accents=list(map(spelling.braced, spelling.accents("".join(values + cases)))),
        literals=lambda texts: list(map(spelling.literal, texts)),
        comment=spelling.comment,
        quoted=quoted,
        single=spelling.single,
        singles=spelling.singles,
    )
