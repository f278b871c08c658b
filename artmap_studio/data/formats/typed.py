"""Formats that store each column's name and type: Parquet through polars; SPSS, Stata and SAS through pyreadstat."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from artmap_studio.base.errors import UserError
from artmap_studio.base.isolation import isolated
from artmap_studio.data.column import Column, number_text
from artmap_studio.data.formats.layout import distinct_names
from artmap_studio.data.formats.request import Request
from artmap_studio.data.limits import check_room, check_shape
from artmap_studio.data.words import tidy

_FORMATS = {  # by the ending of pyreadstat's function: the name, and how such a file starts
    "parquet": ("Parquet", rb"PAR1[\x00-\x1f]"),
    "sav": ("SPSS", rb"\$FL[23]@\(#\)"),
    "por": ("SPSS", rb".{40}ASCII SPSS PORT FILE"),
    "dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sas7bdat": ("SAS", rb"\x00{12}\xc2\xea\x81\x60"),
    "xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError, OverflowError, LookupError)
_LABELLED = 0.95  # of a column's rows; if fewer have a label, as on a scale with named ends, the numbers stay


def typed_format(data: bytes) -> str | None:
    return next((key for key, (_, start) in _FORMATS.items() if re.match(start, data[:100], re.DOTALL)), None)


def read_typed(name: str, path: Path | None, data: bytes, key: str, request: Request) -> tuple[Column, ...]:
    request.job.report("Reading")
    try:
        if key == "parquet":
            columns = _read_parquet(name, data)
        else:
            columns = isolated(request.job, _read_statistics, name, path, data, key, request.options.encoding)
    except UserError:
        raise
    except _DAMAGE as error:
        raise UserError(f"{name} is a damaged {_FORMATS[key][0]} file, or of a kind that cannot be read.") from error
    if not columns or not len(columns[0]):
        raise UserError(f"{name} has no rows.")
    return tuple(columns)


def _read_parquet(name: str, data: bytes) -> list[Column]:
    stored = pl.scan_parquet(io.BytesIO(data))
    _check(name, stored.select(pl.len()).collect().item(), len(stored.collect_schema()))
    frame = stored.collect()
    return [_column(title, cells) for title, cells in zip(_names(frame), frame, strict=True)]


def _read_statistics(name: str, path: Path | None, data: bytes, key: str, encoding: str | None) -> list[Column]:
    import pyreadstat

    def read(kind: str, contents: bytes, **options: Any) -> tuple[pl.DataFrame, Any]:
        options |= {"encoding": encoding} if encoding and kind != "por" else {}
        try:
            return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(contents), output_format="polars", **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            what = name if kind == key else f"The catalogue beside {name} (move it away to do without value labels)"
            hint = " Choose its encoding (--encoding)." * ("encod" in str(error) or isinstance(error, UnicodeError))
            raise UserError(f"{what} cannot be read as {_FORMATS[key][0]}'s format: {error}.{hint}") from None

    _, about = read(key, data, metadataonly=True, **({"user_missing": True} if key == "sav" else {}))
    _check(name, about.number_rows or len(data) // (8 * about.number_columns + 1), about.number_columns)
    frame, _ = read(key, data)  # with the declared missing values as empty cells
    label_sets = about.value_labels
    if key == "sas7bdat" and (catalogue := _catalogue(path)):
        label_sets = read("sas7bcat", catalogue.read_bytes())[1].value_labels
    columns = []
    for title, cells in zip(_names(frame), frame, strict=True):
        if about.readstat_variable_types.get(cells.name) == "float" and cells.dtype.is_float():
            cells = cells.cast(pl.Float32)
        ranges = about.missing_ranges.get(cells.name, ())
        codes = tuple(code for each in ranges for code in _codes(each["lo"], each["hi"]))
        labels = label_sets.get(about.variable_to_label.get(cells.name), {})
        columns.append(_labelled(title, cells, labels) or _column(title, cells, codes))
    return columns


def _catalogue(path: Path | None) -> Path | None:
    """SAS keeps value labels in a file beside the table."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if path else ()
    return next(filter(Path.is_file, beside), None)


def _check(name: str, rows: int, columns: int) -> None:
    check_shape(name, rows, columns)
    check_room(name, rows * columns)


def _names(frame: pl.DataFrame) -> list[str]:
    return distinct_names([tidy(title) for title in frame.columns])


def _codes(low: object, high: object) -> list[float]:
    """The numbers in a declared range, if they are few enough to list."""
    if not (isinstance(low, float) and isinstance(high, float) and high - low <= 20):
        return []
    return sorted({low, high, *map(float, range(int(low) + (low > 0), int(high) + (high > 0)))})


def _labelled(name: str, cells: pl.Series, labels: Mapping[Any, str]) -> Column | None:
    """The column as its value labels, if they name nearly all that it holds."""
    if not labels:
        return None
    counts = dict(cells.drop_nulls().rename("value").value_counts().rows())
    named = [count for value, count in counts.items() if labels.get(value)]
    if 2 * len(named) <= len(counts) or sum(named) < _LABELLED * sum(counts.values()):
        return None
    texts = {value: labels.get(value) or (value if isinstance(value, str) else number_text(value)) for value in counts}
    return Column(name, cells.replace_strict(texts, return_dtype=pl.String).replace("", None), nominal=True)


def _column(name: str, cells: pl.Series, codes: tuple[float, ...] = ()) -> Column:
    kind = cells.dtype
    if kind == pl.Float32:  # 7.85 is to stay 7.85, as in the same table saved as text
        cells = cells.cast(pl.String).cast(pl.Float64)
    if kind.is_float() or (kind.is_integer() and not (cells.cast(pl.Float64).abs() >= 2**53).any()):
        return Column(name, cells.cast(pl.Float64).to_numpy(), missing_codes=codes)
    if kind == pl.Duration:
        return Column(name, (cells.dt.total_microseconds() / 1e6).to_numpy())
    if kind.is_nested() or kind in (pl.Object, pl.Binary):
        cells = pl.Series([None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String)
    text = cells.cast(pl.String).replace("", None).rechunk()
    if kind == pl.Boolean:
        text = text.str.to_titlecase()
    return Column(name, text.str.replace(r"\.0+$", "") if kind.is_temporal() else text, nominal=kind in _CATEGORICAL)


_CATEGORICAL = (pl.Categorical, pl.Enum)
