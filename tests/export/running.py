"""Running exported files the way their users would, on columns of raw cells."""

import json
import runpy
import shutil
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.reading import table_from_columns
from artmap_studio.export.formats import export_model
from tests.export.chips import STRICT

COMPILER = shutil.which("gcc") or shutil.which("clang")
# Cells arrive ended by zero bytes. Each row's line has its label in hex, category, probabilities and features.
PROGRAM = r"""
#include <stdio.h>
#include "model.h"
#include "model.h"
static char text[1 << 22];
int main(int count, char **words) {
    FILE *file = fopen(words[count - 1], "rb");
    const char *next = text, *end = text + fread(text, 1, sizeof text, file), *cells[MODEL_COLUMNS];
    while (next < end) {
        model_row row;
        float shares[MODEL_CLASSES];
        model_feature_ x[MODEL_FEATURES];
        for (int i = 0; i < MODEL_COLUMNS; i++, next += strlen(next) + 1) cells[i] = next;
        model_read(&row, cells);
        if (model_probabilities(&row, shares) != model_predict(&row)) return 1;
        putchar('_');
        for (const char *at = model_label(model_predict(&row)); *at; at++) printf("%02x", (unsigned char)*at);
        printf(" %d", model_winning_category(&row));
        for (int i = 0; i < MODEL_CLASSES; i++) printf(" %.9g", (double)shares[i]);
        model_encode_(&row, x);
        for (int i = 0; i < MODEL_FEATURES; i++) printf(" %.9g", (double)x[i]);
        puts("");
    }
    return 0;
}
"""


@dataclass
class Said:
    labels: list
    categories: np.ndarray
    probabilities: np.ndarray
    features: np.ndarray | None = None


def run_python(classifier, cells, folder):
    export_model(classifier, "python", folder / "model.py")
    module = runpy.run_path(str(folder / "model.py"))
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return Said(
        [module["predict"](row) for row in rows],
        np.array([module["winning_category"](row) for row in rows]),
        np.array([[*map(module["probabilities"](row).get, classifier.classes)] for row in rows]),
        None if classifier.checklist else np.array([module["encode"](row) for row in rows]),
    )


def compile_c(folder, program, *flags):
    if not COMPILER:
        pytest.skip("there is no C compiler")
    (folder / "main.c").write_text(program, "utf-8")
    command = [COMPILER, *(flags or ["-std=c99"]), *STRICT, "main.c", "-o", "main.exe", "-lm"]
    built = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert built.returncode == 0, built.stderr
    return folder / "main.exe"


def run_c(classifier, cells, folder):
    export_model(classifier, "c", folder / "model.h")
    rows = zip(*(cells[name] for name in classifier.standalone().encoder.columns), strict=True)
    (folder / "cells").write_bytes("".join(f"{cell or ''}\0" for row in rows for cell in row).encode())
    output = subprocess.check_output([compile_c(folder, PROGRAM), "cells"], cwd=folder, text=True)
    lines = [line.split() for line in output.splitlines()]
    numbers, split = np.array([line[1:] for line in lines], float), 1 + len(classifier.classes)
    labels = [bytes.fromhex(line[0][1:]).decode() or None for line in lines]
    return Said(
        labels, numbers[:, 0].astype(int), numbers[:, 1:split], None if classifier.checklist else numbers[:, split:]
    )


def raw_numbers(item, table):
    """As a caller has them: text is converted, but codes and infinity are still there."""
    column = table.column(item.column)
    special = {"inf": np.inf, "-inf": -np.inf, "1e200": 1e200}
    return np.array([special.get(column.text(row), number) for row, number in enumerate(item.source(column))])


def run_onnx(classifier, cells, folder):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    export_model(classifier, "onnx", folder / "model.onnx")
    model = onnx.load(folder / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node} == {""}
    session, table = runtime.InferenceSession(model.SerializeToString()), table_from_columns("cells", cells)
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == list(classifier.classes)
    feed = {
        item.column: raw_numbers(item, table)
        if isinstance(item, NumberEncoding)
        else np.array([cell or "" for cell in cells[item.column]], object)
        for item in classifier.standalone().encoder.inputs
    }
    labels, probabilities, categories, *_ = session.run(None, feed)
    return Said([label or None for label in labels], categories, probabilities)


def labels_of(classifier, answers):
    pairs = zip(answers.predicted, answers.referred, strict=True)
    return [None if referred else classifier.classes[label] for label, referred in pairs]


def assert_agrees(said, classifier, cells):
    classifier = classifier.standalone()
    x = classifier.encoder.encode(table_from_columns("cells", cells, decimal=classifier.encoder.decimal))
    answers, scores = classifier.answer(x), classifier.network.scores(x)
    if said.features is not None:
        wrong = np.flatnonzero((np.abs(said.features - x) > 1e-6).any(axis=1))
        assert not len(wrong), [[column[row] for column in cells.values()] for row in wrong[:10]]
    assert said.labels == labels_of(classifier, answers)
    rows = np.arange(len(x))
    assert not classifier.checklist or (said.categories - classifier.first_number == answers.winners).all()
    np.testing.assert_allclose(
        scores[rows, said.categories - classifier.first_number], scores[rows, answers.winners], rtol=1e-5
    )
    np.testing.assert_allclose(said.probabilities, answers.probabilities, atol=2e-3)
