"""The one table inside a gzip or zip file."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.limits import check_size
from artmap_studio.data.options import SUFFIXES
from artmap_studio.data.words import listed, quoted

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "[Content_Types].xml", "META-INF/manifest.xml", "mimetype"}


def unpacked(name: str, data: bytes, job: Job) -> bytes:
    """Anything else, a workbook included, comes back as it is."""
    try:
        if data.startswith(b"\x1f\x8b"):
            return _contents(name, gzip.GzipFile(fileobj=io.BytesIO(data)), job)
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                member = _only_table(name, archive)
                check_size(name, member.file_size, unpacked=True)
                return _contents(name, archive.open(member), job)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise UserError(f"{name} is damaged, or cannot be unpacked here ({error}).") from error
    return data


def _only_table(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    paths = {item: PurePosixPath(item.filename.lower()) for item in archive.infolist() if not item.is_dir()}
    files = [item for item, path in paths.items() if not path.name.startswith((".", "readme", "license", "licence"))]
    tables = [item for item in files if paths[item].suffix in SUFFIXES] or files
    if len(tables) != 1:
        found = listed([quoted(item.filename) for item in tables]) or "no table"
        raise UserError(f"{name} holds {found}. An archive is read if it holds one table; unpack it and open one.")
    if tables[0].flag_bits & 1:
        raise UserError(f"{name} is protected by a password. Unpack it first.")
    return tables[0]


def _contents(name: str, file: IO[bytes] | gzip.GzipFile, job: Job) -> bytes:
    result = io.BytesIO()
    while piece := file.read(1 << 22):
        job.report("Unpacking")
        result.write(piece)
        check_size(name, result.tell(), unpacked=True)
    return result.getvalue()
