from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QMessageBox

from artmap_studio.base.colours import class_colour
from artmap_studio.data.encoding.encoder import Feature
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.results.trust.confusion import ConfusionPlot
from artmap_studio.gui.testing.driver import pause, wait_until_idle
from artmap_studio.gui.text import percent
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.choice import Choice
from artmap_studio.gui.widgets.form import SettingsForm
from artmap_studio.gui.widgets.plots.category_map import _shake, telling_pair
from artmap_studio.gui.widgets.plots.front_plot import _size_ticks
from artmap_studio.gui.widgets.plots.map_plot import MapPlot, thinned
from artmap_studio.gui.widgets.plots.plot import Plot

HOSTILE = "<b>a&b</b>"


@pytest.fixture
def shown(qtbot):
    def show(widget):
        qtbot.addWidget(widget)
        widget.resize(500, 400)
        widget.show()
        pause(0.02)
        return widget

    yield show
    theme.set_appearance("system")


def type_in(qtbot, editor, text):
    editor.clear()
    qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [("half_width", "0,02", 0.02), ("confidence", "95%", 0.95), ("max_categories", "12", 12), ("seed", "", 0)],
)
def test_a_form_reads_numbers_as_people_type_them(shown, qtbot, name, typed, value):
    form = shown(SettingsForm(Settings(seed=3)))
    with qtbot.waitSignal(form.changed) as signal:
        type_in(qtbot, form.editors[name], typed)
    assert getattr(signal.args[0], name) == value


@pytest.mark.parametrize("typed", ["7", "many", "nan"])
def test_a_form_puts_back_a_refused_entry_and_says_why(shown, qtbot, typed):
    form = shown(SettingsForm(Settings()))
    with qtbot.assertNotEmitted(form.changed):
        type_in(qtbot, form.editors["half_width"], typed)
    assert form.editors["half_width"].text() == "0.01"
    assert form.problem.isVisible()
    assert form.problem.text().startswith("Half-width must be a number from 0.001 to 0.25")


def test_a_form_shows_only_what_applies(shown):
    form = shown(SettingsForm(Settings()))
    assert not form.editors["vigilance"].isVisible()
    form.editors["method"].setCurrentIndex(form.editors["method"].findData("one-epoch"))
    assert form.editors["vigilance"].isVisible()
    assert not form.editors["effort"].isVisible()


def test_a_saved_plot_has_peoples_text_as_text(shown, script, tmp_path):
    plot = shown(MapPlot(HOSTILE))
    plot.set_plane(HOSTILE + "x", HOSTILE + "y")
    plot.set_classes([HOSTILE + "c"])
    for action, name in zip(plot.menu.actions()[:2], ("plot.png", "plot.svg"), strict=True):
        script.answers.append(tmp_path / name)
        action.trigger()
        wait_until_idle()
    texts = {each.text for each in ElementTree.parse(tmp_path / "plot.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert {HOSTILE + end for end in ("", "c")} <= texts
    assert plot.across.label.toPlainText().strip() == HOSTILE + "x"
    assert QImage(str(tmp_path / "plot.png")).width() == 2 * (520 + 2 * 16)


@pytest.mark.parametrize(("knots", "levels"), [((12.0, 87.0), (0, 1)), ((0.0, 3.0, 40.0, 9000.0), (0, 0.4, 0.8, 1))])
def test_map_ticks_are_round_numbers_where_those_values_lie(shown, knots, levels):
    feature, plot = Feature("x", "x", "number", None, knots, levels), shown(MapPlot(""))
    plot.set_plane(feature, feature)
    [(_, places)] = plot.across.tickValues(0, 1, 7 * plot.across.tick_room())  # fonts differ between systems
    values = [float(text.replace(",", "")) for text in plot.across.tickStrings(places, 1, 1)]
    assert len(values) >= 4
    assert np.interp(values, knots, levels) == pytest.approx(places)
    assert all(len(f"{value:g}".replace(".", "").strip("0")) <= 2 for value in values)


def test_a_click_picks_the_smallest_outline_around_it(shown, qtbot):
    plot, square = shown(MapPlot("")), np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
    plot.set_outlines(np.array([square, 0.4 + 0.2 * square]), np.array([0, 1]))
    for where, category in ((0.5, 1), (0.1, 0)):
        spot = plot.view.mapFromScene(plot.item.mapViewToScene(QPointF(where, where)))
        with qtbot.waitSignal(plot.category_clicked) as signal:
            qtbot.mouseClick(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        assert signal.args == [category]


def test_thinning_is_bounded_and_keeps_a_rare_class():
    labels = np.zeros(500_000, int)
    labels[[5, 400_000]] = 1
    kept = thinned(labels, 1000)
    assert 500 < len(kept) <= 1100
    assert labels[kept].sum() == 2


def test_the_first_plane_skips_noise_and_copies():
    rng, y = np.random.default_rng(0), np.arange(400) % 4
    x = rng.normal(0, 0.1, (400, 5))
    x[:, 1] += y // 2
    x[:, 2] = x[:, 1] + rng.normal(0, 0.05, 400)
    x[:, 4] += 0.5 * (y % 2)
    assert telling_pair(x, y, (Feature("", "", "number"),) * 5) == (1, 4)


def test_plots_and_labels_follow_light_and_dark(shown):
    plot, label = shown(MapPlot("")), shown(Label("text", "muted"))
    for name in ("dark", "light", "dark"):
        theme.set_appearance(name)
        pause(0.02)
        assert (plot.grab().toImage().pixelColor(250, 15).lightness() < 128) == (name == "dark")
        assert label.palette().windowText().color() == theme.colours().muted


def test_a_hundred_classes_have_a_colour_each():
    assert len({class_colour(index) for index in range(100)}) == 100


def test_only_a_perfect_score_reads_100():
    assert [percent(share) for share in (0.99999, 1.0, 0.8512)] == ["99.9%", "100.0%", "85.1%"]


def test_real_boxes_are_plain_text_and_a_bug_offers_its_details(monkeypatch, request):
    request.addfinalizer(monkeypatch.undo)  # before the script fixture ends
    monkeypatch.setattr(dialogs, "_scripts", [])
    dialogs.tell(None, HOSTILE)
    for _ in range(3):
        dialogs.show_bug(KeyError("the cause"))
    boxes = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMessageBox) and each.isVisible()]
    message, bug = sorted(boxes, key=lambda box: box.text())
    assert (message.text(), message.textFormat()) == (HOSTILE, Qt.TextFormat.PlainText)
    next(button for button in bug.buttons() if button.text() == "Copy details").click()
    assert "KeyError: 'the cause'" in QApplication.clipboard().text()
    message.close()


def test_even_a_small_plot_has_two_numbers_on_each_axis(shown):
    plot, picture = shown(Plot("Title", "Across", "Up")), QImage(10, 10, QImage.Format.Format_RGB32)
    plot.resize(250, 150)
    plot.across.whole = True
    plot.set_message("")
    for last, top in ((81, 1.9), (2, 0.19), (49, 0.0099), (199, 4.4), (9, 0.35)):
        plot.item.setXRange(1, last, padding=0.03)
        plot.item.setYRange(0, top, padding=0.07)
        pause(0.02)
        with QPainter(picture) as painter:
            across, up = ([text for *_, text in axis.generateDrawSpecs(painter)[2]] for axis in (plot.across, plot.up))
        assert len(across) >= 2 and len(up) >= 2 and "0" in up


def test_the_sizes_around_a_lone_network_are_marked():
    assert _size_ticks(3.7, 6.4) == [4, 5, 6]
    assert _size_ticks(0.8, 300) == [1, 3, 10, 30, 100, 300]


def test_whole_numbers_are_scattered_by_the_gap_to_their_neighbours():
    siblings = Feature("n", "n", "number", knots=(0, 1, 2, 40), levels=(0, 0.6, 0.62, 1), whole=True)
    assert _shake(siblings, siblings.from_units([0, 1, 21])) == pytest.approx([0.04, 0.005, 0.0025])
    assert not _shake(Feature("x", "x", "number"), np.array([0.0, 1.0])).any()


def test_a_perfect_score_summed_in_float32_reads_100():
    assert {percent(min(float(np.full(rows, 1 / rows, np.float32).sum()), 1)) for rows in range(20, 200)} == {"100.0%"}
    assert percent(999_999 / 1_000_000) == "99.9%"


def test_shortened_names_that_begin_alike_stay_apart(shown):
    plot = shown(ConfusionPlot("", "kind", [f"Product line {place}" for place in range(40)], np.eye(40, dtype=int)))
    ((_, places),) = plot.across.tickValues(0, 40, 400)
    assert len(set(plot.across.tickStrings(places, 1, 1))) == len(places) > 2


def test_a_drop_down_opens_on_its_value(shown, qtbot):
    choice = shown(Choice("Fruit"))
    for labels, value in (("abc", "b"), ("wxyz", "z")):
        choice.offer(dict(zip(labels, labels, strict=True)), value)
        choice.showPopup()
        qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
        assert choice.value == value
