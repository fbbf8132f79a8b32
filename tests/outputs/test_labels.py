from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from loopcheck import style


@given(st.lists(st.text("ab 九", max_size=80), unique=True, max_size=6), st.integers(1, 3))
def test_labels_fit_and_stay_distinct(names, lines):
    assert len(set(style.labels(names, 12, lines))) == len(names)
    for name in names:
        rows = style.label(name, 12, lines).split("\n")
        assert len(rows) <= lines
        assert max(map(len, rows)) <= 12


def test_a_character_that_no_font_has_gets_advice():
    for text, count in (("plain", 0), ("\U0002a6d0", 1)):
        (figure := Figure()).suptitle(text)
        with style.any_script() as advice:
            figure.draw_without_rendering()
        assert len(advice) == count
