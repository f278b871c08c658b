import runpy
import subprocess
import sys
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from artmap_studio.art.families import gam
from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.data.encoding.encoder import CategoryEncoding, NumberEncoding
from artmap_studio.data.reading import table_from_columns
from artmap_studio.export.formats import export_model
from artmap_studio.model.decision import NUMPY, Calibration, Decision
from tests.export.running import assert_agrees, compile_c, run_c, run_onnx, run_python
from tests.export.samples import (
    AWKWARD,
    CHECKLISTS,
    DECISIONS,
    as_text,
    churn_cells,
    columns,
    decided,
    made,
    number,
    trained,
)

each_runner = pytest.mark.parametrize("run", [run_python, run_c, run_onnx])
text_runners = pytest.mark.parametrize("run", [run_python, run_c])
VALUES = ("red", "Red", "Dark Green", "Émeraude", "", "1", "2.5", "01", "-3", "ΟΔΟΣ", "한국", "two\nlines", "Việt")


@each_runner
@pytest.mark.parametrize("family", FAMILY_TITLES)
@pytest.mark.parametrize("method", ["refined", "paper"])
def test_exports_agree_with_the_app(run, family, method, tmp_path):
    classifier, cells = trained(family, method, True)[1].classifier, columns(*AWKWARD, rows=250, seed=1)
    colour, size = AWKWARD[0][3:5]
    cells[colour][:7] = ["RED", " red", "dark green", "ÉMERAUDE", "never seen", "N/A", "?"]
    cells[size][:3] = ["1.0", "More", None]
    cells[AWKWARD[0][1]][:3] = ["-5", "1e30", "NA"]
    said = run(classifier, cells, tmp_path)
    assert_agrees(said, classifier, cells)
    assert set(said.labels) == set(AWKWARD[1])


@each_runner
def test_relevance_comes_before_the_score(run, tmp_path):
    classifier, cells = trained("eam", "paper")[1].classifier, columns(rows=100, seed=2)
    relevance = np.linspace(0.2, 1, classifier.network.features, dtype=np.float32)
    classifier = replace(classifier, networks=(replace(classifier.network, relevance=relevance),))
    assert_agrees(run(classifier, cells, tmp_path), classifier, cells)


@each_runner
def test_the_first_category_wins_a_tie_and_a_class_may_have_none(run, tmp_path):
    said = run(made(number(), labels=(2, 1, 2), corners=(0.9, 0.25, 0.25)), {"x": ["0.1", "1"]}, tmp_path)
    assert (said.labels, said.categories.tolist()) == (["b", "c"], [2, 1])
    np.testing.assert_allclose(said.probabilities[0], [0, 0.5, 0.5], atol=1e-6)


@each_runner
@pytest.mark.parametrize("decision", DECISIONS)
@pytest.mark.parametrize("families", [("fam",), ("gam", "fam", "eam")])
def test_exports_follow_the_decision_and_the_vote(run, decision, families, tmp_path):
    classifier, cells = decided(decision, families, True), columns(*AWKWARD, rows=200, seed=4)
    said = run(classifier, cells, tmp_path)
    assert_agrees(said, classifier, cells)
    assert said.labels != run_python(replace(classifier, decision=Decision()), cells, tmp_path).labels
    assert (None in said.labels) == (decision == "certainty")


@each_runner
def test_a_tie_goes_to_the_winner_and_else_to_the_first_class(run, tmp_path):
    tied = made(number(), labels=(2, 1, 0), corners=(0.5, 0.5, 0.5))
    for shifts, label, category in (((0.0, 1.0, 1.0), "c", 1), ((1.0, 1.0, 0.0), "a", 3)):
        said = run(replace(tied, decision=Decision(shifts=shifts)), {"x": ["0.1"]}, tmp_path)
        assert (said.labels, said.categories.tolist()) == ([label], [category])


@each_runner
def test_a_new_way_to_pool_voters_needs_no_change(run, tmp_path, monkeypatch):
    def evidence(self, xp, peaks):
        shares = [xp.exp((own - xp.highest(own)) * 3 * each) for own, each in zip(peaks, self.sharpness, strict=True)]
        return xp.log(xp.mixed(sum(own / xp.total(own) for own in shares), np.eye(3) + np.tri(3) / 50))

    classifier, cells = decided("shifts", ("gam", "fam", "eam"), True), columns(*AWKWARD, rows=100, seed=5)
    monkeypatch.setattr(Calibration, "evidence", evidence)
    monkeypatch.setattr(NUMPY, "log", np.log, raising=False)
    assert_agrees(run(classifier, cells, tmp_path), classifier, cells)


@each_runner
def test_a_new_formula_needs_no_change(run, tmp_path, monkeypatch):
    def score(xp, x, parts, constants, m):
        z = x - parts["mean"]
        middle = xp.total(z) / m
        off = xp.minimum(z - middle, np.float64(0.3)) / xp.sqrt(parts["sigma"])
        return -xp.log(1 + xp.total(off * off) + middle * middle) - (xp.total(z * z) - xp.total(1 / parts["count"]))

    classifier, cells = trained("gam", "paper")[1].classifier, columns(rows=60, seed=3)
    monkeypatch.setattr(gam, "score", score)
    scores = classifier.network.scores(classifier.encoder.encode(table_from_columns("cells", cells)))
    winners = run(classifier, cells, tmp_path).categories - 1
    assert len(set(winners)) > 1
    np.testing.assert_allclose(scores[np.arange(60), winners], scores.max(axis=1), atol=1e-5)


@text_runners
@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_numbers_are_read_as_the_app_reads_them(run, decimal, tmp_path):
    rng = np.random.default_rng(0)
    fronts = ["", "", "", "", "-", "+", "−", " ", "$", "-$", "$-", "€ ", "EUR ", "(", "($", "'", "R$", "kr. ", "- "]
    middles = "0 7 12 1,131 1.131 0,131 0.131 1,5 .5 5. ,5 1,234.5 1.234,5 1,23,456 12,34 1.234.567 1,234,567 1'234.5"
    middles = [
        *middles.split(),
        "1 234,5",
        "1\u202f234",
        "1’234",
        "1 23",
        "1.2.3",
        "1e3",
        "2,5E-2",
        "1e",
        "1e400",
        "１２",
    ]
    middles += ["1234,567", "1,2345", "1,234.", "1.234e2", "1_000", "0x10", "", "e5", "."]
    backs = ["", "", "", "", "", " ", "%", " %", " €", "zł", " Kč", ")", "%)", "-", " kg", "\xa0", "\u200b"]
    cells = ["".join(rng.choice(part) for part in (fronts, middles, backs)) for _ in range(2500)]
    cells += [*middles, "?", "NA", "n/a", "#DIV/0!", "inf", "nan", "-inf", None, '="12"', "true", "3" + " " * 200]
    cells += ["12％", '="12%"']
    knots = np.concatenate([-np.logspace(7, -4, 12), np.logspace(-4, 7, 12)])
    scale = NumberEncoding("x", tuple(knots.tolist()), tuple(np.linspace(0, 1, 24).tolist()), 3.0, True)
    classifier = made(scale, decimal=decimal)
    said = run(classifier, {"x": cells}, tmp_path)
    assert_agrees(said, classifier, {"x": cells})
    assert 0.2 < said.features[:, 1].mean() < 0.8


@text_runners
@pytest.mark.parametrize(
    "notation", [{}, {"limits": True, "units": ("kg", "m.k", "µg/L", "g")}, {"limits": True, "duration": 2}]
)
def test_limits_units_and_durations_are_read_as_the_app_reads_them(run, notation, tmp_path):
    fronts, backs = ["", "<", "<= ", " ≥", ">-", "-", "<<"], ["", "kg", " g", " m.k", "mxk", "\xa0µg/L ", " KG", "kgkg"]
    middles = [
        "2",
        "0,5",
        "1,234.5",
        "9",
        "7:50",
        "1:02:03.5",
        "0:30,25",
        "7:65",
        "7:5",
        "1:2:3",
        "7:50.",
        ":50",
        "1:00:00:00",
        "1234567:00",
        "1.5:30",
    ]
    cells = [front + middle + back for front in fronts for middle in [*middles, ""] for back in backs]
    scale = NumberEncoding("x", (-500.0, 0.0, 10.0, 5e3), (0.0, 0.2, 0.6, 1.0), 3.0, True, missing_codes=(9.0,))
    classifier = made(replace(scale, **notation))
    assert_agrees(run(classifier, {"x": cells}, tmp_path), classifier, {"x": cells})


@each_runner
def test_infinity_and_codes_are_missing(run, tmp_path):
    classifier = made(replace(number(), fill=0.3, missing_codes=(-99.0, 999.9)), number("y"))
    cells = {"x": [None, "inf", "-inf", "1e200", "-99", "999.9", "999"], "y": ["-99"] * 7}
    said = run(classifier, cells, tmp_path)
    assert_agrees(said, classifier, cells)
    assert (said.probabilities == said.probabilities[0]).all(axis=1).tolist() == [True] * 6 + [False]


@each_runner
@pytest.mark.parametrize("name", CHECKLISTS)
def test_checklists_agree_on_thresholds_and_ties(run, name, tmp_path):
    classifier, cells = CHECKLISTS[name], as_text(churn_cells(600))
    assert_agrees(run(classifier, cells, tmp_path), classifier, cells)
    alone = classifier.standalone()
    totals = np.sort(alone.checklist.scores(alone.encoder.encode(table_from_columns("cells", cells))))
    assert (totals[:, -1] == totals[:, -2]).any()


@text_runners
def test_categories_are_matched_as_the_app_matches_them(run, tmp_path):
    changes = [str, str.upper, str.lower, str.title, "\ufeff {}\t\xa0".format, "{}x".format, lambda text: text[:-1]]
    changes += [lambda text, new=new: text.replace(" ", new).replace("\n", "\r\n") for new in ("  ", "\xa0", "\t")]
    changes += [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: unicodedata.normalize("NFD", text.upper()),
    ]
    cells = [change(value) for value in VALUES for change in changes]
    cells += ["1.0", "1,00", "1.", "2,50", "2.05", "10", "01.0", "-3.0", "3", "NA", "#n/a", "—", "x" * 500, None]
    classifier = made(CategoryEncoding("x", VALUES))
    assert_agrees(run(classifier, {"x": cells}, tmp_path), classifier, {"x": cells})


@each_runner
def test_names_that_collide_or_are_keywords(run, tmp_path):
    names = [
        "a b",
        "a-b",
        "a_b_2",
        "int",
        "int_4",
        "NAN",
        "2nd",
        "名前",
        "名",
        "column",
        "predicted",
        "features",
        "??/",
    ]
    classifier = made(*map(number, names))
    cells = {name: [str(place / 20), str(1 - place / 30)] for place, name in enumerate(names)}
    assert_agrees(run(classifier, cells, tmp_path), classifier, cells)


def test_python_takes_any_kind_of_cell_and_names_what_is_lacking(tmp_path):
    export_model(made(number("Body mass"), CategoryEncoding("n", ("1", "True", ""))), "python", tmp_path / "model.py")
    module = runpy.run_path(str(tmp_path / "model.py"))
    assert module["encode"]({" body_MASS": np.float32(0.25), "N": 1.0, None: ["extra"]}) == [0.25, 1, 0, 0]
    assert module["encode"]({"Body mass": None, "n": True}) == [0.5, 0, 1, 0]
    assert module["encode"]({"Body mass": 7, "n": float("nan")}) == [1, 0, 0, 1]
    with pytest.raises(KeyError, match="lacks 'Body mass'"):
        module["predict"]({"n": 1})
    script = "import model; print(model.predict({'Body mass': 0, 'n': 2}))"
    assert subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path).strip() == b"a"


def test_two_headers_share_a_program_through_their_structs(tmp_path):
    export_model(made(number("Body mass (g)")), "c", tmp_path / "Penguins 2.h")
    export_model(made(CategoryEncoding("Größe", ("S", "L")), corners=(1, 0)), "c", tmp_path / "3.h")
    program = """
#include <stdio.h>
#include "Penguins 2.h"
#include "3.h"
int main(void) {
    penguins_2_row bird = {.body_mass_g = 0.1};
    model_3_row shirt = {.grosse = NULL};
    printf("%s %s ", penguins_2_label(penguins_2_predict(&bird)), penguins_2_column(0));
    puts(model_3_label(model_3_predict(&shirt)));
    return 0;
}
"""
    built = compile_c(tmp_path, program, "-std=c99", "-O2")
    assert subprocess.check_output([built]).strip() == b"a Body mass (g) b"
