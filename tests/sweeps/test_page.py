"""The page of results, and the numbers behind its figures."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from loopcheck.sweeps.reporting.plots import draw


def drawn(**grid):
    """The axes of y = 10 a + b, which fails at a = b = 2."""
    frame = pd.DataFrame(itertools.product(*grid.values()), columns=list(grid))
    b = frame.get("b", 2)
    failed = (frame["a"] == 2) & (b == 2)
    frame["status"], frame["y"] = np.where(failed, "failed", "ok"), (10 * frame["a"] + b).mask(failed)
    figure, _ = draw(frame, list(grid), "y")
    plt.close(figure)
    return figure.axes


def test_one_parameter_gives_a_sorted_line_with_a_gap_at_a_failure():
    line, failures = drawn(a=[3, 1, 2])[0].lines
    np.testing.assert_array_equal(line.get_xydata(), [[1, 12], [2, np.nan], [3, 32]])
    assert list(failures.get_xdata()) == [2]


def test_two_parameters_give_a_heat_map_with_the_first_across():
    ax = drawn(a=[3, 1, 2], b=[1, 2])[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")
    assert ax.collections[1].get_array().tolist() == [[11, 21, 31], [12, None, 32]]


def test_more_parameters_give_the_median_against_each():
    axes = drawn(a=[1, 3], b=[1, 2, 6], c=["u", "v"])
    assert [list(ax.lines[0].get_ydata()) for ax in axes] == [[12, 32], [21, 22, 26], [23.5, 23.5]]


def test_each_panel_shows_the_share_that_failed():
    axes = drawn(a=[1, 2], b=[1, 2, 6], c=["u", "v"])
    shares = [[bar[1, 1] for bar in ax.child_axes[0].collections[0].get_segments()] for ax in axes]
    assert shares == [pytest.approx(each) for each in ([0, 100 / 3], [0, 50, 0], [100 / 6] * 2)]


HOSTILE = "<script>$\\frac$ _x"


@pytest.mark.parametrize(
    "points",
    [
        f"grid: {{a: [1, 2, 3, '{HOSTILE}']}}",
        "grid: {a: [1, 2, .inf], b: [true, false, null]}",
        "sample: {size: 30, ranges: {a: {from: 1, to: 1e4, scale: log}, b: {from: 0, to: 1}}}",
        "grid: {a: [1, 2], b: [u, v]}\nsample: {size: 30, ranges: {c: {from: 0, to: 1}}}",
    ],
)
def test_the_page_shows_any_results_and_keeps_text_as_text(load, run, points):
    count = itertools.count()

    def answer(_point):
        n = next(count)
        return HOSTILE if n == 1 else {HOSTILE: n or float("inf"), "kind": f"{HOSTILE}{n % 9}", "steady": 4}

    page = (run(load(points), answer, page=True).out / "index.html").read_text(encoding="utf-8")
    assert page.count("<img") == 2
    assert "1 failed" in page
    assert "<code>sweep.yml</code> on 2" in page
    assert "The same at every point" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page.partition("<body>")[2]


@pytest.mark.parametrize(("answer", "words"), [("broke", "2 failed"), ({}, "Nothing was recorded")])
def test_the_page_of_a_sweep_with_nothing_to_draw(load, run, answer, words):
    out = run(load("grid: {a: [1, 2]}"), lambda _: answer, page=True).out
    assert words in (out / "index.html").read_text(encoding="utf-8")
