"""How often the automatic split finds what is independent, in made-up tables whose answer is known.

    python benchmarks/units.py [--seeds 10] [WORD]

Each line is one kind of table, drawn anew for each seed with another size, width and column order.
"""

import argparse
from collections import Counter
from functools import partial

import numpy as np

from artmap_studio.data.arrangement import arrange
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan


def named(x, y, **first):
    return {**first, **{f"x{place}": column.round(3) for place, column in enumerate(x.T)}, "class": y}


def shuffled(columns, rng):
    order = rng.permutation(len(columns["class"]))
    return {name: np.asarray(cells)[order] for name, cells in columns.items()}


def subjects(rng, name="k", count=80, rows=(10, 11), alike=0.9, label="own", text=True, share=1.0, mixed=False):
    """`alike` is the intraclass correlation of a `share` of the columns."""
    who, width = np.repeat(np.arange(count), rng.integers(*rows, count)), rng.integers(5, 14)
    weight = alike * (np.arange(width) < share * width)
    x = weight**0.5 * rng.normal(size=(count, width))[who] + (1 - weight) ** 0.5 * rng.normal(size=(len(who), width))
    own, noise = rng.normal(size=count)[who], rng.logistic(size=len(who))
    merits = {"own": own, "leaning": 1.8 * own + noise, "signal": 2 * x[:, 0] + own + noise, "free": noise}
    merits |= {"sorted": who - count / 2, "rare": own - 1.1}
    numbers = rng.choice([np.arange(count) + 1, np.arange(count) + 1001, np.sort(rng.choice(10**6, count, False))])
    columns = {name: np.char.add("S", numbers[who].astype(str)) if text else numbers[who]} if name else {}
    if mixed:
        columns |= {"sex": rng.choice(["f", "m"], count)[who], "age": rng.integers(20, 80, count)[who]}
        columns |= {"ward": rng.choice(list("abcde"), len(who))}
    columns = named(x, np.where(merits[label] > 0, "ill", "well"), **columns)
    return shuffled(columns, rng) if rng.random() < 0.5 else columns


def category(rng, name="k", count=50, effect=1.0, moved=0, attributes=0, text=True):
    """An ordinary category that moves the class, and some columns."""
    rows = rng.integers(500, 4000)
    which, x = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 3.0))), rng.normal(size=(rows, 8))
    x[:, :moved] += 2 * rng.normal(size=(count, moved))[which]
    x[:, 8 - attributes :] = rng.normal(size=(count, attributes))[which]
    y = x[:, 4] + effect * rng.normal(size=count)[which] + rng.logistic(size=rows) > 0
    return named(x, y * 1, **{name: np.char.add("v", which.astype(str)) if text else which + 1})


def measured(rng, levels=30, sharp=False):
    """Whole numbers that go together, and decide the class."""
    rows = rng.integers(300, 4000)
    x = (rng.normal(size=(rows, 1)) + 0.3 * rng.normal(size=(rows, 6))) * levels / 6 + levels
    return named(np.rint(x), (np.rint(x[:, 0]) + (0 if sharp else levels / 10) * rng.normal(size=rows) > levels) * 1)


def copies(rng, times=(5, 6), jitter=0.0, moved=99, bits=0, flips=0, redrawn=False, width=None):
    count = rng.integers(120, 400)
    width = bits or width or rng.integers(5, 14)
    which = np.repeat(np.arange(count), rng.integers(*times, count))
    x = (rng.random((count, width)) < rng.uniform(0.3, 0.7, width)) * 1.0 if bits else rng.normal(size=(count, width))
    x = x[which]
    x[:, :moved] += jitter * rng.normal(size=x[:, :moved].shape)
    for cell in rng.integers(0, width, (flips, len(x))):
        x[np.arange(len(x)), cell] = 1 - x[np.arange(len(x)), cell]
    if redrawn:
        x[:, 2] = rng.normal(size=len(x))
    return shuffled(named(x, rng.choice(["a", "b"], count)[which]), rng)


def answers(rng, bits=10, together=0.0):
    """Different people's yes and no, which often agree."""
    rows = rng.integers(300, 3000)
    trait = rng.normal(size=(rows, 1))
    x = together * trait + rng.normal(size=(rows, bits)) > rng.normal(0, 0.6, bits)
    return named(x * 1, (trait[:, 0] + x[:, 0] + 0.5 * rng.normal(size=rows) > 0.5) * 1)


def wander(rng, rows, width, memory):
    steps = rng.normal(size=(rows, width))
    for row in range(1, rows):
        steps[row] += memory * steps[row - 1]
    return steps


def series(rng, memory=0.99, layout="%Y-%m-%d", order=1, signal=False, each=1, noise=0.0):
    rows = rng.integers(600, 3000)
    x = wander(rng, rows, 7, memory)
    x /= x.std(axis=0)
    merit = x[:, 0] + 0.5 * rng.normal(size=rows) if signal else x[:, 6] - np.median(x[:, 6])
    days = (np.datetime64("2019-01-01") + np.arange(rows) // each).tolist()
    dates = {"taken": [day.strftime(layout) for day in days]} if layout else {}
    columns = named(x[:, :6] + noise * rng.normal(size=(rows, 6)), np.where(merit > 0, "up", "down"), **dates)
    return {name: cells[::order] for name, cells in columns.items()} if order else shuffled(columns, rng)


def machines(rng, count=3, days=400):
    """Each day has a row for each machine, and each machine drifts on its own."""
    which, day = np.tile(np.arange(count), days), np.repeat(np.arange(days), count)
    x = wander(rng, days, 6 * count, 0.95).reshape(-1, 6) / 3
    dates = (np.datetime64("2020-01-01") + day).astype(str)
    return named(x[:, :5] + 2 * rng.normal(size=(count, 5))[which], (x[:, 5] > 0) * 1, k=which, date=dates)


def people(rng, jitter=0.0):
    """Copies whose whole numbers must not be taken for the names of subjects."""
    which = np.repeat(np.arange(200), 4)
    x = rng.normal(size=(200, 4))[which] + jitter * rng.normal(size=(800, 4))
    whole = {"a": rng.integers(20, 80, 200), "b": rng.integers(10_000, 99_999 if not jitter else 10_030, 200)}
    return shuffled(
        named(x, rng.integers(0, 2, 200)[which], **{name: each[which] for name, each in whole.items()}), rng
    )


def oversampled(rng):
    x, rare = rng.normal(size=(1000, 6)), np.arange(1000) < 50
    which = np.concatenate([np.flatnonzero(~rare), rng.integers(0, 50, 950)])
    return shuffled(named(x[which] + 0.02 * rng.normal(size=(1900, 6)), rare[which] * 1), rng)


def described(rng):
    """Subjects that only their age, height and sex tell apart, and whose class is not always the same."""
    who = np.repeat(np.arange(40), 15)
    own = {"age": rng.integers(20, 80, 40), "height": rng.normal(170, 9, 40), "sex": rng.choice(["f", "m"], 40)}
    y = (rng.random(40) < 0.5)[who] ^ (rng.random(600) < 0.15)
    names = np.char.add("S", who.astype(str))
    return shuffled(named(rng.normal(size=(600, 4)), y * 1, k=names, **{k: v[who] for k, v in own.items()}), rng)


def lookup(rng):
    """A category in words that fixes the class, as a dish does its course."""
    words = np.array([first + second for first in ("pea", "rye", "oat", "fig", "nut") for second in "abcdef"])
    which = rng.integers(0, 30, 900)
    return named(rng.normal(size=(900, 4)), which % 2, dish=words[which])


def few_drifting(rng):
    """A shuffled series in which most columns are noise."""
    return (columns := series(rng, order=0)) | {f"n{i}": rng.normal(size=len(columns["class"])) for i in range(9)}


def passengers(rng, rows=500):
    """Different people who look alike, as only one column is fine and the coarse ones go together."""
    cabin, alone, sex = rng.choice(3, rows, p=[0.2, 0.2, 0.6]), rng.random(rows) < 0.6, rng.random(rows) < 0.35
    family = np.where(alone, 0, rng.integers(1, 5, rows))
    age = np.where(rng.random(rows) < 0.25, np.nan, rng.normal(30, 13, rows).round())
    fare = np.array([80, 20, 8])[cabin] * (1 + family) + rng.normal(0, 0.2, rows)
    y = 3 * sex - 1.2 * cabin + rng.logistic(size=rows) > 0
    return named(np.stack([cabin, family, alone, sex, fare], axis=1), y * 1, age=age)


def plain(rng, width=6, by=None, blobs=0):
    rows = rng.integers(100, 3000)
    x = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, width))
    x = 0.05 * x + rng.normal(size=(blobs, width))[rng.integers(0, blobs, rows)] if blobs else x
    y = (x.sum(axis=1) + (0 if blobs else rng.normal(size=rows)) > np.median(x.sum(axis=1))) * 1
    order = np.argsort({"class": y, "column": x[:, 0], None: np.arange(rows)}[by], kind="stable")
    return named(x[order], y[order])


def kinds(wanted, make, *variants):
    return [(wanted, partial(make, **variant)) for variant in variants]


# fmt: off
KINDS = [
    *kinds("subjects", subjects, {}, {"text": False}, {"rows": (2, 3), "count": 300}, {"rows": (1, 4), "count": 300},
           {"rows": (2, 3), "count": 40, "text": False}, {"rows": (1, 60), "count": 30},
           {"rows": (100, 200), "count": 12}, {"rows": (100, 200), "count": 12, "text": False}, {"alike": 0.5},
           {"alike": 0.2}, {"alike": 0.2, "text": False}, {"alike": 0.0}, {"alike": 0.0, "text": False},
           {"share": 0.4}, {"label": "leaning"}, {"label": "leaning", "alike": 0.4, "text": False},
           {"label": "signal"}, {"label": "signal", "text": False}, {"label": "free"}, {"label": "rare"},
           {"label": "sorted", "text": False}, {"mixed": True}, {"mixed": True, "text": False},
           {"name": "machine", "count": 8, "rows": (50, 90), "label": "leaning", "alike": 0.3},
           {"name": "patient", "alike": 0.1, "label": "leaning", "text": False}, {"name": "product"},
           {"count": 12, "rows": (50, 51), "alike": 0.6},
           {"count": 5000, "rows": (2, 5), "text": False}),
    *kinds("copies", copies, {}, {"times": (2, 3)}, {"times": (1, 3)}, {"jitter": 0.008, "moved": 1},
           {"jitter": 0.01}, {"jitter": 0.05}, {"jitter": 0.1}, {"jitter": 0.02, "times": (1, 3)},
           {"jitter": 0.005, "width": 3}, {"jitter": 0.05, "width": 80}, {"redrawn": True}, {"bits": 10},
           {"bits": 8}, {"bits": 10, "times": (2, 3)}, {"bits": 10, "times": (1, 10)}, {"bits": 40, "flips": 1}),
    *kinds("copies", lambda rng: shuffled(subjects(rng, name="", alike=0.98), rng), {}),
    *kinds("series", series, {}, {"memory": 1.0}, {"memory": 0.8}, {"signal": True}, {"noise": 1.0}, {"order": -1},
           {"order": 0}, {"each": 10}, {"layout": "%d/%m/%Y"}, {"layout": "%m/%d/%y %I:%M %p"},
           {"layout": "%d %B %Y"}, {"layout": ""}),
    *kinds("copies", people, {}, {"jitter": 0.01}),
    *kinds("copies", oversampled, {}),
    *kinds("copies", copies, {"jitter": 0.11, "width": 6, "times": (4, 5)}),
    *kinds("subjects", described, {}),
    *kinds("series", few_drifting, {}),
    *kinds("series", series, {"layout": "%Y%m%d", "order": 0}),
    *kinds("rows", passengers, {}),
    *kinds("rows", lookup, {}),
    *kinds("rows", category, {"name": "device", "count": 5}, {"name": "desk_id", "count": 8}),
    *kinds("series", machines, {}, {"count": 8, "days": 200}),
    *kinds("rows", series, {"memory": 0.0}, {"memory": 0.0, "order": 0}),
    *kinds("rows", category, {}, {"effect": 3.0}, {"moved": 1}, {"moved": 2}, {"attributes": 2}, {"count": 300},
           {"text": False, "moved": 1}, {"count": 8, "moved": 5}, {"name": "product", "moved": 4, "attributes": 2},
           {"name": "state", "effect": 50.0}),
    *kinds("rows", measured, {}, {"sharp": True}, {"levels": 200, "sharp": True}, {"levels": 8}),
    *kinds("rows", answers, {}, {"bits": 5}, {"together": 1.0}, {"together": 2.0}, {"bits": 16, "together": 1.5}),
    *kinds("rows", plain, {}, {"width": 2}, {"by": "class"}, {"by": "column"}, {"width": 2, "blobs": 10}),
]
# fmt: on


def found(columns):
    """What the split goes by. The odd chance repeat does not count as copies."""
    split = arrange(Sources(table_from_columns("made", columns)), Plan("class")).split
    if split.ordered or split.column:
        return "series" if split.ordered else "subjects" if split.column == next(iter(columns)) else split.column
    return "copies" if split.unit == "copies" and split.account.copies > 0.1 * split.account.read else "rows"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--seeds", type=int, default=10)
    arguments, right = parser.parse_args(), Counter()
    for wanted, make in KINDS:
        if arguments.word in (title := f"{wanted}: {make.func.__name__} {make.keywords or ''}"):
            results = Counter(found(make(np.random.default_rng(seed))) for seed in range(arguments.seeds))
            right.update({(wanted, True): results[wanted], (wanted, False): results.total() - results[wanted]})
            print(f"{results.pop(wanted, 0):3} of {arguments.seeds}  {title} {dict(results) or ''}", flush=True)
    for wanted in dict.fromkeys(wanted for wanted, _ in right):
        print(f"{wanted}: {right[wanted, True]} right, {right[wanted, False]} wrong")


if __name__ == "__main__":
    main()
