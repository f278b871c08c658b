"""The project file: a zip of JSON, arrays and tables, described in docs/projects.md."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO

from artmap_studio.base.errors import UserError
from artmap_studio.base.files import atomic_write, unreadable
from artmap_studio.base.job import Job
from artmap_studio.base.version import VERSION
from artmap_studio.project.records import Project

SUFFIX = ".artmap"
FORMAT = "artmap-studio-project"
FORMAT_VERSION = 2
LARGEST = 4_000_000_000  # bytes, once unpacked
_HEAD, _RECORDS, _ARRAYS, _TABLE = "project.json", "records.jsonl", "arrays.bin", "tables/{}.parquet"
_LARGEST_TEXT = {_HEAD: 100_000, _RECORDS: 500_000_000}  # JSON takes many times its size once it is parsed
_PIECE = 1 << 22  # bytes between two looks at the cancel flag
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)  # the last is for unknown zip features

Stamp = tuple[int, ...]  # the checksums of a file's members


def save_project(project: Project, path: Path, job: Job | None = None) -> None:
    """Replace `path` with the whole project, or leave it as it was."""
    with atomic_write(path) as file:
        write_project(project, file, job or Job())


def write_project(project: Project, file: BinaryIO, job: Job) -> Stamp:
    from artmap_studio.project.packing import Packer

    job.report("Saving the project")
    packer = Packer(job)
    root = packer.pack(project)
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "saved_by": VERSION, "project": root}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in ((_HEAD, [json.dumps(head).encode()]), (_RECORDS, packer.lines), (_ARRAYS, packer.arrays)):
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    job.check()
                    member.write(piece)
        for place, table in enumerate(packer.tables):
            job.report("Saving the data", place / len(packer.tables))
            stored = zipfile.ZipInfo(_TABLE.format(place))  # and not compressed, as Parquet is already
            with archive.open(stored, "w", force_zip64=True) as member:
                table.write_parquet(member)
        job.check()
        if _is_too_large(archive):
            raise UserError(f"This project is too large to save: the limit is {LARGEST / 1e9:g} GB. Remove some runs.")
    return _stamp(archive)


def stamp_of(path: Path) -> Stamp | None:
    """What tells one version of the file from another, whatever a sync client does to its dates. None if it is gone."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _stamp(archive)
    except FileNotFoundError:
        return None
    except (*_ZIP_FAULTS, OSError, ValueError):
        return ()


def _stamp(archive: zipfile.ZipFile) -> Stamp:
    return tuple(member.CRC for member in archive.infolist())


def is_project(path: Path) -> bool:
    """Whether the file is meant as a project, sound or not."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(2) == b"PK"
    except OSError as error:
        raise unreadable(path, error) from error


def read_project(path: Path, job: Job | None = None) -> Project:
    """Anything but a whole, valid project gives a UserError."""
    job = job or Job()
    job.report("Opening the project")
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        if file.read(2) != b"PK":
            raise UserError(f"{path.name} is {'not an ARTMAP Studio project' if file.tell() else 'empty'}.")
        try:
            with zipfile.ZipFile(file) as archive:
                return _unpack(archive, _head(archive, path.name, job), path.name, job)
        except UserError:
            raise
        except (*_ZIP_FAULTS, OSError, ValueError, OverflowError) as error:
            raise UserError(f"{path.name} is damaged or incomplete, so it cannot be opened. Try a copy.") from error


def _head(archive: zipfile.ZipFile, name: str, job: Job) -> dict[str, Any]:
    if _is_too_large(archive):
        raise UserError(f"{name} is too large to open: a project unpacks to {LARGEST / 1e9:g} GB at most.")
    head = json.loads(_member(archive, _HEAD, job)) if _HEAD in archive.namelist() else None
    if not isinstance(head, dict) or head.get("format") != FORMAT:
        raise UserError(f"{name} is not an ARTMAP Studio project.")
    version = head.get("format_version")
    if type(version) is not int or version < 1:
        raise UserError(f"{name} is damaged: its format version is unknown.")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{name} was saved by a newer ARTMAP Studio, in format version {version}; this one reads up to "
            f"{FORMAT_VERSION}. Update ARTMAP Studio to open it."
        )
    return head


def _unpack(archive: zipfile.ZipFile, head: dict[str, Any], name: str, job: Job) -> Project:
    from artmap_studio.project.packing import Unpacker
    from artmap_studio.project.upgrading import with_splits

    def table(place: int) -> bytes:
        job.report("Opening the data")
        return _member(archive, _TABLE.format(place), job)

    unpacker = Unpacker(_member(archive, _RECORDS, job).splitlines(), _member(archive, _ARRAYS, job), table, job)
    try:
        project = unpacker.unpack(Project, head.get("project"))
        return with_splits(project) if head["format_version"] == 1 else project
    except (TypeError, LookupError, OverflowError) as error:
        raise UserError(f"{name} is damaged: an entry is missing or of the wrong kind.") from error
    except ValueError as error:
        fault = str(error).rstrip(".")
        raise UserError(f"{name} is damaged: {fault[:1].lower()}{fault[1:]}.") from error


def _is_too_large(archive: zipfile.ZipFile) -> bool:
    members = archive.infolist()
    too_wordy = any(member.file_size > _LARGEST_TEXT.get(member.filename, LARGEST) for member in members)
    return too_wordy or sum(member.file_size for member in members) > LARGEST


def _member(archive: zipfile.ZipFile, name: str, job: Job) -> bytes:
    """Read in pieces, a member cannot unpack to more than its stated size. The zip's checksum catches any damage."""
    if name not in archive.namelist():
        raise zipfile.BadZipFile(f"{name} is missing")
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{name} is packed in an unknown way")
    pieces = []
    with archive.open(name) as member:
        while piece := member.read(_PIECE):
            job.check()
            pieces.append(piece)
    return b"".join(pieces)
