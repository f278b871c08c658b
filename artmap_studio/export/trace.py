"""A family's score formula, recorded by running it on symbols. Every code export is written from this record."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from artmap_studio.art.network import Network

_OPERATIONS: dict[str, Callable[..., np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "sqrt": np.sqrt,
    "log": np.log,
    "total": partial(np.sum, axis=-1, keepdims=True),
}


def _apply(operation: str, *given: Any) -> Term:
    terms = tuple(item if isinstance(item, Term) else Term("number", value=np.array(float(item))) for item in given)
    if operation == "total" and not terms[0].per_feature:
        return terms[0]
    known = all(term.value is not None for term in terms)
    value = np.asarray(_OPERATIONS[operation](*(term.value for term in terms))) if known else None
    if value is not None and not value.ndim:
        return Term("number", value=value)
    return Term(operation, terms, operation != "total" and any(term.per_feature for term in terms), value)


def _operator(sign: str) -> tuple[Callable[[Term, Any], Term], Callable[[Term, Any], Term]]:
    return (lambda term, other: _apply(sign, term, other)), (lambda term, other: _apply(sign, other, term))


@dataclass(frozen=True, eq=False)
class Term:
    """One step of the formula. Whatever does not depend on the row has its `value` worked out already."""

    operation: str  # one of _OPERATIONS, or a leaf: "row", "part" or "number"
    operands: tuple[Term, ...] = ()
    per_feature: bool = False
    value: np.ndarray | None = None  # a number, or a row for each category
    name: str = ""  # a part's

    __add__, __radd__ = _operator("+")
    __sub__, __rsub__ = _operator("-")
    __mul__, __rmul__ = _operator("*")
    __truediv__, __rtruediv__ = _operator("/")
    __array_ufunc__ = None  # numpy's numbers leave their arithmetic with a term to the term

    def __neg__(self) -> Term:
        return _apply("-", 0.0, self)


@dataclass(frozen=True, eq=False)
class Formula:
    """The score of one category, for a row that is encoded and already multiplied by the network's relevance."""

    score: Term
    steps: tuple[Term, ...]  # what depends on the row, each after its operands
    stored: dict[Term, str]  # what each category has to hold, with a name for it


def trace(network: Network) -> Formula:
    functions = SimpleNamespace(**{name: partial(_apply, name) for name in _OPERATIONS if name.isalpha()})
    vectors = network.family.VECTORS
    parts = {name: Term("part", (), name in vectors, part.astype(float), name) for name, part in network.parts.items()}
    row = Term("row", per_feature=True)
    score = network.family.score(functions, row, parts, network.named_constants, network.features)
    terms = in_order([score], lambda term: term.value is None)
    held = [term for term in terms if term.value is not None and term.value.ndim]
    derived = [term for term in held if not term.name]
    names = {term: term.name for term in parts.values() if term in held}
    names |= {term: f"k{number}" for number, term in enumerate(derived, 1)}
    return Formula(score, tuple(term for term in terms if term.value is None), names)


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
