"""The `artmap` command. A subcommand is a module with SUMMARY, `add_arguments(parser)` and `run(arguments)`.

Those modules import anything heavy inside `run`, so that `--help` answers at once.
"""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled
from artmap_studio.base.version import VERSION
from artmap_studio.cli.commands import add_rows, experiment, export, generate, learn, predict, train
from artmap_studio.cli.console import INTERRUPTED, say

COMMANDS = {
    "train": train,
    "predict": predict,
    "export": export,
    "add-rows": add_rows,
    "learn": learn,
    "generate": generate,
    "experiment": experiment,
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def build_parser() -> Parser:
    description = "Turn a table into a small, readable classifier by evolving ARTMAP networks."
    parser = Parser(prog="artmap", description=description, epilog="The window opens with artmap-studio.")
    parser.add_argument("--version", action="version", version=f"ARTMAP Studio {VERSION}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, module in COMMANDS.items():
        # Without abbreviations, a new flag never changes what an old script means.
        module.add_arguments(
            commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY, allow_abbrev=False)
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 1 for a mistake in the input, 2 for one in the flags, 130 after Ctrl-C."""
    if argv is None:  # the process is ours, and most of its objects are modules, which are not worth collecting
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a label that the console cannot show is no reason to fail
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.command is None:
        parser.print_help()
        return 0
    try:
        status = COMMANDS[arguments.command].run(arguments) or 0
        print(end="", flush=True)  # so that a failure to write shows here
        return status
    except UserError as error:
        say(f"artmap: {error}")
    except MemoryError:
        say("artmap: There is not enough memory for this. Use fewer rows or columns.")
    except (KeyboardInterrupt, Cancelled):
        say("artmap: Stopped.")
        return INTERRUPTED
    except OSError as error:  # files have messages of their own, so this is mostly standard output on a full disk
        if not isinstance(error, BrokenPipeError):  # which only says that a reader such as `head` has had enough
            say(f"artmap: {error}")
        with suppress(OSError):  # what is still unwritten would fail again at exit
            sys.stdout.close()
    return 1
