"""How a file is read and how its rows are split. This module imports nothing heavy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from artmap_studio.base.errors import UserError
from artmap_studio.base.settings import Declared, setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
# For a list to pick from. Any other name that Python knows is accepted too.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "mac-roman": "Mac Roman",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "cp949": "Korean (cp949)",
}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TYPED_SUFFIXES = (".parquet", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
ARCHIVE_SUFFIXES = (".gz", ".zip")
TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".arff")
SUFFIXES = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, *TYPED_SUFFIXES, *ARCHIVE_SUFFIXES)  # for file dialogs
FORMAT_NAMES = "CSV, Excel, OpenDocument, SPSS, Stata, SAS, Parquet or ARFF"
LAST_HEADER_LINE = 10_000


# fmt: off
@dataclass(frozen=True)
class ReadOptions(Declared):
    """None means "detect". A table's `options` has the values that were used."""

    separator: str | None = setting(
        None, "Separator", "What stands between the cells of a text file. Detected by default.", kind=str,
        choices={"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "pipe": "Bar (|)", "space": "Spaces"})
    decimal: str | None = setting(
        None, "Decimal mark", "Settles whether 1,131 is a little over one (comma) or over a thousand (point). Detected "
        "by default.", kind=str, choices={"point": "Point (1,234.5)", "comma": "Comma (1.234,5)"})
    encoding: str | None = setting(
        None, "Encoding", "The character set of a text file, such as cp1250. UTF-8, UTF-16 and cp1252 are detected.",
        kind=str)
    header_row: int | None = setting(
        None, "Header row", "The line that holds the column names, counted from 1, or 0 if there is none. Detected by "
        "default.", kind=int, low=0, high=LAST_HEADER_LINE)
    sheet: str | None = setting(
        None, "Sheet", "The name of the sheet to read from a workbook. By default, the first that holds a table.",
        kind=str)
    first_row: int | None = setting(
        None, "First row", "The line where the data start, counted from 1. Lines between the header and it, such as "
        "a survey's questions, are passed over. Detected by default.", kind=int, low=1, high=LAST_HEADER_LINE)
    quotes: str | None = setting(
        None, "Quotes", "Settles whether a quote that is not closed on its own line is stray, or starts a cell of "
        "several lines.", kind=str, choices={"stray": "Each line is a row", "paired": "A cell may have many lines"})


@dataclass(frozen=True)
class SplitSettings(Declared):
    """A share is ignored where a separate file gives that part. With a validation file, all rows are for training."""

    split: str = setting(
        "auto", "Split", "How rows are dealt to training, validation and test: at random within each class, in file "
        "order, or with each group's rows together. By default they are dealt at random, unless the table shows "
        "repeated subjects, near copies or a series in time.",
        choices={"auto": "Automatic", "stratified": "At random, by class",
                 "order": "In file order", "group": "By group"})
    group: str | None = setting(
        None, "Group column", "Rows with the same value in this column, such as one patient's, stay in one part.",
        kind=str, only={"split": ("group",)})
    validation_share: float = setting(
        0.2, "Validation share", "The share of rows that guides the search.", low=0.01, high=0.98)
    test_share: float = setting(
        0.2, "Test share", "The share of rows that is kept back to score the result. It may be 0.", low=0.0, high=0.98)
# fmt: on


class AmbiguousFile(UserError):
    """A file that can be read in more than one way. Read it again with `option` set to one of `choices`.

    `question` is for a window that asks; the message adds the command line's flags.
    """

    def __init__(self, question: str, option: str, choices: Mapping[str | int, str]) -> None:
        flag = "--" + option.replace("_", "-")
        answers = " or ".join(f"{flag} {value} ({label})" for value, label in choices.items())
        super().__init__(f"{question} Say which with {answers}.")
        self.question = question
        self.option = option  # a field of ReadOptions
        self.choices = choices  # value -> label

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:  # so that it can cross from a worker process
        return type(self), (self.question, self.option, self.choices)


@dataclass(frozen=True, eq=False)
class Unread:
    """A file or pasted cells that could not be used, and the way to try again with other options."""

    name: str
    options: ReadOptions
    error: UserError
    retry: Callable[[ReadOptions], object]
