"""Writing a file whole or not at all, and never over one that the user cannot spare."""

import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from time import sleep
from typing import BinaryIO

from artmap_studio.base.errors import UserError

_RETRIES = (0.05, 0.1, 0.2, 0.4, 0.75)  # seconds between tries. A sync client or virus scanner soon lets go
_HELD = (errno.EACCES, errno.EPERM, errno.EBUSY)
_FINGERPRINTED = 1 << 20  # bytes


class SavedElsewhere(UserError):
    """The file could not be replaced, so what was written is at `path` instead."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


def fingerprints(path: Path) -> tuple[str, ...]:
    """Two digests by which a file is known again: of its place, which outlasts edits, and of its size and start,
    which outlast a move. Neither gives away a folder's name or a cell."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                content = b"%d " % path.stat().st_size + file.read(_FINGERPRINTED)
            place = os.fsencode(os.path.normcase(os.path.realpath(path)))
            return tuple(hashlib.sha256(each).hexdigest()[:16] for each in (place, content))
    return ()


def check_output(path: Path, inputs: Iterable[Path | None] = (), trained_on: Collection[str] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or that must not be.

    `trained_on` has the fingerprints of the tables behind a model or project.
    """
    try:
        if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
            raise UserError(f"Cannot write {path}: it is one of the input files. Choose another name.")
        if trained_on and not set(trained_on).isdisjoint(fingerprints(path)):
            raise UserError(f"Cannot write {path}: it is a table that the model was trained on. Choose another name.")
        draft = _draft(_target(path))
        draft.touch(exist_ok=False)
        _discard(draft)
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, which replaces it only once the block has ended well and the bytes are on disk.

    Raises SavedElsewhere if another program holds the file.
    """
    try:
        target = _target(path)
        draft = _draft(target)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # there is no earlier file, or the file system has no modes
                shutil.copymode(target, draft)
            if not _replaced(target, draft):
                spare = copy_beside(target, draft, "new")
                raise SavedElsewhere(
                    f"Cannot replace {path}: it is probably open in Excel or another program, or held by a sync "
                    f"client such as OneDrive. Nothing is lost: the result is saved as {spare}.",
                    spare,
                )
        finally:
            _discard(draft)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))  # it may quote a file name that is not valid Unicode


def copy_beside(path: Path, source: Path, label: str) -> Path:
    """Copy `source` to a free name like that of `path`, such as "scores (new).csv" or "scores (new 2).csv"."""
    for number in count(1):
        spare = path.with_stem(f"{path.stem} ({label if number == 1 else f'{label} {number}'})")
        with suppress(FileExistsError):
            spare.touch(exist_ok=False)
            break
    try:
        shutil.copy(source, spare)
    except BaseException:
        _discard(spare)
        raise
    return spare


def _replaced(target: Path, draft: Path) -> bool:
    for pause in (0, *_RETRIES):
        sleep(pause)
        try:
            draft.replace(target)
            return True
        except OSError as error:
            if error.errno not in _HELD:
                raise
    return False


def _target(path: Path) -> Path:
    """The file to replace: a link's destination, never the link, a folder, a device or a read-only file."""
    target = Path(os.path.realpath(path))  # unlike resolve(), it takes a loop of links
    if target.exists():
        if not target.is_file():
            raise UserError(f"Cannot write {path}: it is {'a folder' if target.is_dir() else 'not an ordinary file'}.")
        if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):  # to root, access is always given
            raise UserError(f"Cannot write {path}: it is read-only. Choose another name.")
    if not target.parent.is_dir():
        raise UserError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    return target


def _draft(target: Path) -> Path:
    return target.with_name(f".artmap-{secrets.token_hex(6)}.part")


def _discard(draft: Path) -> None:
    with suppress(OSError):  # it has been renamed, or a sync client has it open
        draft.unlink()


def unreadable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot read {path}: {error.strerror or error}.")


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot write {path}: {error.strerror or error}.")
