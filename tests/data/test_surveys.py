"""Headers of several rows, ticked options and stray quotes."""

import pytest

from artmap_studio.data.options import AmbiguousFile, ReadOptions
from artmap_studio.data.reading import table_from_text

OFTEN = ["never", "sometimes", "often"]
ANSWERS = [f"{OFTEN[row % 3]},{OFTEN[row // 3 % 3]},{['yes', 'no'][row % 2]}" for row in range(30)]
WITH_AGE = [f"R_{row},True,{20 + row},{answers}" for row, answers in enumerate(ANSWERS)]
QUALTRICS = [
    "ResponseId,Finished,Q1,Q2,Q3,Q4",
    "Response ID,Finished,How old are you?,Do you walk?,Do you cycle?,Do you drive?",
    ",".join(f'"{{""ImportId"":""QID{place}""}}"' for place in range(6)),
]
MONKEY = ["ID,Do you walk?,Rank these,,Which do you own?,,Do you commute?", ",Response,Bus,Tram,Car,Bike,Response"]
TICKED = [
    f"{7000 + 13 * row},{OFTEN[row % 3]},{1 + row % 2},{2 - row % 2},{'Car' * (row % 3 > 0)},{'Bike' * (row % 4 > 1)},"
    + ["yes", "no"][row % 2]
    for row in range(30)
]
JOINED = (
    "ID", "Do you walk?", "Rank these - Bus", "Rank these - Tram", "Which do you own? - Car",
    "Which do you own? - Bike", "Do you commute?",
)  # fmt: skip


def read(lines, expected=(), **options):
    return table_from_text("\n".join(lines), ReadOptions(**options), expected=expected)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (QUALTRICS, WITH_AGE),
        (QUALTRICS[:2], WITH_AGE),
        (["Q1,Q2,Q3", "How often do you walk?,How often do you cycle?,Do you own a bicycle?"], ANSWERS),
        (["Q2,Q3", "How often do you cycle?,Do you own a bicycle?"], [row.partition(",")[2] for row in ANSWERS]),
        (["Q1,Q2", "Your name,Do you own a bicycle?"], [f"name {row},{'ny'[row % 2]}" for row in range(30)]),
        (
            ["Q1,Q2,Q3", "Rate it from 1 to 5,2,Do you own one?"],
            [f"{row % 5},{row % 3},{row % 2}" for row in range(30)],
        ),
        (["walk,cycle,owns", "discrete,discrete,discrete", ",,class"], ANSWERS),
        (["walk,cycle,owns", "never often sometimes,never often sometimes,no yes", "meta,,class"], ANSWERS),
        (["Do you walk?,Do you cycle?,Do you own one?", "Response,Response,Response"], ANSWERS),
    ],
)
def test_further_header_rows_are_not_data(header, rows):
    table = read([*header, *rows])
    assert (table.names, table.row_count) == (tuple(header[0].split(",")), 30)
    assert table.options.first_row == len(header) + 1
    assert read([*header, *rows, *header, *rows]).row_count == 60


def test_one_answer_under_three_header_rows():
    names = QUALTRICS[0].split(",")
    table = read([*QUALTRICS, WITH_AGE[0]], expected=names[2:])
    assert (table.row_count, table.cell(0, 2)) == (1, "20")


@pytest.mark.parametrize("first", ["rarely,daily,yes", "rarely,daily,", "unknown,unknown,"])
def test_a_first_row_of_rare_answers_is_data(first):
    assert read(["Car,Bike,owns", first, *ANSWERS]).row_count == 31


@pytest.mark.parametrize("options", [{}, {"header_row": 1}, {"first_row": 3}])
def test_questions_are_joined_to_their_options(options):
    table = read([*MONKEY, *TICKED], **options)
    assert (table.names, table.row_count, table.options.header_row) == (JOINED, 30, 1)


def test_a_model_finds_its_columns_under_either_kind_of_name():
    short = read([*MONKEY, TICKED[1]], expected=JOINED[1:-1])
    assert (short.names, short.row_count) == (JOINED, 1)
    assert read([*MONKEY, *TICKED], expected=["Response", "Bus", "Tram", "Car"]).names[2] == "Bus"


def test_a_header_of_two_levels():
    table = read(["left,left,right,right,kind", "x,y,x,y,", *(f"{n},1,2,3,{'ab'[n % 2]}" for n in range(12))])
    assert table.names == ("left - x", "left - y", "right - x", "right - y", "kind")


def test_the_user_names_the_first_row():
    lines = ["size,kind", "0,example", *(f"{n},{'ab'[n % 2]}" for n in range(12))]
    assert (read(lines).row_count, read(lines, first_row=3).row_count) == (13, 12)
    assert read([*QUALTRICS, *WITH_AGE], first_row=2).row_count == 32
    assert read([*QUALTRICS, *WITH_AGE], header_row=2, first_row=4).names[2] == "How old are you?"


@pytest.mark.parametrize(
    ("cells", "other", "kind"),
    [
        (["1,3", "2", "2,3", "4"], "20.5", "text"),
        (["1,3", "2", "1,2,4", "2,3,4"], "20", "text"),
        (["1,2", "1,3", "1,4", "2,3", "2,4", "3,4", "1"], "20,5", "text"),
        (["1,5", "2", "2,5", "3,5"], "20", "number"),
        (["1,3", "1,7", "2,3", "2,7", "3,3", "3,7", "1"], "20.5", "number"),
        (["1,3", "2", "2,3", "4"], "20,5", "number"),
    ],
)
def test_ticked_options_are_no_decimals(cells, other, kind):
    assert read(["picks;mass", *(f"{cell};{other}" for cell in cells * 8)]).column("picks").kind == kind


def test_ticked_options_do_not_make_the_comma_a_decimal_mark():
    table = read(["picks,mass,pay", *['"1,3",2.5,"1,250"', '"2,3",3.5,"2,400"'] * 8])
    assert table.column("pay").numbers[0] == 1250


@pytest.mark.parametrize("gap", [1, 9])
@pytest.mark.parametrize("place", ["{},{},{}", "{2},{0},{1}"])
@pytest.mark.parametrize("odd", ["", '5" nail'])
def test_two_stray_quotes_are_asked_about(gap, place, odd):
    remarks = {1: odd, 3: '"soft near the stem', 3 + gap: 'about 2"'}
    lines = [place.format("size", "kind", "remark")]
    lines += [place.format(f"{row}.5", "ab"[row % 2], remarks.get(row, "")) for row in range(20)]
    with pytest.raises(AmbiguousFile, match=rf"line 5 .* line {5 + gap},.*--quotes stray"):
        read(lines)
    table = read(lines, quotes="stray")
    assert (table.row_count, table.ragged, table.column("remark").text(3)) == (20, {}, '"soft near the stem')
    assert read(lines, quotes="paired").row_count == 20 - gap


def test_a_cell_of_several_lines_is_no_stray():
    lines = ["id,address", *(f'{row},"Main Street, {row}\nOslo, Norway"' for row in range(12))]
    assert read(lines).row_count == 12


def test_a_very_long_cell_beside_an_odd_quote():
    table = read(["x,text", '1,5" nail', f'2,"{"word " * 40_000}"', "3,end"])
    assert (table.row_count, len(table.cell(1, 1))) == (3, 200_000)


def test_a_single_column_with_units():
    table = read(["weight", "1.75 kg", "2 kg"], expected=["weight"])
    assert table.column("weight").numbers.tolist() == [1.75, 2]


def test_a_question_in_free_text_is_data():
    assert (
        read(
            ["text,size,kind", "Who is there today?,1,c", *(f"it is {n},{n},{'ab'[n % 2]}" for n in range(20))]
        ).row_count
        == 21
    )
