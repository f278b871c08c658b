"""Rules for comparing and quoting single cells and names. Plain Python, so that exports can restate them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

# fmt: off
# In lower case. These stand for "no value" in a column of numbers; as labels they are text like any other.
MISSING_WORDS = frozenset({
    "", "?", "-", "--", "---", "–", "—", ".", "..", "...", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null",
    "(null)", "\\n", "none", "nil", "missing", "(blank)", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?",
    "#num!", "#null!", "#nv", "#wert!", "#zahl!",
})
TARGET_WORDS = frozenset({
    "class", "target", "label", "outcome", "diagnosis", "species", "klasse", "classe", "clase",
})
# fmt: on
INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
PADDING = " \0\t\r\n\x0b\x0c\xa0\u2007\u2009\u202f\u3000" + INVISIBLE
_DECIMAL_NUMBER = re.compile(r"(-?[0-9]+)[.,]([0-9]*)")


def tidy(text: str) -> str:
    """A cell without its padding, with accents, spaces and line ends spelt one way."""
    return unicodedata.normalize("NFC", text.strip(PADDING).replace("\r\n", "\n").replace("\xa0", " "))


def is_text(value: object) -> bool:
    """Whether it is a string that can be saved. JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return isinstance(value, str) and not any("\ud800" <= letter <= "\udfff" for letter in value)


def label_key(text: str) -> str:
    """What is left of a tidy label when case and the spelling of decimals are put aside. 1.0 is 1, but 01 is not."""
    if number := _DECIMAL_NUMBER.fullmatch(text):
        return f"{number[1]}.{number[2].rstrip('0')}".removesuffix(".")
    return " ".join(text.lower().split())


def category_key(text: str) -> str:
    """As `label_key`, and all ways to write "no value" are one."""
    return "" if text.lower() in MISSING_WORDS else label_key(text)


def name_key(name: str) -> str:
    """Makes "Body mass", "body_mass" and "BodyMass" one name."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name.strip(PADDING)).casefold())


def match(texts: Iterable[str], known: Sequence[str], key: Callable[[str], str]) -> list[int]:
    """Each text's place in `known`: that of the same text, else of the first with the same key, else -1."""
    exact = {text: index for index, text in enumerate(known)}
    loose = {key(text): index for index, text in reversed(list(enumerate(known)))}
    return [exact[text] if text in exact else loose.get(key(text), -1) for text in texts]


def match_classes(labels: Sequence[str], classes: Sequence[str]) -> list[int]:
    """Each label's place in `classes`, or -1. "YES" and "yes." are "yes", and "1.0" is "1", unless both are classes."""
    undotted = match(labels, classes, lambda text: label_key(text.removesuffix(".") or text))
    return [
        place if place >= 0 else other for place, other in zip(match(labels, classes, label_key), undotted, strict=True)
    ]


def natural_order(text: str) -> tuple[object, ...]:
    """A sort key that puts -1 before 2 before 10, and c2 before c10."""
    if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]+)?", text):
        return 0, float(text.replace(",", ".")), text
    return 1, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text


def quoted(text: str) -> str:
    """Someone's text, fit for one line of a message."""
    text = "".join(letter if letter.isprintable() else " " for letter in text[:61])
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def class_name(target: str, label: str) -> str:
    """Such as "stroke = 1": a bare label often says nothing."""
    return f"{quoted(target)[1:-1]} = {quoted(label)[1:-1]}"


def listed(items: Sequence[str], most: int = 5) -> str:
    """ "a, b and c", or "a, b and 7 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def alternatives(values: Sequence[str], *rest: str) -> str:
    """ "a, b or c". Values that have commas themselves, as ticked options do, stand in quotes."""
    if len(values) > 1 and any("," in value for value in values):
        values = [f'"{value}"' for value in values]
    *first, last = *values, *rest
    return " or ".join(filter(None, [", ".join(first), last]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
