"""Numbers with units, detection limits, colons, notes among them and codes for "no value"."""

import json
from pathlib import Path

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.dataset import Sources, prepare
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.data.notation import parse_codes
from artmap_studio.data.reading import table_from_columns, table_from_text
from artmap_studio.data.schema.codes import find_codes
from artmap_studio.data.schema.plan import Plan
from artmap_studio.model.modelfile import read_model

NAN = float("nan")
SIZES = [round(1 + 0.07 * row, 2) for row in range(60)]


def column(cells):
    return table_from_columns("t", {"x": cells}).column("x")


def prepared(cells, plan=None):
    table = table_from_columns("t", {"x": cells, "y": ["a", "b"] * (len(cells) // 2)})
    return prepare(Sources(table), plan or Plan("y"))


def fitted(cells, plan=None):
    """As it comes back from a model file."""
    return Encoder.from_json(json.loads(json.dumps(prepared(cells, plan).encoder.to_json()))).inputs[0]


@pytest.mark.parametrize(
    "unit", [" kg", "kg", "°C", " µg/L", " kg/m2", " sq ft", '"', "\u00a0m/s", " mmHg", "/min", " x10^9/L"]
)
def test_numbers_with_a_unit(unit):
    item = fitted([f"{size}{unit}" for size in SIZES])
    assert item.units == (unit.strip(),)
    read = item.read(column([f"2.5{unit}", "3", f"<1 {unit}", "2.5 lb", "2500 g", "2.5 mkg", unit, None]))
    np.testing.assert_array_equal(read, [2.5, 3, 1, NAN, NAN, NAN, NAN, NAN])
    assert item.shown(2.5) == item.features[0].shown(2.5) == f"2.5 {unit.strip()}"


def test_spellings_of_one_unit():
    item = fitted([f"{row + 2} {'Years' if row % 5 == 0 else 'years'}" for row in range(0, 180, 3)])
    assert item.read(column(["1 year", "2 Years", "3 years"])).tolist() == [1, 2, 3]
    assert column([f"{size} {'Mg' if row == 3 else 'mg'}" for row, size in enumerate(SIZES)]).stray_rows.tolist() == [3]
    assert column([*map(str, SIZES), "6 months"]).stray_rows.tolist() == [60]


def test_a_file_in_another_unit_is_refused():
    encoder = prepared([f"{size} kg" for size in SIZES]).encoder
    with pytest.raises(UserError, match=r'numbers in "kg".*"4.4 lb"'):
        encoder.check_numbers(table_from_text("x,y\n4.4 lb,a\n5 lb,a\n6.1 lb,a\n"))


def test_durations():
    item = fitted([f"{3 + row % 6}:{row * 7 % 60:02}" for row in range(60)])
    read = item.read(column(["7:50", "1:02:03.5", "-0:30", "45,5", ">9:00", "7:65", "7:5"]))
    np.testing.assert_array_equal(read, [470, 3723.5, -30, 45.5, 540, NAN, NAN])
    assert [item.shown(number) for number in np.array([470, 65.25, 4500, -30])] == ["7:50", "1:05.25", "75:00", "-0:30"]
    assert item.shown(119.9, "{:.0f}".format) == "2:00"
    assert fitted([f"{1 + row % 3}:{row * 7 % 60:02}:09" for row in range(60)]).shown(3723) == "1:02:03"
    with pytest.raises(UserError, match="as many colons"):
        Encoder((item,)).check_numbers(table_from_text("x,y\n07:50:00,a\n06:05:00,b\n04:41:00,a\n"))


def test_detection_limits_count_as_the_limit():
    item = fitted([str(size) for size in SIZES])
    assert item.read(column(["<0.5", "< 0,5", "≤2", ">=1e3", ">1,000"])).tolist() == [0.5, 0.5, 2, 1000, 1000]


def test_a_version_1_model_reads_cells_as_it_did():
    inputs = read_model(Path(__file__).parent.parent / "fixtures" / "model-v1-fam.json").encoder.inputs
    item = next(item for item in inputs if isinstance(item, NumberEncoding))
    np.testing.assert_array_equal(item.read(column(["<0.5", "2 kg", "7:50", "-99"])), [NAN, NAN, NAN, -99])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["<0.5" if row % 3 else str(size) for row, size in enumerate(SIZES)], "number"),
        ([f"see order {row}" if row % 3 == 0 else str(row * 17) for row in range(60)], "number"),
        ([f"PC {row}" if row % 3 == 0 else str(row * 17) for row in range(60)], "text"),
        ([f"{size} kg" if row % 3 else f"{row}0 g" for row, size in enumerate(SIZES)], "text"),
        (["<=50K", ">50K"] * 30, "text"),
        (["1", "2", "3", ">3"] * 15, "text"),
        (["5 mg", "10 mg", "20 mg"] * 20, "text"),
        ([f"{row + 4}th" for row in range(16)], "text"),
        ([f"{row}{'ABCD'[row % 4]}" for row in range(60)], "text"),
        ([f"{row * 7 % 10:02}:{row:02}" for row in range(60)], "number"),
        ([f"10:{row:02}:00" for row in range(60)], "date"),
        ([f"{row % 12 + 1}:{row:02} pm" for row in range(60)], "date"),
    ],
)
def test_what_kind_of_column_it_is(cells, kind):
    assert column(cells).kind == kind


@pytest.mark.parametrize(
    ("usual", "extra", "codes"),
    [
        (SIZES, [-99, -99, 9999], (-99, 9999)),
        (SIZES, [97, 98, 99, 99], (97, 98, 99)),
        (SIZES, [999.9], (999.9,)),
        (range(0, 90_000, 1_000), [-9, -8, -9], (-9, -8)),
        ([*range(18, 100)], [999, 999], (999,)),
        ([1, 2, 3, 4, 5] * 5, [9, 9], (9,)),
        (range(-20, 30), [-999], (-999,)),
        (range(-50, 50), [-99, -99], ()),
        (range(18, 90), [99, 99], ()),
        (range(-9, 10), [-9, 9], ()),
        (SIZES, [99], ()),
        ([1, 3], [9, 9], ()),
        ([9, 19, 29], [99, 99], ()),
        ([0], [99, 99], ()),
        ([96, 97, 98], [99, 99], ()),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_codes_for_no_value(usual, extra, codes, dtype):
    assert find_codes(column(np.array([*usual, *extra, NAN], dtype))) == codes


def test_codes_and_infinity_are_encoded_as_an_empty_cell():
    item = fitted([-99.9 if row % 7 == 0 else size for row, size in enumerate(SIZES)])
    assert (item.missing_codes, item.knots[0] >= 1) == ((-99.9,), True)
    numbers = [NAN, -99.9, np.inf, -np.inf]
    for cells in (np.array([*numbers, 1e200]), np.array(numbers, np.float32), ["", "-99,90", "inf", "-1e999"]):
        x = Encoder((item,)).encode(table_from_columns("t", {"x": cells}))
        assert (x == x[0]).all() and 0 < x[0, 0] < 1


def test_the_user_declares_and_undoes_codes():
    cells = [-99 if row % 7 == 0 else size for row, size in enumerate(SIZES)]
    assert fitted(cells, Plan("y").with_columns(["x"], missing_codes=())).knots[0] == -99
    assert fitted(cells, Plan("y").with_columns(["x"], missing_codes=parse_codes("0; −99"))).missing_codes == (-99, 0)
    with pytest.raises(UserError, match='"nan" is not'):
        parse_codes("-99, nan")


@pytest.mark.parametrize("odd", ["9999", "3 kg", "7:50"])
def test_test_rows_decide_neither_codes_nor_units(odd):
    plan = Plan("y").with_split(split="order", validation_share=0.1, test_share=0.6).with_columns(["x"], kind="number")
    cells = [str(SIZES[row * 7 % 60]) for row in range(60)]
    before = prepared(cells, plan)
    for row in before.test.rows:
        cells[row] = odd if row % 8 else cells[row]
    assert prepared(cells, plan).encoder == before.encoder
