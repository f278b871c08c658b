"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from artmap_studio.base.errors import UserError


def check_output(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is one of the inputs."""
    try:
        if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
            raise UserError(f"Cannot write {path}: it is one of the input files. Choose another name.")
        target = _target(path)
        draft = _draft(target)
        draft.touch(exist_ok=False)
        draft.unlink()
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a draft beside `path`, which replaces it only once the block has ended well and the bytes are on disk."""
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
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))  # it may quote a file name that is not valid Unicode


def _target(path: Path) -> Path:
    """The file to replace: a link's destination, never the link, a folder or a device."""
    target = Path(os.path.realpath(path))  # unlike resolve(), it takes a loop of links
    if target.exists() and not target.is_file():
        raise UserError(f"Cannot write {path}: it is {'a folder' if target.is_dir() else 'not an ordinary file'}.")
    if not target.parent.is_dir():
        raise UserError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    return target


def _draft(target: Path) -> Path:
    return target.with_name(f".artmap-{secrets.token_hex(6)}.part")


def unreadable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot read {path}: {error.strerror or error}.")


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot write {path}: {error.strerror or error}.")
