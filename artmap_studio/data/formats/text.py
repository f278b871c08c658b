"""From a text file's bytes to UTF-8 with one kind of line end."""

import codecs
import re

from artmap_studio.base.errors import UserError
from artmap_studio.data.options import ENCODINGS, AmbiguousFile
from artmap_studio.data.words import quoted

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


def to_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text without a BOM, and the encoding that it had."""
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, data[:1000]):
            raise UserError(f"{name} is {what}. Tables are read from CSV, TSV, xlsx, xls, ods and ARFF files.")
    if encoding is None and data.isascii() and b"\0" not in data[:1000]:
        return with_newlines(data), "utf-8"
    used = encoding or _detect(data)
    try:
        text = data.decode(used)
        data = text.encode()
    except LookupError:
        raise UserError(f"{quoted(used)} is not a known encoding (--encoding). Try cp1250 or utf-8.") from None
    except ValueError as error:
        where = f" on line {data.count(10, 0, error.start) + 1:,}" if isinstance(error, UnicodeDecodeError) else ""
        if encoding:
            raise UserError(f"{name} is not {encoding} text{where}. Choose another encoding (--encoding).") from None
        raise _ask(name, data, f"{name} has a character{where} that is not {used}.") from None
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", text[:4000])) > 0.02 * len(text[:4000]) + 2 or "\0a\0" in text[:4000]:
        raise UserError(f"{name} is not a text file or a workbook, or its encoding (--encoding) is not {used}.")
    if encoding is None and used == "cp1252" and (odd := _NOT_WESTERN.search(text)):
        line = text.count("\n", 0, odd.start()) + 1
        raise _ask(name, text.encode(used), f"Line {line:,} of {name} reads {quoted(odd[0])} as Western European text.")
    return with_newlines(data.removeprefix(codecs.BOM_UTF8)), used


def with_newlines(data: bytes) -> bytes:
    """Old Mac line ends become \\n. Windows ones stay, because the readers take both and a copy would cost time."""
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a")  # DOS's end-of-file mark


def _detect(data: bytes) -> str:
    import chardet

    found = chardet.detect(_telling_part(data), include_encodings=_DETECTED, compat_names=False)["encoding"]
    return codecs.lookup(found or "utf-8").name.removesuffix("-sig")


def _telling_part(data: bytes) -> bytes:
    """chardet reads only the start of what it is given, and a file's first accent may be far down."""
    first = re.search(rb"[\x00\x80-\xff]", data)
    start = max(0, first.start() - 1000) & ~3 if first else 0
    return data[start : start + 300_000]


def _ask(name: str, data: bytes, finding: str) -> AmbiguousFile:
    import chardet

    ranked = chardet.detect_all(_telling_part(data), True, include_encodings=list(ENCODINGS), compat_names=False)
    likely = [codecs.lookup(guess["encoding"]).name for guess in ranked if guess["encoding"]]
    choices: dict[str | int, str] = {key: ENCODINGS[key] for key in [*likely[:3], "cp1252"] if key in ENCODINGS}
    return AmbiguousFile(f"{finding} Which encoding was it saved in?", "encoding", choices)
