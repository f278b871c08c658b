"""Time every feature: `python -m benchmarks.everything [--input ...] [--interface ...] [--feature ...]`.

Each input goes through each interface in a fresh process, with the kernels compiled. The peak is that whole process's
memory during the step. Over the three interfaces each method meets each family once on each input; with --full or
--feature it does so in each. The window draws offscreen unless QT_QPA_PLATFORM says otherwise. The exit status is 1 if
it stalls or is slow to stop.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from time import perf_counter

from benchmarks.everything.steps import Case, Timing
from benchmarks.measure import STALL_MS, STOP_MS, exit_status, figure, missed, run_process

INTERFACES = ("window", "command", "python")


def timings_of(interface: str, case: Case) -> Iterator[Timing]:
    return import_module(f"benchmarks.everything.{interface}").timings(case)


def measured(interface: str, case: Case) -> Iterator[Timing]:
    if interface == "command":
        yield from timings_of(interface, case)
        return
    order = json.dumps([interface, str(case.data), case.features, case.turn])
    platform = {"QT_QPA_PLATFORM": os.environ.get("QT_QPA_PLATFORM", "offscreen")}
    done = run_process(sys.executable, "-m", "benchmarks.everything", "--child", order, environment=platform)
    for line in done.output.splitlines():
        timing = Timing(**json.loads(line))
        yield replace(timing, peak=done.peak(timing.start, timing.start + timing.seconds))


def show(where: str, timing: Timing, own_work: bool) -> None:
    line = f"  {timing.feature:<40}{timing.seconds:>8.2f}{timing.processor_seconds:>8.2f}{timing.peak / 1e6:>9,.0f}"
    line += "".join(f"{value:>10,.0f}" for value in (timing.stall, timing.own_stall, timing.stop) if value is not None)
    stall, stop = (timing.own_stall, None) if own_work else (timing.stall, timing.stop)
    if miss := (stall or 0) > STALL_MS or (stop or 0) > STOP_MS:
        missed.append(f"{where}: {timing.feature}")
    print(line + "  MISS" * miss, flush=True)


def main() -> int:
    if sys.argv[1:2] == ["--child"]:
        interface, data, features, turn = json.loads(sys.argv[2])
        for timing in timings_of(interface, Case(Path(data), tuple(features), turn)):
            print(json.dumps(asdict(timing)), flush=True)
        return 0

    from benchmarks.everything.inputs import INPUTS, write_input

    parser = argparse.ArgumentParser("python -m benchmarks.everything", description=__doc__)
    add = parser.add_argument
    add("--input", nargs="+", choices=INPUTS, default=list(INPUTS))
    add("--interface", nargs="+", choices=INTERFACES, default=INTERFACES)
    add("--feature", nargs="+", default=[], metavar="WORDS", help='those whose names hold any of these: export "p gam"')
    add("--rows", type=int, default=INPUTS["long"].rows, help="of the long input; try 1000000")
    add("--full", action="store_true", help="each method with each family in each interface")
    add("--own-work", action="store_true", help="on a busy machine: judge only the window's own work")
    add("--output", type=Path, metavar="FILE.csv", help="also save the figures")
    arguments, rows, start = parser.parse_args(), [], perf_counter()
    for name in arguments.input:
        settings = replace(INPUTS[name], rows=arguments.rows) if name == "long" else INPUTS[name]
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder, f"{name}.csv")
            write_input(name, settings, Case(data, (), None))
            for interface in arguments.interface:
                where = f"{name} ({settings.rows:,} x {settings.dimensions:,}), {interface}"
                heads = f"{'stall ms':>10}{'own work':>10}{'Stop ms':>10}" * (interface == "window")
                print(f"\n{where:<42}{'seconds':>8}{'CPU s':>8}{'peak MB':>9}{heads}", flush=True)
                turn = None if arguments.full or arguments.feature else INTERFACES.index(interface)
                for timing in measured(interface, Case(data, tuple(arguments.feature), turn)):
                    show(where, timing, arguments.own_work)
                    rows.append({"input": name, "interface": interface, **asdict(timing)})
    if not rows:
        parser.error("no feature has such a name")
    if arguments.output:
        with arguments.output.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    print()
    figure(f"{len(rows)} steps in all", perf_counter() - start, "s")
    figure(f"Stalls over {STALL_MS} ms and Stops over {STOP_MS} ms", len(missed))
    print(*(f"  {each}" for each in missed), sep="\n")
    return exit_status()


if __name__ == "__main__":
    sys.exit(main())
