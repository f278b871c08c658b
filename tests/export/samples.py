"""Made-up tables with text categories, missing cells and awkward names, and small runs on them."""

from dataclasses import replace
from functools import cache

import numpy as np

from artmap_studio.art.network import Network
from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.lists import Checklist
from artmap_studio.data.dataset import Sources
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import Calibration, Decision
from artmap_studio.model.training.trainer import train
from tests.checklist.cards import churn

PLAIN = ("age", "income", "dose", "colour", "size", "smoker"), ("low", "middle", "high")
AWKWARD = (
    ('a "b" */ c', "a_b_c", "<b>dose</b>??/", "=1+1\nnext\\", "размер 大小", "int"),
    ("=1+1", "it's \"*/ ??/ \\n'''\n</svg><b>%s", 'größe 😀 """\\'),
)


def columns(names=PLAIN[0], labels=PLAIN[1], rows=400, seed=0):
    """Cells as text. Income is skewed, and a missing dose goes with the class."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=rows)

    def numbers(values, missing):
        return [None if gone else f"{value:.2f}" for value, gone in zip(values, missing, strict=True)]

    def categories(*values):
        picks = np.where(rng.random(rows) < 0.5, y % len(values), rng.integers(len(values), size=rows))
        return [values[pick] for pick in picks]

    cells = [
        numbers(40 + 12 * y + rng.normal(0, 8, rows), rng.random(rows) < 0.05),
        numbers(np.exp(6 + 0.8 * y + rng.normal(0, 1.2, rows)), np.zeros(rows)),
        numbers(rng.normal(y, 1.5), rng.random(rows) < 0.4 * (y == 1)),
        categories("red", "Dark Green", "Émeraude", None, labels[1]),
        categories("1", "2.5", "more", "Größer"),
        categories("yes", "no"),
    ]
    return {**dict(zip(names, cells, strict=True)), "class": [labels[index] for index in y]}


@cache
def trained(family="fam", method="refined", awkward=False):
    """The sources and a short run on them."""
    sources = Sources(table_from_columns("people.csv", columns(*(AWKWARD if awkward else PLAIN))))
    settings = Settings(family=family, method=method, effort="quick", generations=4, max_categories=40)
    return sources, train(sources, suggest_plan(sources.table, "class"), settings)


DECISIONS = {
    "shifts": Decision("cutoff", shifts=(1.5, -0.5, 0.0)),
    "costs": Decision("costs", costs=((0, 1, 4), (6, 0, 1), (1, 1, 0))),
    "certainty": Decision("accuracy", shifts=(0.3, 0.0, -0.4), certainty=0.7),
}


def decided(decision, families=("fam",), awkward=False):
    """With offsets and one of DECISIONS. Several families are voters, of which the first has no middle class."""
    voters = [trained(family, "refined", awkward)[1].classifier for family in families]
    networks = [voter.network for voter in voters]
    sharpness = tuple(voter.calibration.sharpness[0] / len(voters) for voter in voters)
    if len(voters) > 1:
        networks[0] = networks[0].subset(networks[0].labels != 1)
    calibration = Calibration(sharpness, (0.3, 0.0, -0.4), saturation=0.2)
    return replace(
        voters[0], networks=tuple(networks), calibration=calibration, decision=DECISIONS[decision], profiles=None
    )


def made(*inputs, decimal="point", labels=(0, 1), corners=(0.2, 0.7)):
    """Boxes that are points on the diagonal."""
    encoder = Encoder(inputs, decimal)
    ones = np.ones(len(encoder.features), np.float32)
    weights = np.outer(corners, np.tile(ones, 2)).astype(np.float32)
    network = Network("fam", weights, np.array(labels, np.int32), np.float32([0.01]), ones)
    return Classifier("class", ("a", "b", "c"), encoder, (network,), Calibration((5.0,)), -1.0)


def number(name="x"):
    return NumberEncoding(name, (0.0, 1.0), (0.0, 1.0), 0.5)


def coded_churn(shifts=(), certainty=0.0, classes=("no", "yes")):
    """In which 99 calls and -1 or 401 minutes stand for no value. A third class takes the last list."""
    plain = churn(shifts)
    calls, unused, minutes, plan = plain.encoder.inputs
    inputs = replace(calls, missing_codes=(99.0,)), unused, replace(minutes, missing_codes=(-1.0, 401.0)), plan
    encoder, (none, first, last) = Encoder(inputs), plain.network.lists
    first = replace(first, conditions=(*first.conditions, Condition("calls", 1, missing=False)))
    checklist = Checklist((none, first, replace(last, label=len(classes) - 1)), encoder)
    calibration = Calibration((0.4,), (0.0, -0.3, 0.2)[: len(classes)])
    decision = replace(plain.decision, certainty=certainty)
    return Classifier("churn */", classes, encoder, (checklist,), calibration, -1e30, decision=decision)


CHECKLISTS = {
    "plain": churn(),
    "cut-off": coded_churn((0.0, 0.9)),
    "certainty": coded_churn((0.5, 0.0), 0.7),
    "three": coded_churn((), 0.55, ("no", "yes\n", "*/")),
}


def churn_cells(rows):
    """For the checklist `churn`: on its thresholds and just beside them, empty, and unseen."""
    rng = np.random.default_rng(0)
    choices = {
        "calls": [None, 99, -1, 0, 1, 3, 3.001, 4],
        "minutes": [None, 0, 160, 160.001, 199.999, 200, 200.001, 400, 401],
        "plan": [None, "home", "world", "work", " World", "abroad", "n/a"],
    }
    return {name: [cells[pick] for pick in rng.integers(len(cells), size=rows)] for name, cells in choices.items()}


def as_text(cells):
    return {name: [None if cell is None else str(cell) for cell in column] for name, column in cells.items()}
