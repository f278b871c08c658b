"""Traced formulas as the statements of a programming language."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from artmap_studio.export.trace import REDUCTIONS, Formula, Term, in_order, networks_of, trace_score
from artmap_studio.model.classifier import Classifier

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}
_GATHERED = {"total": "sum", "highest": "top", "array": "list"}  # what takes a loop, and the stem of its name


@dataclass(frozen=True)
class Language:
    """How a language spells things. The lines are format strings, in which `size` is the length of a vector."""

    number: Callable[[Any], str]
    functions: Mapping[str, str]  # by operation; arithmetic that is not among them is written with its sign
    lowest: str  # minus infinity
    assign: str  # a new variable, and its value
    update: str
    array: str  # a new one
    loop: tuple[str, ...]  # the line that opens a loop of k over a vector, and any that closes it


@dataclass(frozen=True)
class Scorer:
    """One network, as a template needs it."""

    suffix: str  # for its names, if it is one of several
    relevance: list[str]  # empty if it is all 1
    categories: list[tuple[int, dict[str, str | list[str]]]]  # each one's class, and its numbers by name
    derivations: list[str]
    lines: list[str]  # they work out `score` from `x` and one category


def decimal(number: Any) -> str:
    """The shortest text that gives this number back as a float32."""
    return str(np.float32(number))


def scorers(classifier: Classifier, language: Language, size: str, table: str = "{}") -> list[Scorer]:
    """None for a checklist."""
    networks, made = networks_of(classifier), []
    for place, network in enumerate(networks, 1):
        formula = trace_score(network)
        numbers = {name: _spelt_table(term, language) for term, name in formula.tables.items()}
        categories = [
            (label, {name: rows[row] for name, rows in numbers.items()})
            for row, label in enumerate(network.labels.tolist())
        ]
        relevance = list(map(language.number, network.relevance)) if (network.relevance != 1).any() else []
        lines = statements(formula, language, "score", size, table)
        made.append(Scorer(str(place) * (len(networks) > 1), relevance, categories, derivations(formula), lines))
    return made


def statements(formula: Formula, language: Language, name: str, size: str, table: str = "{}") -> list[str]:
    """Lines that put the result in `name`: a new variable or, for a vector, an array that is there already.

    `table` spells a table's name. Sums that do not need each other share a loop.
    """
    result = Term("array", (formula.result,), vector=True) if formula.result.vector else formula.result
    steps = list(dict.fromkeys([*formula.steps, result]))
    uses = Counter(operand for step in steps for operand in step.operands)
    gathered = [step for step in steps if step.operation in _GATHERED]
    reused = [step for step in steps if uses[step] > 1 and step.operands and step not in gathered]
    names = {term: table.format(own) for term, own in formula.tables.items()}
    names |= {step: step.name for step in steps if step.operation == "input"}
    names |= {step: f"{_GATHERED[step.operation]}{number}" for number, step in enumerate(gathered, 1)}
    if result.vector:
        names[result] = name
    names = {term: own + "[k]" * term.vector for term, own in names.items()}
    names |= {step: f"t{number}" for number, step in enumerate(reused, 1)}
    loops_before: Counter[Term] = Counter()
    for step in steps:
        loops_before[step] = max((loops_before[term] for term in step.operands), default=0) + (step in gathered)

    def spelt(term: Term, known: Mapping[Term, str] = names) -> str:
        return expression(term, known, language.number, language.functions)

    def assigned(term: Term) -> str:
        return language.assign.format(names[term], spelt(term, _without(names, term)))

    def started(step: Term) -> str:
        if step.operation == "array":
            return language.array.format(names[step].removesuffix("[k]"), size=size)
        return language.assign.format(names[step], language.number(0) if step.operation == "total" else language.lowest)

    def continued(step: Term) -> str:
        value = step.operands[0]
        if step.operation in REDUCTIONS:
            value = Term("+" if step.operation == "total" else "maximum", (step, value))
        return language.update.format(names[step], spelt(value))

    lines = []
    for stage in range(1, loops_before[result] + 1):
        due = [step for step in gathered if loops_before[step] == stage]
        inside = in_order([step.operands[0] for step in due], lambda term: term.vector and term not in gathered)
        body = [assigned(term) for term in inside if term.vector and term in reused] + list(map(continued, due))
        lines += [started(step) for step in due if not (step is result and step.vector)]
        lines += [language.loop[0].format(size=size), *("    " + line for line in body), *language.loop[1:]]
        lines += [assigned(step) for step in reused if not step.vector and loops_before[step] == stage]
    return lines if result.vector else [*lines, language.assign.format(name, spelt(result))]


def derivations(formula: Formula) -> list[str]:
    """How each number that was worked out beforehand follows from the category's parts, for a comment."""
    names = {term: term.name for term in in_order(formula.tables, lambda term: True) if term.name} | formula.tables
    derived = [term for term in formula.tables if not term.name]
    return [f"{names[term]} = {expression(term, _without(names, term), decimal, {})}" for term in derived]


def expression(
    term: Term, names: Mapping[Term, str], number: Callable[[Any], str], functions: Mapping[str, str]
) -> str:
    def spell(term: Term, tightness: int) -> str:
        if term in names:
            return names[term]
        if term.operation == "number":
            return number(term.value)
        if term.operation == "mixed":
            vector, matrix = (names[operand].removesuffix("[k]") for operand in term.operands)
            return f"{functions['mixed']}({vector}, {matrix}, k)"
        if (binding := _BINDING.get(term.operation)) and term.operation not in functions:
            left, right = term.operands
            text = f"{spell(left, binding)} {term.operation} {spell(right, binding + 1)}"
            return f"({text})" if binding < tightness else text
        operands = ", ".join(spell(operand, 0) for operand in term.operands)
        return f"{functions.get(term.operation, term.operation)}({operands})"

    return spell(term, 0)


def _spelt_table(term: Term, language: Language) -> list[Any]:
    rows = [list(map(language.number, row)) for row in np.asarray(term.value)]
    return rows if term.vector else [row[0] for row in rows]


def _without(names: Mapping[Term, str], term: Term) -> dict[Term, str]:
    """A term is spelt out, not named, where it is defined."""
    return {other: name for other, name in names.items() if other is not term}
