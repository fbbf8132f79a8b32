"""The model for another solver, and the plan for a map program."""

from __future__ import annotations

import json
import re
import tempfile
import unicodedata
from os import PathLike
from pathlib import Path
from typing import Any

import highspy
import numpy as np

from loopcheck.errors import InputError, Place
from loopcheck.location.checking.auditing import Audit, records
from loopcheck.location.checking.plan import Plan
from loopcheck.location.solving.arrays import flatten
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.stating.problem import Problem
from loopcheck.outputs.files import write_file, writing


def export(what: Problem | Plan | Audit, path: str | PathLike[str]) -> None:
    """Write the model as ``.lp`` or ``.mps``, or a plan as ``.geojson``.

    Parameters
    ----------
    what : Problem, Plan or Audit
        The model's optimum is the plan's `objective`, in the units of the tables.
    path : path
        Its ending chooses the format.
    """
    path, problem = Path(path), what if isinstance(what, Problem) else what.problem
    if is_model(path):
        content = _model(problem, path)
    elif isinstance(what, Problem):
        raise InputError("GeoJSON holds a plan, and this is a problem.", "Solve it first.", Place(path))
    else:
        content = json.dumps(
            _features(what.require() if isinstance(what, Plan) else what), ensure_ascii=False
        )
    write_file(path, content, problem.files)


def is_model(path: Path) -> bool:
    """Whether `path` asks for the model, and not for the plan."""
    if path.suffix.lower() not in (".lp", ".mps", ".geojson"):
        remedy = "End the name in .lp or .mps for the model, or in .geojson for the plan."
        raise InputError("This is no format to export.", remedy, Place(path))
    return path.suffix.lower() != ".geojson"


def check_mapped(problem: Problem) -> None:
    """Refuse a problem with a source or site that has no coordinates."""
    for name in (*problem.sources, *(site for tier in problem.tiers for site in tier.places)):
        if name not in problem.places:
            remedy = "Give every source and site a row in 'places' (name, lat, lon)."
            raise InputError(f"GeoJSON needs coordinates, and '{name}' has none.", remedy)


def _model(problem: Problem, path: Path) -> str:
    model = SitingProgram(flatten(problem))
    stated, names = (
        model.natural,
        [f"{r.name}_{i + 1}" for r in model.rules for i in range(r.matrix.shape[0])],
    )
    rows = np.flatnonzero((np.diff(stated.matrix.indptr) > 0) | (stated.top < 0) | (stated.bottom > 0))
    highs = stated.part(rows, np.arange(len(stated.cost))).load(large_matrix_value=1e300)
    for at, row in enumerate(rows):
        highs.passRowName(at, names[row])
    for at, name in enumerate(_column_names(model)):
        highs.passColName(at, name)
    with writing(path), tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, f"model{path.suffix.lower()}")
        if highs.writeModel(str(draft)) == highspy.HighsStatus.kError or not (
            text := draft.read_text("utf-8")
        ).rstrip().lower().endswith(("end", "endata")):
            raise OSError(0, "HiGHS could not write the model")
    return text


def _column_names(model: SitingProgram) -> list[str]:
    """Name each column in the letters that every solver reads. Its number keeps it unique."""
    net, links, problem = model.net, model.net.links, model.net.problem
    places = [f"{tier.name} {name}" for tier in problem.tiers for name in tier.places]
    sites = [f"{tier.name} {tier.label(at)}" for tier in problem.tiers for at in range(len(tier.sites))]
    layers = [f"{product} {scenario.name}" for scenario, product in net.layers.names]
    ways = [
        f"{places[tail] if tail >= 0 else problem.sources[sender]} to {places[head]} {layers[layer]}"
        for tail, sender, head, layer in zip(links.tail, links.sender, links.head, links.layer, strict=True)
    ]
    names = [f"open {name}" for name in (*places, *(sites[at] for at in net.rivals))]
    names += [f"{'all' if whole else 'flow'} {way}" for way, whole in zip(ways, links.whole, strict=True)]
    names += [f"load {sites[at]} {each.name}" for at in model.further for each in problem.futures]
    names += [f"used {ways[at]}" for at in model.chosen]
    plain = (unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode("ascii") for name in names)
    return [re.sub(r"[\W_]+", "_", f"{name[:200]} {at}") for at, name in enumerate(plain, 1)]


def _features(checked: Audit) -> dict[str, Any]:
    """Return a point for each source and open site, and a line for each flow."""
    problem, at = checked.problem, checked.problem.places
    check_mapped(problem)

    def feature(kind: str, row: dict[str, Any], *names: str) -> dict[str, Any]:
        points = [[x - 360 * round(x / 360) * problem.geographic, y] for x, y in map(at.__getitem__, names)]
        shape = ("LineString", points) if len(points) > 1 else ("Point", points[0])
        geometry = dict(zip(("type", "coordinates"), shape, strict=True))
        return {"type": "Feature", "geometry": geometry, "properties": {"kind": kind, **row}}

    supplies = zip(problem.sources, problem.supply.tolist(), strict=True)
    sites = records("sites", checked.sites[checked.sites["open"]].drop(columns="open"))
    features = [feature("source", {"name": name, "supply": supply}, name) for name, supply in supplies]
    features += [feature("site", row, row["name"]) for row in sites]
    features += [feature("flow", row, row["from"], row["to"]) for row in records("flows", checked.links)]
    return {"type": "FeatureCollection", "features": features}
