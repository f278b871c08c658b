"""A made-up table like an everyday one: numbers, text, empty cells, columns that say nothing, and a rare class."""

import numpy as np

from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.table import Table

ROWS = 4000


def appointments(title: str) -> Table:
    """A clinic's bookings, of which about one in twelve is missed. The same every time."""
    rng = np.random.default_rng(8)
    age = rng.triangular(18, 50, 92, ROWS).astype(int)
    ahead = np.minimum(rng.exponential(16, ROWS), 90).astype(int)
    missed_before = np.minimum(rng.negative_binomial(0.5, 0.55, ROWS), 6)
    distance = np.round(rng.lognormal(1.7, 0.8, ROWS), 1)
    reminder = rng.choice(["text", "call", "not sent"], ROWS, p=[0.55, 0.2, 0.25])
    visit = rng.choice(["check-up", "new problem", "test results", "vaccination"], ROWS, p=[0.35, 0.35, 0.15, 0.15])
    weekday = rng.choice(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"], ROWS)

    log_odds = -5.4 + 1.1 * (ahead > 7) + 1.2 * (ahead > 30) + 1.4 * np.minimum(missed_before, 2)
    log_odds += 1.5 * (reminder == "not sent") + 1.3 * (age <= 30) + 1.2 * (distance > 15) + 0.9 * (visit == "check-up")
    missed = rng.random(ROWS) < 1 / (1 + np.exp(-log_odds))
    distance[rng.random(ROWS) < 0.04] = np.nan
    columns = {
        "age": age,
        "days booked ahead": ahead,
        "visits missed before": missed_before,
        "distance in km": distance,
        "reminder": reminder,
        "kind of visit": visit,
        "weekday": weekday,
        "missed": np.where(missed, "yes", "no"),
    }
    return table_from_columns(title, columns)
