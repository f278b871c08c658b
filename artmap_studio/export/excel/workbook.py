"""The workbook's sheets: Predict, where people type; Model and About, which they read; and two that calculate."""

import io
from dataclasses import dataclass
from typing import Any

import xlsxwriter

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.words import category_key, class_name
from artmap_studio.explain.card import card_of
from artmap_studio.export.excel import answers, pages
from artmap_studio.export.excel.cells import UNCLEAR, UNSEEN, WORDS, Reading, encode, read_cells
from artmap_studio.export.excel.layout import ROW, Calculated, Numbers, Working, fetched, numeral, span
from artmap_studio.export.excel.limits import refusal
from artmap_studio.export.lists import worded_lists
from artmap_studio.export.trace import networks_of
from artmap_studio.model.classifier import Classifier

_ROWS = 200, 1000  # that are ready, at least and at most
_FORMULAS = 60_000  # in all, where that leaves enough rows
_MOST_PROBABILITIES = 20  # classes that get a column each


@dataclass(frozen=True)
class _Output:
    heading: str
    cell: str  # of Working
    number_format: str = "General"


def workbook(classifier: Classifier, job: Job) -> bytes:
    classifier = classifier.standalone()
    if why := refusal(classifier):
        raise UserError(why)
    numbers, working = Numbers(), Working()
    reading = read_cells(classifier.encoder, numbers, working, _ROWS[1])
    outputs = _outputs(classifier, reading, numbers, working)
    rows = min(max(_FORMULAS // len(working.columns) // 100 * 100, _ROWS[0]), _ROWS[1])
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    _write_predict(book, classifier, reading, outputs, rows)
    pages.write_model(book, classifier, job)
    pages.write_about(book, classifier, rows)
    _write_numbers(book, numbers)
    _write_working(book, working, rows, job)
    job.report("Saving")
    book.close()
    return file.getvalue()


def _outputs(classifier: Classifier, reading: Reading, numbers: Numbers, working: Working) -> list[_Output]:
    """Lay the calculation out, and give the columns that follow the inputs on Predict."""
    used, points = None, []
    if checklist := classifier.checklist:
        scored = [answers.totals(checklist, worded_lists(classifier), reading.cells, working)]
        points = [(number, scored[0][each.place]) for number, each in enumerate(card_of(classifier).lists, 1)]
    else:
        used, features = encode(classifier.encoder, reading, numbers, working)
        several = len(classifier.networks) > 1
        scored = [
            answers.scores(network, features, f" (voter {number})" * several, numbers, working)
            for number, network in enumerate(networks_of(classifier), 1)
        ]
    answer = answers.decide(classifier, scored, numbers, working)
    unclear = working.add("Has an unclear cell", f"COUNTIF({span(reading.cells)},{UNCLEAR})>0")
    doubtful = working.add("Too uncertain", f"{answer.probability}<{numeral(classifier.decision.certainty)}")

    def output(heading: str, formula: str, number_format: str = "General") -> _Output:
        return _Output(heading, working.add(heading, f'IF({unclear},"",{formula})'), number_format)

    label = f'INDEX({numbers.add("Classes", classifier.classes)},{answer.chosen})&""'
    outputs = [output("predicted", f'IF({doubtful},"",{label})'), output("probability", answer.probability, "0.0%")]
    outputs += [output("points" if len(points) == 1 else f"points: list {number}", cell) for number, cell in points]
    for place in _classes_shown(classifier):
        name = class_name(classifier.target, classifier.classes[place])
        outputs.append(output(f"P({name})", answer.probabilities[place], "0.0%"))
    return [*outputs, _Output("note", _note(reading, used, doubtful, working))]


def _classes_shown(classifier: Classifier) -> list[int]:
    count, positive = len(classifier.classes), classifier.decision.positive
    return [positive] if count == 2 and positive is not None else list(range(count * (count <= _MOST_PROBABILITIES)))


def _note(reading: Reading, used: list[str] | None, doubtful: str, working: Working) -> str:
    """What matters most about the row, with the first column that it holds for."""
    read, names = span(reading.cells), reading.names

    def where(state: str, text: str) -> str:
        return f'IFERROR(INDEX({names},MATCH({state},{read},0))&" {text} ","")'

    remarks = [
        f'IF({doubtful},"No answer: too uncertain, so a person should decide. ","")',
        where(WORDS, "is not a number, so it counts as empty."),
        where(UNSEEN, "has a value that training lacked."),
    ]
    if used:
        place = f"COLUMN({read})-COLUMN({reading.cells[0]})+1"
        outside = working.add(
            "Outside the range", f"SUMPRODUCT(MAX(ISNUMBER({read})*({read}<>{span(used)})*({place})))"
        )
        remarks.append(f'IF({outside},INDEX({names},{outside})&" is outside the training range. ","")')
    empty = f'SUMPRODUCT(--({read}=""))'
    remarks.append(f'IF({empty},{empty}&IF({empty}=1," cell is"," cells are")&" empty.","")')
    unclear = f'"No answer: type "&INDEX({names},MATCH({UNCLEAR},{read},0))&" as a plain number."'
    note = working.add("Remarks", f"IFERROR({unclear},TRIM({'&'.join(remarks)}))")
    working.guard = reading.wanted
    lacking = f'"No answer: row 1 lacks the heading "&INDEX({names},MATCH(0,{reading.places},0))&"."'
    return working.add("note", f"IFERROR({lacking},{note})")


def _write_predict(book: Any, classifier: Classifier, reading: Reading, outputs: list[_Output], rows: int) -> None:
    sheet, inputs = book.add_worksheet("Predict"), classifier.encoder.inputs
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, 48)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    for place, item in enumerate(inputs):
        if isinstance(item, NumberEncoding):
            number_format = "@" if item.duration else "0.0#%" if item.percent else "General"
            longest, rule = 0, {"validate": "any"}
            prompt = f"A number. Training had {item.shown(item.knots[0])} to {item.shown(item.knots[-1])}."
        else:
            # As text, 007 and 1/2 stay as they are typed. But LibreOffice would make a pasted TRUE into 1.
            number_format = "General" if set(map(category_key, item.values)) <= {"true", "false", ""} else "@"
            longest, prompt = max(map(len, item.values)), "Choose from the list."
            rule = {"validate": "list", "source": "=" + reading.choices[item.column], "error_type": "warning"}
            rule["error_message"] = "The model does not know this value, so it will go by the other columns."
        width = pages.width(max(longest, len(item.column) // 2))  # narrow, to bring the answers into view
        sheet.set_column(place, place, width, book.add_format({"num_format": number_format, "align": "center"}))
        sheet.write_string(0, place, item.column, book.add_format(pages.HEADING))
        hint = {"input_message": f"{prompt} Leave it empty if it is not known."[:255]}
        sheet.data_validation(1, place, 1, place, rule | hint)
        if rule["validate"] == "list":
            sheet.data_validation(2, place, rows, place, rule)
    for place, output in enumerate(outputs, len(inputs)):
        longest = {"predicted": max(map(len, classifier.classes))}.get(output.heading, 0)
        sheet.set_column(
            place, place, 70 if output is outputs[-1] else pages.width(max(longest, len(output.heading) // 2, 10))
        )
        sheet.write_string(0, place, output.heading, book.add_format(pages.HEADING | pages.ANSWER_HEADING))
        look = book.add_format(pages.ANSWER | {"num_format": output.number_format, "bold": output is outputs[0]})
        look.set_align("left" if output is outputs[-1] else "center")
        for row in range(1, rows + 1):
            sheet.write_formula(row, place, fetched(output.cell), look, "")
    end = "The formulas end here. For more rows, use another copy of this workbook."
    sheet.write_string(rows + 1, len(inputs) + len(outputs) - 1, end, book.add_format({"bold": True}))
    sheet.set_selection(1, 0, 1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD9999"})


def _write_numbers(book: Any, numbers: Numbers) -> None:
    sheet = pages.protected_sheet(book, "Numbers")
    sheet.set_column(0, 0, 44, book.add_format({"bold": True}))
    sheet.freeze_panes(0, 1)
    for row, (title, cells) in enumerate(numbers.rows):
        for place, cell in enumerate((title, *cells)):
            if isinstance(cell, Calculated):
                sheet.write_formula(row, place, cell.formula, None, cell.value)
            else:
                pages.write_cell(sheet, row, place, cell)


def _write_working(book: Any, working: Working, rows: int, job: Job) -> None:
    sheet, look = pages.protected_sheet(book, "Working"), book.add_format(pages.HEADING)
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, 48)
    sheet.set_column(0, len(working.columns) - 1, 16)
    for place, (heading, step) in enumerate(working.columns):
        job.report("Writing the formulas", place / len(working.columns))
        sheet.write_string(0, place, heading, look)
        for row in range(1, rows + 1):
            sheet.write_formula(row, place, step.formula.replace(ROW, str(row + 1)), None, step.value)
