"""The papers' diagrams of boxes and arrows."""

from collections import Counter

import pytest

from loopcheck.papers.diagrams import diagram

FIGURES = {"agri_waste": (1, 2), "pesticide": (1, 2, 3, 7, 8), "subsidy": (1, 2)}


@pytest.mark.parametrize("paper", FIGURES)
def test_every_box_has_an_arrow(paper):
    for each in (diagram(paper, figure) for figure in FIGURES[paper]):
        assert {end for arrow in each.arrows for end in (arrow.tail, arrow.head)} == set(each.boxes)
        assert len(each.to_frame()) == len(each.arrows)


def test_the_networks_diagrams_have_every_link():
    assert diagram("subsidy", 1).to_frame()["label"].value_counts().tolist() == [8, 4, 4]
    assert Counter(arrow.line for arrow in diagram("subsidy", 2).arrows) == {"plain": 8, "money": 2}
