"""Boundaries, colours, heat maps, histograms and panels, however a student draws them."""

from functools import cache
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import pytest

from autograder.pages.plot import plot_html
from autograder.runtime.codec import decode, encode
from autograder.runtime.kinds.base import Case
from autograder.runtime.kinds.plot import Plot
from autograder.runtime.plots.canvas import observe_drawing
from tests.support.student_plots import NAMES, RIGHT, WRONG

plt.switch_backend("agg")


@cache
def drawn(code):
    return decode(encode(observe_drawing(lambda given: exec(code, NAMES | given), ["ax"])))


def fault(reference, code, **settings):
    found = Plot(**settings).judge(drawn(code), Case({}, 0, drawn(reference)))
    return found.reason if found else ""


@pytest.mark.parametrize(("kind", "code"), [(kind, code) for kind in RIGHT for code in RIGHT[kind][1:]])
def test_a_right_plot_passes_and_is_redrawn(kind, code):
    assert fault(RIGHT[kind][0], code) == ""
    page = ElementTree.fromstring(f"<p>{plot_html(Plot().picture(drawn(code)))}</p>")
    assert any(path.get("d") for path in page.iter("path") if path.get("class") not in ("grid", "axes"))


@pytest.mark.parametrize(("kind", "code"), [(kind, code) for kind in WRONG for code in WRONG[kind]])
def test_a_wrong_plot_is_told_which_element_is_wrong(kind, code):
    assert WRONG[kind][code] in fault(RIGHT[kind][0], code)
    case = Case({}, 0, drawn(RIGHT[kind][0]))
    assert WRONG[kind][code] in Plot().explain([], [(case, drawn(code))])


@pytest.mark.parametrize(
    ("kind", "count"),
    [("boundary", 6), ("three regions", 3), ("values", 2), ("heat map", 3), ("histogram", 2)],
)
def test_the_reference_may_be_drawn_in_other_ways(kind, count):
    for reference in RIGHT[kind][1:count]:
        assert "unread" not in drawn(reference)
        assert all(is_noticed for *_, is_noticed in Plot().omissions(drawn(reference)))
        assert [
            (reference, code) for code in RIGHT[kind][:count] if fault(reference, code, labels=False)
        ] == []
        # Stray regions beside a line pass, and reversed rows look right from the other origin.
        wrong = [code for code, word in WRONG[kind].items() if word not in ("regions", "rows")]
        assert [(reference, code) for code in wrong if not fault(reference, code, labels=False)] == []


@pytest.mark.parametrize("kind", ["boundary", "histogram"])
def test_one_students_drawing_has_no_bearing_on_the_next(kind):
    shared, case = Plot(), Case({}, 0, drawn(RIGHT[kind][0]))
    wrong, right = next(iter(WRONG[kind])), RIGHT[kind][1]
    for code in (wrong, right, wrong):
        assert shared.judge(drawn(code), case) == Plot().judge(drawn(code), case)
        assert shared.resembles(drawn(code), drawn(wrong), case) == (code == wrong)


def test_an_author_can_fix_bins_and_heights():
    reference, density = "ax.hist(data, 15)", "ax.hist(data, 15, density=True)"
    assert "should have 15 bins" in fault(reference, "ax.hist(data)", fixed_bins=True)
    assert "should show counts, not a density" in fault(reference, density, fixed_heights=True)
    assert not fault(reference, density, fixed_bins=True)
    assert not fault(reference, "ax.hist(data)", fixed_heights=True)
