"""Seeded damage to project and model files. Each gives a UserError, or something that can be used."""

import json
import os
import random
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.errors import UserError
from artmap_studio.explain.rules import describe_categories
from artmap_studio.export.c.header import c_header
from artmap_studio.export.python import python_module
from artmap_studio.model.modelfile import classifier_to_json, read_model
from artmap_studio.project import Project, SavedRun, read_project, save_project
from tests.export.samples import trained

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
STRANGE = [None, True, 0, 1, -1, 3, 2**31, 10**400, 0.5, -1e-45, 1e-320, 1e29, 1e308, float("nan"), float("inf"), "",
           "nan", "gam", "os", "\ud800", "<f8", [], [[]], [0], [1, "a"], {}, {"type": "<f4"}]  # fmt: skip


def spoil_json(data, rng):
    """Change, drop or repeat one entry, at any depth."""
    while True:
        key = rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
        if not (isinstance(data[key], dict | list) and data[key] and rng.random() < 0.85):
            break
        data = data[key]
    if (roll := rng.random()) < 0.15:
        del data[key]
    elif roll < 0.25 and isinstance(data, list):
        data.append(data[key])
    elif roll < 0.45 and type(data[key]) in (int, float):
        data[key] += rng.choice([-8, -1, 1, 8])
    else:
        data[key] = rng.choice(STRANGE)


def spoil_bytes(content, rng):
    at = rng.choice([rng.randrange(len(content)), len(content) - 1 - rng.randrange(min(400, len(content)))])
    return content[:at] + rng.choice([b"", rng.randbytes(4) + content[at + 4 :], b"\xff" + content[at + 1 :]])


def use(classifier):
    answers = classifier.answer(np.random.default_rng(0).random((40, classifier.network.features), np.float32))
    np.testing.assert_allclose(answers.probabilities.sum(axis=1), 1)
    assert len(describe_categories(classifier)) == classifier.network.size
    json.dumps(classifier_to_json(classifier), ensure_ascii=False, allow_nan=False).encode()
    compile(python_module(classifier), "model.py", "exec")
    c_header(classifier).encode()


@pytest.mark.parametrize("family", FAMILY_TITLES)
def test_damaged_models(family, tmp_path):
    whole, path = json.dumps(classifier_to_json(trained(family)[1].classifier)), tmp_path / "model.json"
    path.write_text(whole, encoding="utf-8")
    use(read_model(path))
    used = 0
    for seed in range(ROUNDS):
        rng, data = random.Random(seed), json.loads(whole)
        spoil_json(data, rng)
        path.write_bytes(json.dumps(data).encode() if seed % 5 else spoil_bytes(whole.encode(), rng))
        with suppress(UserError):
            use(read_model(path))
            used += 1
    assert 0.05 * ROUNDS < used < 0.6 * ROUNDS  # some damage is harmless, such as another weight


def test_damaged_projects(tmp_path):
    path, (sources, run) = tmp_path / "work.artmap", trained("eam")
    save_project(Project(sources, run.plan, run.settings, (SavedRun("Run", run, sources),), 0), path)
    whole, refused = path.read_bytes(), 0
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for seed in range(2 * ROUNDS):
        rng, changed = random.Random(seed), dict(members)
        if seed % 4:
            lines = members["records.jsonl"].splitlines()
            place = rng.choice([rng.randrange(len(lines)), -rng.randint(1, 10)])  # the last hold the run together
            spoil_json(record := json.loads(lines[place]), rng)
            lines[place] = json.dumps(record).encode()
            changed["records.jsonl"] = b"\n".join(lines)
        else:
            name = rng.choice(list(members))
            changed[name] = spoil_bytes(members[name], rng)
        with zipfile.ZipFile(path, "w") as archive:  # with good checksums, so that the damage gets past them
            for name, content in changed.items():
                archive.writestr(name, content)
        if seed % 5 == 0:
            path.write_bytes(spoil_bytes(whole, rng))
        try:
            project = read_project(path)
        except UserError as error:
            refused += 1
            assert "work.artmap" in str(error)
        else:
            for saved in project.runs:
                use(saved.run.classifier)
                saved.name.encode()
    assert ROUNDS < refused < 2 * ROUNDS
