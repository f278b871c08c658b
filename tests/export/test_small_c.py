"""The header's `classify`, which takes floats and needs no library."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.reading import table_from_columns
from artmap_studio.export.c.size import flash
from artmap_studio.export.formats import export_model
from artmap_studio.model.cutoffs import CutoffRows
from artmap_studio.model.decision import NUMPY, Calibration, Decision
from tests.export.chips import PROCESSORS, STRICT, classified, flash_taken
from tests.export.running import COMPILER, PROGRAM, compile_c
from tests.export.samples import CHECKLISTS, as_text, churn_cells, columns, decided, made, trained

pytestmark = pytest.mark.skipif(not COMPILER, reason="there is no C compiler")


def agreement(classifier, cells, folder, soft=True):
    export_model(classifier, "c", folder / "model.h")
    classifier, table = classifier.standalone(), table_from_columns("cells", cells)
    answers = classifier.answer(classifier.encoder.encode(table))
    expected = np.where(answers.referred, -1, answers.predicted)
    assert len(set(expected)) > 1
    return np.mean(classified(classifier, [table], folder, soft, COMPILER) == expected)


@pytest.mark.parametrize(
    ("decision", "families", "soft"),
    [("shifts", ("fam",), False), ("certainty", ("eam",), True), ("costs", ("gam", "fam", "eam"), True)],
)
def test_it_agrees_with_the_app(decision, families, soft, tmp_path):
    cells = columns(rows=10_000, seed=7)
    cells["colour"][:500] = ["never seen"] * 500
    assert agreement(decided(decision, families), cells, tmp_path, soft) >= 0.999


def test_it_agrees_with_an_unrefined_network(tmp_path):
    assert agreement(trained("fam", "paper")[1].classifier, columns(rows=5000, seed=7), tmp_path) >= 0.999


@pytest.mark.parametrize("name", CHECKLISTS)
def test_a_checklist_agrees_on_every_row(name, tmp_path):
    assert agreement(CHECKLISTS[name], as_text(churn_cells(2000)), tmp_path) == 1


@pytest.mark.parametrize(
    "knots", [(-1e6, -1, 0, 1e-3, 1, 1e9), (2000, 2001, 2002, 2010, 2011, 2030), (-1e30, -5, 0, 1, 2, 1e30)]
)
def test_awkward_scales_codes_and_infinity(knots, tmp_path):
    scale = NumberEncoding(
        "x", tuple(map(float, knots)), (0.0, 0.01, 0.3, 0.4, 0.95, 1.0), knots[4], missing_codes=(-99.0,)
    )
    classifier = made(scale, labels=np.arange(9) % 3, corners=np.linspace(0.03, 0.99, 9))
    classifier = replace(classifier, calibration=Calibration((500.0,)))
    classifier = replace(classifier, provenance=replace(classifier.provenance, method="refined"))
    numbers = np.interp(np.random.default_rng(0).uniform(0.02, 0.94, 5000), scale.levels, knots).astype(np.float32)
    cells = {"x": np.concatenate([numbers, [np.inf, -np.inf, np.nan, -99] * 20])}
    assert agreement(classifier, cells, tmp_path) >= 0.999


def test_its_own_arithmetic_is_right(tmp_path, monkeypatch):
    monkeypatch.setattr(Calibration, "evidence", lambda _, xp, peaks: xp.log(xp.exp(peaks[0])))
    monkeypatch.setattr(NUMPY, "log", np.log, raising=False)
    export_model(decided("shifts", ("eam",)), "c", tmp_path / "model.h")
    rng = np.random.default_rng(0)
    pairs = (rng.standard_normal((3000, 2)) * 10.0 ** rng.integers(-9, 9, (3000, 2))).astype(np.float32)
    pairs[:100, 0], pairs[100:200, 0] = 0, -pairs[100:200, 1]
    pairs.tofile(tmp_path / "pairs")
    program = r"""
#define MODEL_SOFT_FLOAT 1
#include <stdio.h>
#include "model.h"
int main(void) {
    FILE *file = fopen("pairs", "rb");
    for (float p[2]; fread(p, sizeof p, 1, file);) {
        float a = p[0], b = p[1], size = b < 0 ? -b : b;
        float results[] = {model_add_(a, b), model_sub_(a, b), model_mul_(a, b), model_div_(a, b), model_lesser_(a, b),
                           model_sqrt_(size), model_exp_(-size), model_log_(size)};
        for (int i = 0; i < 8; i++) printf("%.9g ", (double)results[i]);
    }
    return 0;
}
"""
    found = np.array(subprocess.check_output([compile_c(tmp_path, program)], cwd=tmp_path).split(), float).reshape(
        -1, 8
    )
    a, b = pairs.T.astype(float)
    exact = np.column_stack([a + b, a - b, a * b, a / b, np.minimum(a, b), np.sqrt(abs(b))])
    np.testing.assert_allclose(found[:, :6], exact, rtol=3e-7)
    np.testing.assert_allclose(found[:, 6], np.exp(-abs(b)), rtol=2e-4, atol=1e-37)
    np.testing.assert_allclose(found[:, 7], np.log(abs(b)), atol=1e-5)


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="there is no compiler for Cortex-M")
@pytest.mark.parametrize("name", ["eam", "cut-off", "certainty"])
def test_on_a_chip_it_needs_no_float_library_and_has_the_stated_size(name, tmp_path):
    classifier = CHECKLISTS.get(name) or decided("certainty", (name,))
    export_model(classifier, "c", tmp_path / "model.h")
    stated = flash(classifier)
    for processor, size in zip(PROCESSORS, (stated.without_fpu, stated.with_fpu), strict=True):
        assert flash_taken(tmp_path, processor) == pytest.approx(size, rel=0.25)
        symbols = subprocess.check_output(["arm-none-eabi-nm", tmp_path / "chip.elf"], text=True)
        assert not any(name in symbols for name in ("__aeabi_d", "__aeabi_f", "sqrtf", "expf"))


@pytest.mark.parametrize("compiler", [["x86_64-w64-mingw32-gcc", "-std=c99"], ["g++", "-x", "c++"]])
@pytest.mark.parametrize("name", ["network", "three"])
def test_other_compilers_take_the_header_without_a_warning(compiler, name, tmp_path):
    if not shutil.which(compiler[0]):
        pytest.skip(f"there is no {compiler[0]}")
    export_model(CHECKLISTS.get(name) or decided("costs", ("gam", "fam", "eam")), "c", tmp_path / "model.h")
    (tmp_path / "main.c").write_text(PROGRAM)
    subprocess.run([*compiler, *STRICT, "-c", "main.c"], cwd=tmp_path, check=True)


def test_the_share_of_borderline_rows_is_that_of_a_known_spread():
    """Log odds that are even over -5 to 5 have a density of 0.1. Two errors of size s differ by 2s/√π on average."""
    odds = np.linspace(-5, 5, 40_000)
    rows = CutoffRows.of(np.column_stack([0 * odds, odds]), (odds > 0).astype(int), np.array([0.5, 0.5]))
    expected = 0.1 * 2 / np.sqrt(np.pi)
    assert rows.borderline(Calibration((1.0,)), Decision()) == pytest.approx(expected, rel=0.1)
    assert rows.borderline(Calibration((1.0,)), Decision(certainty=0.8)) == pytest.approx(2 * expected, rel=0.1)
