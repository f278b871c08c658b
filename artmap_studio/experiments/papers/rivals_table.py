"""The evolved networks beside their semi-supervised rivals (Anagnostopoulos and others, 2003)."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from artmap_studio.data.words import counted, listed
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison import replicated
from artmap_studio.experiments.design import Experiment, Trial
from artmap_studio.experiments.papers.sampling_tables import paper_sets
from artmap_studio.experiments.report import Chart, Numbers, Report, Series, Words
from artmap_studio.experiments.summary import Finished, Group, grouped

VIGILANCES, TOLERANCES = (0.0, 0.4, 0.8), (0.05, 0.15, 0.3, 0.45)
_INITIAL_SPREAD = 0.6  # the modes' own default would give ssGAM a category for nearly every row at these vigilances


def rivals(settings: Settings, families: Sequence[str], replications: int, folder: Path | None) -> Experiment:
    sets, spread = paper_sets(folder), settings.initial_spread or _INITIAL_SPREAD
    rows, title = list(product(sets, families)), "Evolved and semi-supervised networks"
    variants: list[dict[str, object]] = [{"method": "paper"}]
    variants += [
        {"method": "complete", "vigilance": vigilance, "error_tolerance": tolerance, "initial_spread": spread}
        for vigilance, tolerance in product(VIGILANCES, TOLERANCES)
    ]
    trials = tuple(
        Trial(data, replicated(settings, repeat, family=family, **variant), repeat)
        for data, repeat, family, variant in product(sets.values(), range(replications), families, variants)
    )

    def tabulate(finished: Finished) -> Report:
        keys = [(*row, evolves) for row in rows for evolves in (True, False)]
        both = grouped(finished, lambda trial: (trial.data.name, trial.settings.family, trial.settings.evolves), keys)
        scales = [group.size_max for group in both[::2]]

        def columns(name: str, groups: Sequence[Group]) -> tuple[Numbers, ...]:
            best = [group.fittest(settings.size_weight, scale) for group, scale in zip(groups, scales, strict=True)]
            return (
                Numbers(f"{name} test %", [group.accuracy for group in best]),
                Numbers(f"{name} size", [group.size for group in best], 0),
                Numbers(f"{name} s", [sum(run.seconds for run in group.runs) or None for group in groups], 2),
            )

        evolved, semi = columns("Evolved", both[::2]), columns("ss", both[1::2])
        series = [
            Series(prefix + family.upper(), accuracy.values[place :: len(families)])
            for place, family in enumerate(families)
            for prefix, accuracy in (("G", evolved[0]), ("ss", semi[0]))
        ]
        labels = Words("Data set", [name for name, _ in rows]), Words("Family", [family.upper() for _, family in rows])
        vigilances, tolerances = (listed([f"{value:g}" for value in values]) for values in (VIGILANCES, TOLERANCES))
        notes = (
            f"Evolved is GFAM, GEAM or GGAM, from {counted(replications, 'run')}. ss is ssFAM, ssEAM or ssGAM, trained "
            f"to completion in {counted(replications, 'order')} at each vigilance ({vigilances}) and error tolerance "
            f"({tolerances}).",
            "Each is the fittest of its runs on the validation rows (eq. 3). The seconds are those of all its runs.",
        )
        return Report(title, (*labels, *evolved, *semi), Chart("Accuracy on test rows (%)", list(sets), series), notes)

    return Experiment(title, trials, tabulate, timed=True)
