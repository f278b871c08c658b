"""Numbers and users' text as C source. Text reaches a header only through `literal`, `comment` and `identifiers`."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from artmap_studio.data.words import quoted
from artmap_studio.export.provenance import printable
from artmap_studio.export.source import decimal

# The keywords of C and C++, and lower-case macros of common compilers and headers.
_TAKEN = """alignas alignof and and_eq asm auto bitand bitor bool break case catch cdecl char char8_t char16_t
char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit
continue decltype default delete do double dynamic_cast else enum errno explicit export extern false far float for
friend goto i386 if imaginary inline int interface linux long math_errhandling mutable namespace near new noexcept
noreturn not not_eq nullptr operator or or_eq pascal private protected public register reinterpret_cast requires
restrict return short signed sizeof small static static_assert static_cast stderr stdin stdout struct sun switch
template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using
virtual void volatile wchar_t while xor xor_eq"""


def single(number: Any) -> str:
    return decimal(min(max(number, -3e38), 3e38)) + "f"


def leading_bits(number: float) -> str:
    """The first 16 of a float32."""
    return f"0x{int(np.float32(number).view(np.uint32)) >> 16:04X}"


def singles(numbers: Iterable[Any]) -> list[str]:
    """A row of a matrix comes in braces."""
    return ["{" + ", ".join(singles(item)) + "}" if np.ndim(item) else single(item) for item in numbers]


def numbered(values: Iterable[str]) -> list[str]:
    return [f"{place} {comment(quoted(value))}" for place, value in enumerate(values)]


def codes(letters: str) -> list[str]:
    return [f"0x{ord(letter):X}" for letter in letters]


def braced(letters: str) -> str:
    return "{" + ", ".join(codes(letters)) + "}"


def literal(text: str) -> str:
    """UTF-8 in plain ASCII, whatever character set the compiler assumes, and with no trigraph."""
    escaped = re.sub(rb'["\\]|(?<=\?)\?', rb"\\\g<0>", text.encode())
    return '"' + re.sub(rb"[^ -~]", lambda byte: b"\\%03o" % byte[0][0], escaped).decode() + '"'


def comment(line: str) -> str:
    """A line that can neither end a comment, start one, nor hold a trigraph."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable(line))


def identifier(name: str, otherwise: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold())
    words = re.findall("[a-z0-9]+", "".join(letter for letter in plain if not unicodedata.combining(letter)))
    return "_".join(words if words and words[0][0].isalpha() else [otherwise, *words])[:40].rstrip("_")


def identifiers(names: Iterable[str]) -> list[str]:
    taken, made = set(_TAKEN.split()), []
    for place, name in enumerate(names, 1):
        own = identifier(name, "column")
        while own in taken or own == "column":
            own += f"_{place}"
        taken.add(own)
        made.append(own)
    return made


def cases(values: list[str]) -> list[str]:
    """Pairs of a letter and its small form, for the letters beyond ASCII that these values have in either case."""
    letters = {letter for value in values for letter in value if not letter.isascii()}
    forms = (form for letter in letters for form in (letter.upper(), letter.lower(), f"a{letter}".lower()[1:]))
    letters = letters | {form for form in forms if len(form) == 1}
    # Sigma has another small form at the end of a word. Through the capital, the two become one.
    pairs = {letter + (letter.upper() if len(letter.upper()) == 1 else letter).lower()[0] for letter in letters}
    return sorted(pair for pair in pairs if pair[0] != pair[1] and not pair[0].isascii())


def accents(letters: str) -> list[str]:
    """Triples of a letter, a mark that may follow it, and the two as one: as much of Unicode's NFC as is needed."""
    triples = set()
    for letter in set(letters):
        pieces = unicodedata.normalize("NFD", letter)
        for end in range(1, len(pieces)):
            base, whole = (unicodedata.normalize("NFC", pieces[:stop]) for stop in (end, end + 1))
            if len(base) == len(whole) == 1:
                triples.add(base + pieces[end] + whole)
    return sorted(triples)
