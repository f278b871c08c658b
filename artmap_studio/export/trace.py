"""A family's score and the decision, recorded by running their formulas on symbols. Exports are written from these."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import NUMPY

OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "minimum": np.minimum,
    "sqrt": np.sqrt,
    "log": np.log,
    **vars(NUMPY),
}
REDUCTIONS = ("total", "highest")


def _constant(value: Any) -> Term:
    value = np.array(value, float)
    return Term("table", vector=True, value=value) if value.ndim else Term("number", value=value)


def _apply(operation: str, *given: Any) -> Term:
    terms = tuple(item if isinstance(item, Term) else _constant(item) for item in given)
    if operation in REDUCTIONS and not terms[0].vector:
        return terms[0]
    if operation == "mixed" and terms[0].operation != "input" and terms[0].value is None:
        terms = Term("array", terms[:1], vector=True), terms[1]  # each entry of the product needs all of it
    known = all(term.value is not None for term in terms)
    value = np.asarray(OPERATIONS[operation](*(term.value for term in terms))) if known else None
    if value is not None and value.shape in ((), (1,)):
        return _constant(value.item())
    return Term(operation, terms, operation not in REDUCTIONS and any(term.vector for term in terms), value)


def _operator(sign: str) -> tuple[Callable[[Term, Any], Term], Callable[[Term, Any], Term]]:
    return (lambda term, other: _apply(sign, term, other)), (lambda term, other: _apply(sign, other, term))


@dataclass(frozen=True, eq=False)
class Term:
    """One step of a formula. Whatever does not depend on the row has its `value` worked out already."""

    operation: str  # one of OPERATIONS; "array", its operand held whole; or a leaf: "input", "table" or "number"
    operands: tuple[Term, ...] = ()
    vector: bool = False  # it has an entry for each feature in a score, and for each class in the decision
    value: np.ndarray | None = None  # in a score, anything but a number has a row for each category
    name: str = ""  # of an input, or of a category's part

    __add__, __radd__ = _operator("+")
    __sub__, __rsub__ = _operator("-")
    __mul__, __rmul__ = _operator("*")
    __truediv__, __rtruediv__ = _operator("/")
    __array_ufunc__ = None  # numpy's numbers leave their arithmetic with a term to the term

    def __neg__(self) -> Term:
        return _apply("-", 0.0, self)


_XP = SimpleNamespace(**{name: partial(_apply, name) for name in OPERATIONS if name.isalpha()})


@dataclass(frozen=True, eq=False)
class Formula:
    result: Term
    steps: tuple[Term, ...]  # what depends on the row, each after its operands
    tables: dict[Term, str]  # the arrays of numbers that it needs, with a name for each

    @property
    def inputs(self) -> list[str]:
        return [step.name for step in self.steps if step.operation == "input"]

    @property
    def values(self) -> dict[str, np.ndarray]:
        """The tables' numbers by name."""
        return {name: np.asarray(term.value) for term, name in self.tables.items()}


def networks_of(classifier: Classifier) -> list[Network]:
    """Those that have a score to trace, which a checklist has not."""
    return [network for network in classifier.networks if isinstance(network, Network)]


def trace_score(network: Network) -> Formula:
    """One category's score for the input `x`: a row that is encoded, and multiplied by the network's relevance."""
    vectors = network.family.VECTORS
    parts = {name: Term("table", (), name in vectors, part.astype(float), name) for name, part in network.parts.items()}
    return _formula(network.family.score(_XP, _input("x"), parts, network.named_constants, network.features), "k")


def trace_decision(classifier: Classifier) -> Mapping[str, Formula]:
    """The evidence, probabilities and merits, in that order. Each takes earlier ones by name, and the first takes
    `peaks[0]`, `peaks[1]` and so on: each network's highest score in each class."""
    calibration, evidence, probabilities = classifier.calibration, _input("evidence"), _input("probabilities")
    return {
        "evidence": _formula(calibration.evidence(_XP, _peaks(classifier)), "weights"),
        "probabilities": _formula(calibration.probabilities(_XP, evidence), "offsets"),
        "merits": _formula(classifier.decision.merits(_XP, evidence, probabilities), "preferences"),
    }


def trace_merits(classifier: Classifier) -> Formula:
    """From the peaks in one go, which takes less code where nothing else is wanted."""
    calibration = classifier.calibration
    evidence = calibration.evidence(_XP, _peaks(classifier))
    return _formula(classifier.decision.merits(_XP, evidence, calibration.probabilities(_XP, evidence)), "preferences")


def evaluate(score: Formula, x: np.ndarray, changed: Mapping[Term, np.ndarray]) -> np.ndarray:
    """A traced score in numbers, with some of its tables changed."""
    values: dict[Term, Any] = dict(changed)
    for step in score.steps:
        operands = (values.get(term, term.value) for term in step.operands)
        values[step] = x if step.operation == "input" else OPERATIONS[step.operation](*operands)
    return values[score.result]


def in_order(ends: Iterable[Term], opened: Callable[[Term], bool]) -> list[Term]:
    """These terms and, for those that are `opened`, their operands, with each after its own operands."""
    seen: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in seen:
            for operand in term.operands if opened(term) else ():
                visit(operand)
            seen[term] = None

    for end in ends:
        visit(end)
    return list(seen)


def _input(name: str) -> Term:
    return Term("input", vector=True, name=name)


def _peaks(classifier: Classifier) -> list[Term]:
    return [_input(f"peaks[{place}]") for place in range(len(classifier.networks))]


def _formula(result: Term, stem: str) -> Formula:
    """Tables that have no name are numbered after `stem`."""
    terms = in_order([result], lambda term: term.value is None)
    held = [term for term in terms if term.value is not None and term.value.ndim]
    tables = {term: term.name for term in held if term.name}
    tables |= {term: f"{stem}{number}" for number, term in enumerate((term for term in held if not term.name), 1)}
    return Formula(result, tuple(term for term in terms if term.value is None), tables)
