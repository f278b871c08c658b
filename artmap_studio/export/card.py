"""A checklist's card as text, as a table and as a page to print."""

import textwrap
from collections.abc import Sequence

from artmap_studio.explain.card import Card, CardList, card_of
from artmap_studio.export.provenance import summary
from artmap_studio.export.tables import aligned, escaped, markdown_table, one_line
from artmap_studio.export.templates import render
from artmap_studio.model.classifier import Classifier

_LONGEST_COLUMN = 36  # lines of lists, before they stand in two columns
_RISKS_ACROSS = 12


def card_document(classifier: Classifier, suffix: str) -> str:
    """As a file with this suffix has it. The web page is made to be printed, and fits on one sheet."""
    card, about = card_of(classifier), summary(classifier.standalone())
    if suffix in (".html", ".htm"):
        return render("card.html", summary=about, **card_layout(card))
    if suffix == ".md":
        return f"{escaped(about)}\n\n{card_markdown(card)}"
    return f"{textwrap.fill(about, 100)}\n\n{card_text(card)}"


def card_text(card: Card) -> str:
    parts = [textwrap.fill(one_line(card.rule), 100)]
    for each in card.lists:
        rows = [("Start at", "", f"{each.start:>3}")]
        rows += [("" if line.follows else line.column, line.test, f"{line.points:>+3}") for line in each.lines]
        heading = " ".join(filter(None, [one_line(each.title) + ".", each.record]))
        parts.append(heading + "\n" + textwrap.indent(aligned(rows), "  "))
    if card.risks:
        pairs = "; ".join(f"{risk.text}: {risk.percent}".replace(" ", "\0") for risk in card.risks)
        heading = f"{one_line(card.risk_title)}, by {card.total_title.lower()}:"
        wrapped = textwrap.fill(pairs, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
        parts.append(heading + "\n" + wrapped.replace("\0", " "))
    return "\n\n".join([*parts, textwrap.fill(one_line(" ".join(card.notes)), 100)]).rstrip() + "\n"


def card_markdown(card: Card) -> str:
    parts = [f"**{escaped(card.rule)}**"]
    for each in card.lists:
        rows = [(each.title, "", "Points"), ("Start at", "", str(each.start))]
        rows += [("" if line.follows else line.column, line.test, f"{line.points:+}") for line in each.lines]
        parts += [markdown_table(rows, left=(0, 1)), each.record]
    if card.risks:
        risks = [(card.total_title, card.risk_title), *((risk.text, risk.percent) for risk in card.risks)]
        parts.append(markdown_table(risks, left=()))
    return "\n\n".join(filter(None, [*parts, *map(escaped, card.notes)])) + "\n"


def card_columns(card: Card) -> dict[str, Sequence[object]]:
    """For a sheet: a row for each start value and condition, then the rule, the risks and the notes."""
    rows: list[tuple[str, ...]] = []
    for each in card.lists:
        rows.append((each.title, each.label, "Start at", "", str(each.start), each.record))
        rows += [(each.title, each.label, line.column, line.test, str(line.points), "") for line in each.lines]
    rows.append(("Rule", "", "", "", "", card.rule))
    rows += [(card.risk_title, "", card.total_title, f"is {risk.text}", "", risk.percent) for risk in card.risks]
    rows += [("Note", "", "", "", "", note) for note in card.notes]
    headings = ("List", "Class", "Column", "Condition", "Points", "Remark")
    return dict(zip(headings, zip(*rows, strict=True), strict=True))


def card_layout(card: Card) -> dict[str, object]:
    """What the templates' `card` macro takes."""
    lengths = [len(each.lines) + 3 for each in card.lists]
    columns: list[Sequence[CardList]] = [card.lists]
    if len(lengths) > 1 and sum(lengths) > _LONGEST_COLUMN:
        cut = min(range(1, len(lengths)), key=lambda cut: abs(sum(lengths[:cut]) - sum(lengths[cut:])))
        columns = [card.lists[:cut], card.lists[cut:]]
    strips = [card.risks[start : start + _RISKS_ACROSS] for start in range(0, len(card.risks), _RISKS_ACROSS)]
    return {"card": card, "card_columns": columns, "risk_strips": strips}
