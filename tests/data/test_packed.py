import io

import numpy as np
import pytest

from artmap_studio.data.packed import PackedText
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.table import Table


@pytest.mark.parametrize("count", [1, 63, 64, 129])
def test_a_packed_column_is_the_column_that_it_was(count):
    cells = np.random.default_rng(count).choice(["1.50", "", " 7 ", "two\nlines", "土", "-0.12345678901234567"], count)
    plain, packed = (table_from_columns("t", {"a": ["3", *cells[1:].tolist()]}) for _ in range(2))
    before, after = plain.columns[0], packed.columns[0]
    after.pack()
    after.forget_numbers()
    assert isinstance(after.source, PackedText) and after.cells.equals(before.cells)
    assert list(map(after.text, range(count))) == list(map(before.text, range(count)))
    assert np.array_equal(after.numbers, before.numbers, equal_nan=True)
    assert (after.labels.values, after.kind) == (before.labels.values, before.kind)
    for rows in (slice(60, 70), slice(64, None), slice(500, 600), np.array([count - 1, 0])):
        assert after.source[rows].to_list() == before.source[rows].to_list()
    packed.write_parquet(file := io.BytesIO())
    assert Table.from_bytes(file.getvalue()).columns[0].cells.equals(before.cells)


def test_cells_that_would_not_come_back_stay_unpacked():
    column = table_from_columns("t", {"a": ["x\x1fy", "z"]}).columns[0]
    column.pack()
    assert column.cells.to_list() == ["x\x1fy", "z"]
