"""The assumed pairwise judgments, derived from the grades in `assumed/influences.yml`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from pathlib import Path

import pandas as pd

from loopcheck.inputs.documents import Schema, read_document

SAATY = (*(1 / value for value in range(9, 1, -1)), *map(float, range(1, 10)))


class Influences(Schema):
    """The grade of each factor's drivers, and the judgment that each gap between grades stands for."""

    scale: list[int]
    drivers: dict[str, dict[str, int]]


def read_influences(folder: Path) -> Influences:
    """Read the grades from the folder of assumed inputs."""
    return read_document(folder / "influences.yml", Influences).data


def _pairs(criterion: str, grades: Mapping[str, int], scale: list[int]) -> Iterator[tuple]:
    if len(grades) == 1:
        yield criterion, next(iter(grades)), None, None
    for a, b in combinations(sorted(grades, key=lambda name: -grades[name]), 2):
        yield criterion, a, b, scale[grades[a] - grades[b]]


def judge(influences: Influences, cluster_of: Mapping[str, str]) -> pd.DataFrame:
    """Return the `judgments` table that `loopcheck anp` reads: factors first, then clusters."""
    rows: list[tuple] = []
    highest: dict[str, dict[str, int]] = {cluster: {} for cluster in cluster_of.values()}
    for factor, drivers in influences.drivers.items():
        own = highest[cluster_of[factor]]
        for cluster in highest:
            if grades := {name: grade for name, grade in drivers.items() if cluster_of[name] == cluster}:
                rows += _pairs(factor, grades, influences.scale)
                own[cluster] = max(own.get(cluster, 0), *grades.values())
    for cluster, grades in highest.items():
        rows += _pairs(cluster, grades, influences.scale)
    return pd.DataFrame(rows, columns=["with_respect_to", "a", "b", "value"])


def waver(judgments: pd.DataFrame, steps: int, draw: Callable[[], float]) -> pd.DataFrame:
    """Move every judgment at random by up to `steps` places along the scale 1/9, ..., 1, ..., 9."""

    def moved(value: float) -> float:
        place = SAATY.index(value) + int(draw() * (2 * steps + 1)) - steps
        return SAATY[min(max(place, 0), len(SAATY) - 1)]

    return judgments.assign(value=judgments["value"].map(moved, na_action="ignore"))


def regrade(influences: Influences, draw: Callable[[], float]) -> Influences:
    """Keep what drives what, and draw every grade afresh."""
    drivers = {
        factor: {name: 1 + int(draw() * len(influences.scale)) for name in grades}
        for factor, grades in influences.drivers.items()
    }
    return influences.model_copy(update={"drivers": drivers})
