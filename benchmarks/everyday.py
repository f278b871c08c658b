"""Quality and time on everyday tables, beside CatBoost, all on one thread.

python -m benchmarks.everyday [FOLDER...]

Each folder holds train.csv and test.csv, with the label in `class`. Without any, the built-in examples are split
70 / 30. It needs `pip install catboost`. A time runs from the typed table to the finished classifier.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.trainer import train
from artmap_studio.model.training.warmup import warm_up
from benchmarks.measure import at_most, exit_status

Fitted = tuple[pd.DataFrame, int, float]  # each test row's probabilities by class, the size, and processor seconds
OURS = {  # with the most of CatBoost's time that each may take
    "network": (Settings(threads=1), 0.25),
    "checklist": (Settings(family="checklist", threads=1), 0.25),
    "voters": (Settings(voters=9, threads=1), 0.5),
}


def ours(settings: Settings, folder: Path) -> Fitted:
    table, test = read_table(folder / "train.csv"), read_table(folder / "test.csv")
    start = process_time()
    classifier = train(Sources(table), Plan("class").with_split(test_share=0), settings).classifier
    seconds = process_time() - start
    shares = pd.DataFrame(classifier.answer(classifier.encoder.encode(test)).probabilities, columns=classifier.classes)
    return shares, classifier.checklist.condition_count if classifier.checklist else classifier.size, seconds


def catboost(folder: Path) -> Fitted:
    x, test = (pd.read_csv(folder / name, dtype={"class": str}) for name in ("train.csv", "test.csv"))
    y, texts = x.pop("class"), [name for name in x if not pd.api.types.is_numeric_dtype(x[name])]
    x, test = (rows[list(x)].fillna(dict.fromkeys(texts, "")) for rows in (x, test))
    model = CatBoostClassifier(
        1000, border_count=64, one_hot_max_size=16, thread_count=1, verbose=0, allow_writing_files=False
    )
    start = process_time()
    model.fit(x, y, cat_features=texts)
    seconds = process_time() - start
    return pd.DataFrame(model.predict_proba(test), columns=model.classes_), 1000, seconds


def figures(fit: Callable[[Path], Fitted], folder: Path) -> tuple[float, ...]:
    shares, size, seconds = fit(folder)
    truth = pd.read_csv(folder / "test.csv", dtype=str)["class"].to_numpy(str)
    auc = 100 * np.mean([roc_auc_score(truth == label, shares[label]) for label in shares])
    right = shares.to_numpy()[truth[:, None] == shares.columns.to_numpy(str)]
    return auc, -np.log(np.maximum(right, 1e-4)).mean(), size, seconds


def example_folders(scratch: Path) -> Iterator[Path]:
    for example in EXAMPLES:
        (folder := scratch / example.name).mkdir()
        write_table(example.load(), folder / "all.csv")
        rows = pd.read_csv(folder / "all.csv").rename(columns={example.target: "class"})
        parts = train_test_split(rows, test_size=0.3, random_state=0, stratify=rows["class"])
        for name, part in zip(("train.csv", "test.csv"), parts, strict=True):
            part.to_csv(folder / name, index=False)
        yield folder


def main() -> int:
    fits = {name: partial(ours, settings) for name, (settings, _) in OURS.items()} | {"CatBoost": catboost}
    for settings, _ in OURS.values():
        warm_up(settings)
    with TemporaryDirectory() as scratch:
        folders = list(map(Path, sys.argv[1:])) or list(example_folders(Path(scratch)))
        found = {(folder.name, name): figures(fit, folder) for folder in folders for name, fit in fits.items()}
    table = pd.DataFrame(found, ["AUC", "log loss", "size", "seconds"]).T
    means = table.groupby(level=1, sort=False).mean()
    print(table["AUC"].unstack()[list(fits)].round(1), means.round(3), sep="\n\n", end="\n\n")
    for name, (_, most) in OURS.items():
        at_most(f"Share of CatBoost's time, {name}", means.seconds[name] / means.seconds["CatBoost"], most)
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
