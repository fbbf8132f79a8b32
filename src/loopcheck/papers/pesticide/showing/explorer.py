"""The explorer's two panels: a plan on the map, and its place on the frontier."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from loopcheck import location
from loopcheck.papers.pesticide.showing.maps import LOOKS, spot
from loopcheck.style import BLUE, GREY, RED

_SYMBOLS = {"o": "circle", "s": "square", "^": "triangle-up", "X": "x"}
_DASHES = {"-": "solid", "--": "dash", ":": "dot"}


def _trace(points: Sequence[Any], mode: str, **more: Any) -> dict[str, Any]:
    x, y = (
        [None if point[axis] is None else round(float(point[axis]), 2) for point in points] for axis in (0, 1)
    )
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "showlegend": "name" in more, **more}


def _map(problem: location.Problem, plan: location.Plan) -> dict[str, Any]:
    lines, sites = [], []
    for tier, (colour, marker, line, _) in LOOKS.items():
        flows = plan.flows[plan.flows["to_tier"] == tier]
        path: list[Any] = []
        for from_tier, sender, site in flows[["from_tier", "from", "to"]].to_numpy():
            path += [spot(problem, from_tier, sender), spot(problem, tier, site), (None, None)]
        lines.append(_trace(path, "lines", line={"color": colour, "dash": _DASHES[line]}, hoverinfo="skip"))
        loads = flows.groupby("to")["amount"].sum()
        look = {"color": colour, "symbol": _SYMBOLS[marker], "size": 12}
        text = [f"{tier} at {site}: {load:.0f} lots" for site, load in loads.items()]
        places = [spot(problem, tier, site) for site in loads.index]
        sites.append(_trace(places, "markers", name=tier, marker=look, text=text, hoverinfo="text"))
    places = [spot(problem, "source", name) for name in problem.sources]
    areas = _trace(
        places, "markers+text", text=problem.sources, textposition="top center", marker={"color": GREY}
    )
    axis = {"range": [-0.5, 13.6], "constrain": "domain", "zeroline": False}
    layout = {
        "xaxis": axis | {"title": {"text": "km east (assumed)"}},
        "yaxis": axis | {"title": {"text": "km north (assumed)"}, "scaleanchor": "x"},
        "title": {"text": "The plan"},
        "height": 440,
    }
    return {"data": [*lines, areas, *sites], "layout": layout}


def draw(
    problem: location.Problem, plans: Sequence[location.Plan], index: int
) -> tuple[list[dict[str, Any]], str]:
    """Return the panels and the sentence for one of `plans`, the first of which is the cheapest."""
    plan, audits = plans[index], [each.require() for each in plans]
    cost, nuisance = audits[index].cost, audits[index].nuisance
    points = [(round(each.nuisance), round(each.cost)) for each in audits]
    curve = [
        _trace(points, "lines+markers", name="best plans", line={"color": BLUE}),
        _trace(
            [points[index]], "markers", name="this plan", marker={"color": RED, "size": 15, "symbol": "star"}
        ),
    ]
    titles = {"xaxis": {"title": {"text": "Nuisance"}}, "yaxis": {"title": {"text": "Cost (hauls)"}}}
    sentence = (
        f"Processing at {', '.join(plan.open['processing'])}. The plan costs {cost:,.0f} hauls, "
        f"{max(cost / audits[0].cost - 1, 0):.1%} more than the cheapest, "
        f"and its nuisance is {nuisance:,.0f}."
    )
    return [
        _map(problem, plan),
        {"data": curve, "layout": titles | {"title": {"text": "The menu"}, "height": 440}},
    ], sentence
