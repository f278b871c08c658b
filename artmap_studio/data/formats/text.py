"""From a text file's bytes to UTF-8 with one kind of line end."""

import codecs
import re

import numpy as np

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import ENCODINGS, AmbiguousFile
from artmap_studio.data.words import quoted

_PIECE = 1 << 20  # bytes at a time, since one call over a whole file would hold up the window's thread
_SAMPLE = 200_000  # bytes that chardet reads
_DETECTED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# Western text has no such run of accented letters and signs, nor UTF-8's two-byte accents.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f\xa0€–—…]{4}|[ÃÂ][\xa0-\xbf]")
_NOT_TABLES = {
    rb"%PDF-": "a PDF document",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "a compressed archive; unpack it first",
    rb"PAR1|SQLite format|\x89PNG|\xff\xd8\xff|\x89HDF|\x93NUMPY|\$FL2|MATLAB \d": "not a text file or a workbook",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table)": "a web page or XML",
    rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
}


def to_utf8(name: str, data: bytes, encoding: str | None, job: Job) -> tuple[bytes, str]:
    """The text without a BOM, and the encoding that it had."""
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, data[:1000]):
            raise UserError(f"{name} is {what}. Tables are read from CSV, TSV, xlsx, xls, ods and ARFF files.")
    sample = _telling_part(data)
    if encoding is None and not sample:
        return _with_newlines(data), "utf-8"
    used = encoding or _detect(sample)
    try:
        b" ".decode(used, "ignore")  # which refuses codecs that are not for text, such as "zip"
        decoder = codecs.getincrementaldecoder(used)()
    except (LookupError, ValueError):
        raise UserError(f"{quoted(used)} is not a known encoding (--encoding). Try cp1250 or utf-8.") from None
    pieces, line = [], 1
    for start in range(0, len(data), _PIECE):
        job.report("Reading the text", start / len(data))
        try:
            text = decoder.decode(data[start : start + _PIECE], start + _PIECE >= len(data))
            pieces.append(text.encode() if start else text.removeprefix("\ufeff").encode())
        except ValueError as error:
            line += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
            if encoding:
                raise UserError(f"{name} is not {used} text on line {line:,}. Choose another --encoding.") from None
            raise _ask(sample, f"Line {line:,} of {name} has a character that is not {used}.") from None
        if not start and len(re.findall(r"[\x01-\x08\x0e-\x19]", text[:4000])) > 0.02 * len(text[:4000]) + 2:
            raise UserError(f"{name} is not a text file or a workbook, or its encoding (--encoding) is not {used}.")
        if encoding is None and used == "cp1252" and not text.isascii() and (odd := _NOT_WESTERN.search(text)):
            line += text.count("\n", 0, odd.start())
            raise _ask(sample, f"Line {line:,} of {name} reads {quoted(odd[0])} as Western European text.")
        line += pieces[-1].count(b"\n")
    return _with_newlines(b"".join(pieces)), used


def _with_newlines(data: bytes) -> bytes:
    """Old Mac line ends become \\n. Windows ones stay, because the readers take both and a copy would cost time."""
    letters = np.frombuffer(data, np.uint8)
    for start in range(0, len(data) if b"\r" in data else 0, _PIECE):
        returns = start + np.flatnonzero(letters[start : start + _PIECE] == ord("\r"))
        if (letters.take(returns + 1, mode="clip") != ord("\n")).any():
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            break
    return data.removesuffix(b"\x1a")  # DOS's end-of-file mark


def _detect(sample: bytes) -> str:
    import chardet

    found = chardet.detect(sample, include_encodings=_DETECTED, compat_names=False)["encoding"]
    return codecs.lookup(found or "utf-8").name.removesuffix("-sig")


def _telling_part(data: bytes) -> bytes:
    """The lines around the first byte that is not plain ASCII, which may be far down. Empty if there is none."""
    if b"\0" in data[:1000]:
        return data[:_SAMPLE]
    for start in range(0, len(data), _SAMPLE // 2):
        if not data[start : start + _SAMPLE // 2].isascii():
            return data[start : start + _SAMPLE + 4]  # more than chardet reads, so it knows that the end is cut off
    return b""


def _ask(sample: bytes, finding: str) -> AmbiguousFile:
    import chardet

    ranked = chardet.detect_all(sample, True, include_encodings=list(ENCODINGS), compat_names=False)
    likely = [codecs.lookup(guess["encoding"]).name for guess in ranked if guess["encoding"]]
    choices: dict[str | int, str] = {key: ENCODINGS[key] for key in [*likely[:3], "cp1252"] if key in ENCODINGS}
    return AmbiguousFile(f"{finding} Which encoding was it saved in?", "encoding", choices)
