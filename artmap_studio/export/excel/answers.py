"""Formulas from the features to the answer, written from the traced score and decision."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.encoding.encoder import CategoryEncoding
from artmap_studio.export.excel.layout import Numbers, Working, numeral, span
from artmap_studio.export.lists import WordedList
from artmap_studio.export.source import decimal, expression
from artmap_studio.export.trace import REDUCTIONS, Formula, Term, trace_decision, trace_score
from artmap_studio.model.classifier import Classifier

_FUNCTIONS = {"minimum": "MIN", "maximum": "MAX", "sqrt": "SQRT", "exp": "EXP", "log": "LN", "total": "SUMPRODUCT"}
_LOWEST = "-1E+30"  # Excel has no infinity
_MOST_ARGUMENTS = 250  # of one function


@dataclass(frozen=True)
class Answer:
    """Cells of Working."""

    chosen: str  # the class, from 1
    probability: str  # of that class
    probabilities: list[str]


def scores(network: Network, features: list[str], name: str, numbers: Numbers, working: Working) -> list[str]:
    """A cell for each category. `name` tells the network from other voters."""
    formula, x = trace_score(network), span(features)
    if (network.relevance != 1).any():
        x = f"({x}*{numbers.add(f'Relevance{name}', _shortest(network.relevance))})"
    places = {}
    for term, title in formula.tables.items():
        table = np.asarray(term.value)
        if term.vector:
            rows = enumerate(table, 1)
            places[term] = [numbers.add(f"{title} of category {number}{name}", _shortest(row)) for number, row in rows]
        else:
            places[term] = numbers.add_cells(f"{title} of each category{name}", _shortest(table[:, 0]))
    formulas = (_score(formula, x, {term: own[row] for term, own in places.items()}) for row in range(network.size))
    return working.block(f"Score{name}", (f"category {number + 1}" for number in range(network.size)), formulas)


def totals(checklist: Checklist, lists: list[WordedList], cells: list[str], working: Working) -> list[str]:
    """A cell for each list. `cells` are the columns as read."""
    by_column, sums = dict(zip(checklist.encoder.columns, cells, strict=True)), []
    for each in lists:
        tests = (f"IF({_met(checklist, own, by_column[own.column])},{own.points},0)" for _, own in each.lines)
        points = working.block(each.title, (text for text, _ in each.lines), tests)
        sums.append(f"{each.start}+SUM({span(points)})" if points else str(each.start))
    return working.block("Total", (each.title for each in lists), sums)


def decide(classifier: Classifier, scored: list[list[str]], numbers: Numbers, working: Working) -> Answer:
    """`scored` has each network's scores."""
    classes, known = classifier.classes, {}
    for place, (network, cells) in enumerate(zip(classifier.networks, scored, strict=True)):
        members = ([cells[own] for own in np.flatnonzero(network.labels == label)] for label in range(len(classes)))
        known[f"peaks[{place}]"] = working.block("Highest score", classes, map(_highest, members))
    for name, formula in trace_decision(classifier).items():
        known[name] = _by_class(formula, name.capitalize(), known, classes, numbers, working)
    labels = numbers.add("Each category's class", (classifier.network.labels + 1).tolist())
    first, merits = span(scored[0]), span(known["merits"])
    favourite = working.add("Class of the highest score", f"INDEX({labels},MATCH(MAX({first}),{first},0))")
    best = f"IF(INDEX({merits},{favourite})<MAX({merits}),MATCH(MAX({merits}),{merits},0),{favourite})"
    chosen = working.add("Class of the highest merit", best)
    probability = working.add("Its probability", f"INDEX({span(known['probabilities'])},{chosen})")
    return Answer(chosen, probability, known["probabilities"])


def _shortest(numbers: np.ndarray) -> list[float]:
    return [float(decimal(number)) for number in numbers]


def _spelt(term: Term, names: dict[Term, str]) -> str:
    return expression(term, names, numeral, _FUNCTIONS).replace(" ", "")


def _score(formula: Formula, x: str, names: dict[Term, str]) -> str:
    """MAX and MIN would reduce a range to one number, so entry by entry they are (a + b ± |a - b|) / 2."""
    for step in formula.steps:
        if step.operation == "input":
            names[step] = x
        elif step.vector and step.operation in ("maximum", "minimum"):
            both, gap = (_spelt(Term(sign, step.operands), names) for sign in "+-")
            names[step] = f"(({both}{'+' if step.operation == 'maximum' else '-'}ABS({gap}))/2)"
    return _spelt(formula.result, names)


def _by_class(
    formula: Formula,
    title: str,
    known: dict[str, list[str]],
    classes: tuple[str, ...],
    numbers: Numbers,
    working: Working,
) -> list[str]:
    """A cell for each class. A step gets cells of its own if another needs it whole, or if several need it."""
    cells = {step: known[step.name] for step in formula.steps if step.operation == "input"}
    for term, name in formula.tables.items():
        table, heading = np.asarray(term.value), f"{title}: {name}"
        if table.ndim == 1:
            cells[term] = numbers.add_cells(heading, table.tolist())
        else:
            cells[term] = [numbers.add(heading, column.tolist()) for column in table.T]
    uses = Counter(operand for step in formula.steps for operand in step.operands)
    whole = {step.operands[0] for step in formula.steps if step.operation in (*REDUCTIONS, "mixed")}

    def entries(step: Term) -> list[str]:
        if step.operation == "mixed":
            return [f"SUMPRODUCT({span(cells[step.operands[0]])},{column})" for column in cells[step.operands[1]]]
        if step.operation == "log":  # of a share that rounding has made 0
            step = Term("log", (Term("maximum", (step.operands[0], Term("number", value=np.array(1e-300)))),))
        spelt = step.operands[0] if step.operation == "array" else step
        return [_spelt(spelt, {term: own[k] for term, own in cells.items()}) for k in range(len(classes))]

    for step in formula.steps:
        if step.operation in REDUCTIONS:
            reduced = f"{'SUM' if step.operation == 'total' else 'MAX'}({span(cells[step.operands[0]])})"
            cells[step] = [working.add(f"{title}, {step.operation}", reduced)] * len(classes)
        elif step is formula.result and step not in cells:
            cells[step] = working.block(title, classes, entries(step))
        elif step not in cells and (uses[step] > 1 or step in whole or step.operation in ("mixed", "log")):
            cells[step] = working.block(f"{title}, a step", classes, entries(step))
    return cells[formula.result]


def _highest(cells: list[str]) -> str:
    if len(cells) > _MOST_ARGUMENTS:
        cells = [_highest(cells[:_MOST_ARGUMENTS]), _highest(cells[_MOST_ARGUMENTS:])]
    return f"MAX({','.join(cells)})" if cells else _LOWEST


def _met(checklist: Checklist, condition: Condition, cell: str) -> str:
    item = checklist.encoder.by_column[condition.column][0]
    if isinstance(item, CategoryEncoding):
        test = f"OR({','.join(f'{cell}={item.values.index(value) + 1}' for value in condition.values)})"
        return f"NOT({test})" if condition.negated else test
    ends = ((">", condition.above), ("<=", condition.at_most))
    tests = [f"ISNUMBER({cell})", *(f"{cell}{sign}{numeral(end)}" for sign, end in ends if end is not None)]
    return f"NOT({tests[0]})" if condition.missing else f"AND({','.join(tests)})"
