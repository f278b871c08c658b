"""A run's history as a table: a row for each generation, or for each recorded check of a training mode."""

from dataclasses import asdict
from pathlib import Path

from artmap_studio.base.job import Job
from artmap_studio.checklist.lists import length
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.records import Generation
from artmap_studio.model.run import Run


def save_history(run: Run, path: Path, job: Job | None = None) -> None:
    accuracy = "balanced_accuracy" if run.settings.balances else "accuracy"
    rows = [_row(record, accuracy) for record in run.history]
    write_table(table_from_columns("History", {name: [row[name] for row in rows] for name in rows[0]}), path, job)


def _row(record: Generation, accuracy: str) -> dict[str, object]:
    row: dict[str, object]
    if check := record.check:
        row = {"check": record.number, "family": record.track, "rows_seen": check.patterns_seen}
        row |= {"validation_accuracy": check.accuracy, "size": check.size}
        row |= {"kept_validation_accuracy": 1 - record.best_fitness}
    else:
        row = {"generation": record.number, "family": record.track}
        row |= {f"best_validation_{accuracy}": record.best.accuracy, "best_size": length(record.best.network)}
        row |= {"best_fitness": record.best_fitness, "mean_fitness": record.mean_fitness, "mean_size": record.mean_size}
    seconds = {f"{part}_seconds": round(spent, 6) for part, spent in asdict(record.seconds).items()}
    return row | {"validation_rows": record.sample_size} | seconds
