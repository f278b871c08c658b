"""Formulas that read the cells of Predict as the app does, and turn them into features.

Texts are compared by EXACT, because MATCH and COUNTIF take *, ? and ~ as patterns.
"""

from dataclasses import dataclass

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.notation import LARGEST, LIMIT_SIGNS
from artmap_studio.data.words import MISSING_WORDS, category_key
from artmap_studio.export.excel.layout import Calculated, Numbers, Working, numeral, span

# What a cell is read as, if it gives no number and no known value. A missing one is "".
WORDS, UNCLEAR, UNSEEN = '"words"', '"unclear"', '"unseen"'
_CURRENCIES = ("$", "€", "£", "¥")
_FIRST_DIGIT = 8  # the latest place of a number's, after signs and a currency; "see order 818" is only words


@dataclass(frozen=True)
class Reading:
    cells: list[str]  # for each column: its number, its value's place from 1, or one of the texts above
    names: str  # the range of the columns' names
    places: str  # and that of their places on Predict, with 0 for a heading that is not there
    wanted: str  # a cell that is not 0 in the rows that should have an answer
    choices: dict[str, str]  # for each column of categories, the range of its values


def read_cells(encoder: Encoder, numbers: Numbers, working: Working, rows: int) -> Reading:
    """A row is answered if it or any row below it has a cell. Columns are found by their headings."""
    table, count = f"Predict!$A:${xl_col_to_name(len(encoder.inputs) - 1)}", len(encoder.inputs)
    names = numbers.add_cells("Columns", encoder.columns)
    counting = numbers.add("Counting", range(1, count + 1))
    lookups = (f"SUMPRODUCT(MAX(EXACT(INDEX({table},1,0),{name})*{counting}))" for name in names)
    places = numbers.add_cells("Their places on Predict", list(map(Calculated, lookups, range(1, count + 1))))
    last = numbers.add("Last row in use", [Calculated(f"MAX(Working!$A$2:$A${rows + 1})", 0)])
    working.add("Row, if it has a cell", f"IF(COUNTA(INDEX({table},ROW(),0)),ROW(),0)")
    wanted = working.add("Wants an answer", f"IF(ROW()>{last},0,1)")
    working.guard = working.add("Can be calculated", f"IF(MIN({_range(places)}),{wanted},0)")

    given = working.block("As given", encoder.columns, (_given(f"INDEX({table},ROW(),{place})") for place in places))
    marks = _Marks(numbers, encoder.decimal)
    formulas, choices = [], {}
    for item, cell in zip(encoder.inputs, given, strict=True):
        if isinstance(item, NumberEncoding):
            bare = working.add(f"Without signs and units: {item.column}", _bare(item, cell, numbers))
            number = working.add(f"As a number: {item.column}", _number(item, bare, marks))
            formulas.append(_unless_missing(item, number))
        else:
            formula, choices[item.column] = _place(item, cell, numbers)
            formulas.append(formula)
    return Reading(working.block("As read", encoder.columns, formulas), _range(names), _range(places), wanted, choices)


def encode(encoder: Encoder, reading: Reading, numbers: Numbers, working: Working) -> tuple[list[str], list[str]]:
    """Each column's cell as it is used, filled in and clipped, and then the features."""
    filled = (
        f"MEDIAN({numeral(item.knots[0])},IF(ISNUMBER({cell}),{cell},{numeral(item.fill)}),{numeral(item.knots[-1])})"
        if isinstance(item, NumberEncoding)
        else cell
        for item, cell in zip(encoder.inputs, reading.cells, strict=True)
    )
    used, formulas = working.block("As used", encoder.columns, filled), []
    for item, read, cell in zip(encoder.inputs, reading.cells, used, strict=True):
        if isinstance(item, NumberEncoding):
            formulas += [_scaled(item, cell, numbers), f"IF(ISNUMBER({read}),0,1)"][: len(item.features)]
        else:
            formulas += [f"IF({cell}={place},1,0)" for place in range(1, len(item.values) + 1)]
    return used, working.block("Feature", (feature.name for feature in encoder.features), formulas)


class _Marks:
    """What the text of a number is made of."""

    def __init__(self, numbers: Numbers, decimal: str) -> None:
        self.digits = numbers.add("Digits", "0123456789")
        self.letters = numbers.add("Letters of a number", "0123456789.,%")
        self.missing = numbers.add("Words for no value", sorted(MISSING_WORDS))
        self.decimal, self.thousands = ('","', '"."') if decimal == "comma" else ('"."', '","')


def _range(cells: list[str]) -> str:
    return span([cells[0], cells[-1].removeprefix("Numbers!")])


def _given(cell: str) -> str:
    """A number, or text without padding. An error such as #N/A is empty, and TRUE is "true" in any language."""
    text = f'TRIM(SUBSTITUTE(SUBSTITUTE(SUBSTITUTE({cell},"\xa0"," "),CHAR(9)," "),CHAR(10)," "))'
    return f'IFERROR(IF(ISLOGICAL({cell}),IF({cell},"true","false"),IF(ISNUMBER({cell}),{cell},{text})),"")'


def _bare(item: NumberEncoding, cell: str, numbers: Numbers) -> str:
    fronts = numbers.add(f"May come before: {item.column}", (*(LIMIT_SIGNS if item.limits else ()), *_CURRENCIES))
    backs = numbers.add(f"May come after: {item.column}", (*item.units, *_CURRENCIES))
    front, back = (
        f"SUMPRODUCT(MAX(EXACT({end}({cell},LEN({texts})),{texts})*LEN({texts})))"
        for end, texts in (("LEFT", fronts), ("RIGHT", backs))
    )
    return f"IF(ISNUMBER({cell}),{cell},TRIM(MID(LEFT({cell},LEN({cell})-{back}),1+{front},99)))"


def _number(item: NumberEncoding, cell: str, marks: _Marks) -> str:
    """Text that has digits but is not plainly a number gets no answer, as Excel could take it for a date."""

    def count(letters: str, text: str = cell) -> str:
        return f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{letters},"")))'

    decimal, thousands = marks.decimal, marks.thousands
    whole = f'SUBSTITUTE(SUBSTITUTE({cell},"-",""),"%","")'
    grouped = f'AND(MID("    "&{whole},FIND({decimal},{whole}&{decimal}),1)={thousands},LEFT({whole})<>"0")'
    plain = f'SUBSTITUTE({cell},{thousands},IF({grouped},"",{decimal}))'
    is_plain = f'{count(marks.letters)}+(LEFT({cell})="-")=LEN({cell})'
    read = f"IF({is_plain},IFERROR(_xlfn.NUMBERVALUE({plain},{decimal},{thousands}),{UNCLEAR}),{UNCLEAR})"
    number = cell
    if item.duration:
        read = f'IF(ISNUMBER(FIND(":",{cell})),{_duration(cell)},{read})'
        number = f"IF(AND({cell}>0,{cell}<1),{UNCLEAR},{cell})"  # Excel holds a time as a fraction of a day
    early_digits = count(marks.digits, f"LEFT({cell},{_FIRST_DIGIT})")
    text = f'IF(SUMPRODUCT(--EXACT(LOWER({cell}),{marks.missing})),"",IF({early_digits}=0,{WORDS},{read}))'
    return f"IF(ISNUMBER({cell}),{number},{text})"


def _duration(cell: str) -> str:
    """Wide gaps in place of the colons put each part in a known place from the right."""
    spaced = f'RIGHT(REPT(" ",90)&SUBSTITUTE(SUBSTITUTE({cell},",","."),":",REPT(" ",30)),90)'
    hours, minutes, seconds = (f'_xlfn.NUMBERVALUE("0"&TRIM(MID({spaced},{at},30)),".",",")' for at in (1, 31, 61))
    valid = f'AND({seconds}<60,FIND(".",SUBSTITUTE(TRIM(RIGHT({spaced},30)),",",".")&".")=3,OR({hours}=0,{minutes}<60))'
    return f"IFERROR(IF({valid},3600*{hours}+60*{minutes}+{seconds},{UNCLEAR}),{UNCLEAR})"


def _unless_missing(item: NumberEncoding, cell: str) -> str:
    tests = [f"ABS({cell})>{numeral(LARGEST)}", *(f"{cell}={numeral(code)}" for code in item.missing_codes)]
    return f'IF(ISNUMBER({cell}),IF(OR({",".join(tests)}),"",{cell}),{cell})'


def _place(item: CategoryEncoding, cell: str, numbers: Numbers) -> tuple[str, str]:
    """The formula for the place of the cell's value, and the range of the values to choose from."""
    first = {category_key(value): place for place, value in reversed(list(enumerate(item.values, 1)))}
    blank = item.values.index("") + 1 if "" in item.values else first.get("", -1)  # even if "NA" is a value too
    keys = set(first)
    for key in filter(_is_numeral, tuple(keys)):  # 2.5 may be written 2.50, and Excel may write it 2,5
        longer = [key + ("" if "." in key else ".") + "0" * zeros for zeros in range(1, 5)]
        keys |= {text.replace(".", mark) for text in (key, *longer) for mark in ".,"}
    spellings = sorted(keys | MISSING_WORDS)
    shown = [(value, place) for place, value in enumerate(item.values, 1) if value]
    values = numbers.add(f"Values: {item.column}", [value for value, _ in shown] or [""])
    own = numbers.add("Their places", [place for _, place in shown] or [0])
    others = numbers.add("Other spellings", spellings)
    places = [first.get(category_key(text), -1) if text else blank for text in spellings]
    theirs = numbers.add("Their places, or -1 for no value", places)
    exact, loose = f"SUMPRODUCT(EXACT({cell},{values})*{own})", f"SUMPRODUCT(EXACT(LOWER({cell}),{others})*{theirs})"
    unseen = UNSEEN if item.complete else '""'
    return f'IF({exact},{exact},CHOOSE(2+SIGN({loose}),"",{unseen},{loose}))', values


def _is_numeral(key: str) -> bool:
    return key.removeprefix("-").replace(".", "", 1).isdecimal()


def _scaled(item: NumberEncoding, cell: str, numbers: Numbers) -> str:
    if len(item.knots) == 2:
        return f"({cell}-{numeral(item.knots[0])})/{numeral(item.knots[1] - item.knots[0])}"
    knots = numbers.add(f"Knots: {item.column}", item.knots[:-1])
    levels = numbers.add("Their levels", item.levels[:-1])
    slopes = numbers.add("Their slopes", (np.diff(item.levels) / np.diff(item.knots)).tolist())
    at = f"MAX(1,SUMPRODUCT(--({knots}<={cell})))"
    return f"INDEX({levels},{at})+({cell}-INDEX({knots},{at}))*INDEX({slopes},{at})"
