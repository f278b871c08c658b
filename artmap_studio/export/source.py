"""A traced formula as statements of a programming language, and what else the Python and C exports share."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.data.words import counted, quoted
from artmap_studio.export.trace import Formula, Term, in_order
from artmap_studio.model.classifier import Classifier

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}


@dataclass(frozen=True)
class Language:
    """How a language spells things. Each text is a format string."""

    number: Callable[[Any], str]
    functions: Mapping[str, str]
    stored: str  # one of the category's numbers, by name
    assign: str
    add: str
    loop: tuple[str, ...]  # the line that opens a loop of k over the features, and any that closes it
    give: str


def decimal(number: Any) -> str:
    """The shortest text that gives this number back as a float32."""
    return str(np.float32(number))


def statements(formula: Formula, language: Language) -> list[str]:
    """The body of a function of the row `x` and one category. Sums that do not need each other share a loop."""
    uses = Counter(operand for step in formula.steps for operand in step.operands)
    sums = [step for step in formula.steps if step.operation == "total"]
    reused = [step for step in formula.steps if uses[step] > 1 and step.operation not in ("row", "total")]
    names = {term: language.stored.format(name) + "[k]" * term.per_feature for term, name in formula.stored.items()} | {
        step: "x[k]" for step in formula.steps if step.operation == "row"
    }
    names |= {step: f"sum{number}" for number, step in enumerate(sums, 1)}
    names |= {step: f"t{number}" for number, step in enumerate(reused, 1)}
    loops_before: Counter[Term] = Counter()
    for step in formula.steps:
        loops_before[step] = max((loops_before[term] for term in step.operands), default=0) + (step in sums)

    def spelt(term: Term) -> str:
        return _expression(term, names, language.number, language.functions)

    def assigned(term: Term) -> str:
        value = _expression(term, _without(names, term), language.number, language.functions)
        return language.assign.format(names[term], value)

    lines = []
    for stage in range(1, loops_before[formula.score] + 1):
        due = [step for step in sums if loops_before[step] == stage]
        inside = in_order([step.operands[0] for step in due], lambda term: term.per_feature)
        body = [assigned(term) for term in inside if term.per_feature and term in reused]
        body += [language.add.format(names[step], spelt(step.operands[0])) for step in due]
        lines += [language.assign.format(names[step], language.number(0)) for step in due]
        lines += [language.loop[0], *("    " + line for line in body), *language.loop[1:]]
        lines += [assigned(step) for step in reused if not step.per_feature and loops_before[step] == stage]
    return [*lines, language.give.format(spelt(formula.score))]


def derivations(formula: Formula) -> list[str]:
    """How each number that was worked out beforehand follows from the category's parts, for a comment."""
    names = {term: term.name for term in in_order(formula.stored, lambda term: True) if term.name} | formula.stored
    derived = [term for term in formula.stored if not term.name]
    return [f"{names[term]} = {_expression(term, _without(names, term), decimal, {})}" for term in derived]


def stored_numbers(formula: Formula, category: int, number: Callable[[Any], str]) -> dict[str, str | list[str]]:
    """One category's numbers by name, with a list where there is one for each feature."""
    spelt: dict[str, str | list[str]] = {}
    for term, name in formula.stored.items():
        assert term.value is not None
        row = list(map(number, term.value[category]))
        spelt[name] = row if term.per_feature else row[0]
    return spelt


def summary(classifier: Classifier) -> str:
    """What the classifier is, on one line."""
    network, provenance = classifier.network, classifier.provenance
    text = (
        f"Predicts {quoted(classifier.target)} from {counted(len(classifier.encoder.inputs), 'column')}. "
        f"Shape: {FAMILY_TITLES[network.family_name]}. Categories: {network.size:,}."
    )
    if provenance.test_accuracy is None:
        return text
    estimate = " (an estimate, from before it learned from all rows)" if provenance.fitted_on == "all" else ""
    return f"{text} Accuracy on test rows: {provenance.test_accuracy:.1%}{estimate}."


def _without(names: Mapping[Term, str], term: Term) -> dict[Term, str]:
    """A term is spelt out, not named, where it is defined."""
    return {other: name for other, name in names.items() if other is not term}


def _expression(
    term: Term, names: Mapping[Term, str], number: Callable[[Any], str], functions: Mapping[str, str]
) -> str:
    def spell(term: Term, tightness: int) -> str:
        if term in names:
            return names[term]
        if term.operation == "number":
            return number(term.value)
        if binding := _BINDING.get(term.operation):
            left, right = term.operands
            text = f"{spell(left, binding)} {term.operation} {spell(right, binding + 1)}"
            return f"({text})" if binding < tightness else text
        operands = ", ".join(spell(operand, 0) for operand in term.operands)
        return f"{functions.get(term.operation, term.operation)}({operands})"

    return spell(term, 0)
