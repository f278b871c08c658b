"""The oldest macOS that a bundle runs on. A wheel's name can promise an older one than its libraries are built for."""

import platform
from collections.abc import Iterable
from pathlib import Path

from macholib import mach_o, util
from macholib.MachO import MachO


def oldest_system(paths: Iterable[Path], machine: str = platform.machine()) -> tuple[tuple[int, int], Path]:
    """The version, and a file that needs it."""
    return max(
        (version, path) for path in paths if util.is_platform_file(str(path)) for version in _needs(path, machine)
    )


def _needs(path: Path, machine: str) -> list[tuple[int, int]]:
    versions = [
        command.minos if load.cmd == mach_o.LC_BUILD_VERSION else command.version
        for header in MachO(str(path), allow_unknown_load_commands=True).headers
        if mach_o.CPU_TYPE_NAMES.get(header.header.cputype, "").lower() == machine
        for load, command, _ in header.commands
        if load.cmd in (mach_o.LC_BUILD_VERSION, mach_o.LC_VERSION_MIN_MACOSX)
    ]
    return [(version >> 16, version >> 8 & 0xFF) for version in versions]
