"""The maps, and what the notebooks say with values that overturn their story."""

from dataclasses import replace
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.text import Text

from loopcheck import location, recovery
from loopcheck.papers.pesticide import Study, figures, robustness
from loopcheck.papers.pesticide.assumed import hidden_farmers
from loopcheck.papers.pesticide.siting import ban, printed_plan

PHONE = 343  # pixels of a page's width


@pytest.fixture(scope="module")
def plans(study):
    found = {"as printed": study.siting.networkwide, "by site": study.siting.capped}
    return {name: (plan.open, plan.flows) for name, plan in found.items()}


def test_a_maps_data_has_the_coordinates_of_both_ends(study, plans):
    data, places = figures.plans_frame(study.problem, plans), study.district["places"].set_index("name")
    assert len(data) == sum(len(flows) for _, flows in plans.values())
    for end in ("from", "to"):
        assert data[[f"{end}_x", f"{end}_y"]].to_numpy() == pytest.approx(places.loc[data[end]].to_numpy())
    assert data.groupby("plan")["built"].all().to_dict() == {"as printed": False, "by site": True}


def test_the_maps_can_be_read_on_a_phone(study, plans):
    found = location.baumol_wolfe(study.problem.supply, study.simple.transport, study.simple.storage)
    for fig in (figures.plot_plans(study.problem, plans), figures.plot_simple(study.simple, found)):
        points = min(text.get_fontsize() for text in fig.findobj(Text) if text.get_text())
        assert points / 72 * PHONE / fig.get_figwidth() > 10
        plt.close(fig)


@pytest.mark.parametrize(
    ("threshold", "said"),
    [(0.85, "would miss 3 of the 5"), (0.01, "no farmer falls short"), (None, "no farmer who falls")],
)
def test_hidden_farmers(threshold, said):
    study = Study(threshold=threshold)
    assert said in hidden_farmers(recovery.assess(recovery.register(**study.records), study.required_share))


def test_the_printed_plan_is_charged_only_with_what_its_audit_finds(study):
    siting, faults = study.siting, ("not built", "no flow between them", "equation 13")
    assert all(fault in printed_plan(siting) for fault in faults)
    audit = siting.capped.require()
    answer = replace(siting.networkwide, cost=audit.cost, nuisance=audit.nuisance)
    sound = SimpleNamespace(networkwide=answer, networkwide_audit=audit, capped=siting.capped)
    assert printed_plan(sound) == "The printed model's plan costs 100% of the other."


def test_a_cap_beats_a_ban_only_if_it_is_cheaper(study):
    free, capped = study.siting.cheapest, study.siting.capped
    assert "does no better" in ban("E", free, capped, capped)
    assert "hauls less" in ban("E", free, capped, free)


@pytest.mark.parametrize(("share", "felt"), [(0.9, True), (0.1, False)])
def test_published_facts_are_felt_only_if_their_areas_are_chosen_more_often(printed, share, felt):
    drawn = pd.DataFrame(
        {f"open_{tier}": ["A"] for tier in robustness.BUILT} | {"printed sites' excess": [0.1]}
    )
    shares = pd.DataFrame(0.5, robustness.BUILT, printed.areas.index).assign(D=share, E=share)
    said = robustness.other_maps(printed, drawn, shares)
    assert ("make themselves felt" in said) == felt
    assert "different sets" not in said
