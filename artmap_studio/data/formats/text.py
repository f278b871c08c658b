"""From a text file's bytes to UTF-8 with \\n for line ends. chardet names the encoding and `io` decodes."""

import codecs
import io
import re

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import ENCODINGS, FORMAT_NAMES, AmbiguousFile
from artmap_studio.data.words import quoted

_PIECE = 1 << 20  # letters at a time, since one call over a whole file would hold up the window's thread
_SAMPLE = 200_000  # bytes that chardet reads
_DETECTED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
# chardet takes a table with a few Cyrillic or Chinese words for cp1252 even if it may choose their code pages, and
# labels would come out garbled. Western text has no such run of accented letters and signs, nor UTF-8's accents.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f\xa0€–—…]{4}|[ÃÂ][\xa0-\xbf]")
_JSON_OR_MARKUP = re.compile(rb'(?i)\s*(?:<(?:\?xml|!doctype|html|table)|(?:\[\s*)?\{\s*"[^"\n]*"\s*:)')
_LIBSVM = re.compile(rb"(?:#.*\n)*(?:[-+.,\d]++(?:[ \t]++(?:qid|\d++):[-+.\deE]++)++[ \t]*+(?:#.*)?(?:\n|$)){3}")
_FORMATS = f"A table is read from a {FORMAT_NAMES} file, which may be in a zip or gzip."


def to_utf8(name: str, data: bytes, encoding: str | None, job: Job) -> tuple[bytes, str]:
    """The text without a BOM or DOS's end mark, and the encoding that it had."""
    sample = _beyond_ascii(data)
    used = encoding or (_detect(name, sample.removesuffix(b"\x1a")) if sample else "utf-8")
    if encoding or sample or b"\r" in data:
        data = _recoded(name, data, used, b"" if encoding else sample, job)
    if _JSON_OR_MARKUP.match(data[:1000]):
        raise UserError(f"{name} is JSON, XML or a web page. {_FORMATS}")
    if _LIBSVM.match(data[:1_000_000]) and not re.match(
        rb"(?:\S+(?:[ \t]+\d+:[0-5]\d)+\s+){3}", data[:10_000]
    ):  # or times
        raise UserError(f"{name} is in the sparse format of LIBSVM or SVMlight, which is not read. {_FORMATS}")
    return data.removesuffix(b"\x1a"), used


def _beyond_ascii(data: bytes) -> bytes:
    """A sample from where the bytes stop being plain ASCII, which may be far down. Empty if they never do."""
    for start in range(0, len(data), _SAMPLE // 2):
        if not data[start : start + _SAMPLE // 2].isascii() or b"\0" in data[:1000]:
            return data[start : start + _SAMPLE + 4]  # more than chardet reads, so it knows that the end is cut off
    return b""


def _detect(name: str, sample: bytes) -> str:
    import chardet

    found = chardet.detect(sample, include_encodings=_DETECTED, compat_names=False)
    if found["encoding"] is None:
        raise UserError(
            f"{name} is not a text file or a workbook ({found['mime_type']}). {_FORMATS} "
            "For text, choose its encoding (--encoding)."
        )
    return codecs.lookup(found["encoding"]).name.removesuffix("-sig")


def _recoded(name: str, data: bytes, encoding: str, guessed_from: bytes, job: Job) -> bytes:
    """Where a guessed encoding does not fit, the user is asked for the right one."""
    source, result = io.BytesIO(data), io.BytesIO()

    def misfit(before: str, fault: str) -> UserError:
        line = result.getvalue().count(b"\n") + before.count("\n") + 1
        finding = f"{name} is not {encoding} text on line {line:,}{fault}."
        return (
            _ask(guessed_from, finding)
            if guessed_from
            else UserError(f"{finding} Choose another encoding (--encoding).")
        )

    try:
        reader = io.TextIOWrapper(source, encoding, "surrogateescape")  # a bad byte then fails in `encode`, in place
    except (LookupError, ValueError):
        raise UserError(f"{quoted(encoding)} is not a known encoding (--encoding). Try cp1250 or utf-8.") from None
    try:
        while text := reader.read(_PIECE):
            job.report("Reading the text", source.tell() / len(data))
            if guessed_from and encoding == "cp1252" and not text.isascii() and (odd := _NOT_WESTERN.search(text)):
                raise misfit(text[: odd.start()], f", which would read {quoted(odd[0])}")
            result.write((text if result.tell() else text.removeprefix("\ufeff")).encode())
    except UnicodeError as error:
        raise misfit(error.object[: error.start] if isinstance(error, UnicodeEncodeError) else "", "") from None
    return result.getvalue()


def _ask(sample: bytes, finding: str) -> AmbiguousFile:
    import chardet

    ranked = chardet.detect_all(sample, True, include_encodings=list(ENCODINGS), compat_names=False)
    likely = [codecs.lookup(guess["encoding"]).name for guess in ranked if guess["encoding"]]
    choices: dict[str | int, str] = {key: ENCODINGS[key] for key in [*likely[:3], "cp1252"] if key in ENCODINGS}
    return AmbiguousFile(f"{finding} Which encoding was it saved in?", "encoding", choices)
