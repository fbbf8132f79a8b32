"""Where the distances come from: coordinates, or a table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.tabular.tables import Square, Table
from loopcheck.location.stating.checks import check_numbers, check_unique
from loopcheck.location.stating.parts import LARGEST, Array

EARTH_RADIUS_KM = 6371.0088


def distances_between(start: Array, end: Array, geographic: bool) -> Array:
    """Return straight-line distances, or great-circle kilometres between (longitude, latitude) pairs."""
    if not geographic:
        return cdist(start, end)
    (lon1, lat1), (lon2, lat2) = np.radians(start).T[:, :, None], np.radians(end).T
    haversine = np.sin((lat2 - lat1) / 2) ** 2 + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))


def square_from(frame: pd.DataFrame) -> Square:
    """Return a DataFrame of distances as a table."""
    place = Place("distances")
    try:
        values = frame.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(
            "Not every cell is a number.", "Put the senders' names in the index.", place
        ) from None
    if not (frame.index.is_unique and frame.columns.is_unique):
        raise InputError(
            "A label appears twice on one axis.", "Keep one row and column for each place.", place
        )
    return Square(tuple(map(str, frame.index)), tuple(map(str, frame.columns)), values, place)


class Geography:
    """The checked ``places`` and ``distances`` tables. With both, the places serve the map only."""

    def __init__(self, places: Table | None, square: Square | None, place: Place) -> None:
        if places is None and square is None:
            remedy = "Add 'places' (name, x, y or name, lat, lon) or a square table 'distances'."
            raise InputError("There is no table 'places' or 'distances'.", remedy, place)
        self.square = square
        self.notes: list[str] = []
        self.places, self.geographic = ({}, False) if places is None else _coordinates(places)
        if square is not None:
            for i, j in np.argwhere((square.values < 0) | (square.values > LARGEST))[:1]:
                remedy = f"Give a number from 0 to {LARGEST:g}, or leave the cell blank for no link."
                raise InputError(f"The distance is {square.values[i, j]:g}.", remedy, square.place(i, j))
            self.rows = {name: i for i, name in enumerate(square.rows)}
            self.columns = {name: j for j, name in enumerate(square.columns)}

    def check(self, sources: Table, sites: Table) -> None:
        """Refuse a source or site that has no position."""
        for table, axis in ((sources, "row"), (sites, "column")):
            known = self.places if self.square is None else self.rows if axis == "row" else self.columns
            for index, name in enumerate(table.frame["name"]):
                if name not in known:
                    where = "row in 'places'" if self.square is None else f"{axis} in 'distances'"
                    hint = unknown_name("place", name, known).remedy
                    raise InputError(f"'{name}' has no {where}.", hint, table.place(index, "name"))

    def between(self, senders: Sequence[str], receivers: Sequence[str]) -> Array:
        """Return the distances, with NaN for no link."""
        if self.square is None:
            start, end = (np.array([self.places[name] for name in names]) for names in (senders, receivers))
            return distances_between(start, end, self.geographic)
        for name in senders:
            if name not in self.rows:
                raise InputError(f"'{name}' sends material, but has no row.", "Add one.", self.square.place())
        rows, columns = [self.rows[name] for name in senders], [self.columns[name] for name in receivers]
        self._note_blanks(self.square, rows, columns)
        return self.square.values[np.ix_(rows, columns)]

    def _note_blanks(self, square: Square, rows: list[int], columns: list[int]) -> None:
        """Point out, once, blanks that may not mean no link: on the diagonal, or in half the table."""
        if self.notes or square.rows != square.columns:
            return
        blank = np.isnan(square.values)
        upper = np.triu_indices(len(blank), 1)
        if own := [square.rows[i] for i in sorted(set(rows) & set(columns)) if blank[i, i]]:
            self.notes.append(
                f"The distance from {own[0]} to itself is blank, so nothing moves between tiers there. "
                "Write 0 to allow it."
            )
        if blank[upper].all() != blank.T[upper].all():
            self.notes.append(
                "One triangle of the distances is blank, so links run one way only, from row to column. "
                "Fill in both for two-way roads."
            )


def _coordinates(places: Table) -> tuple[dict[str, tuple[float, float]], bool]:
    frame = places.frame
    pairs = [pair for pair in (("x", "y"), ("lon", "lat")) if frame[list(pair)].notna().any(axis=None)]
    if len(pairs) != 1:
        cause = "There are both x, y and lat, lon." if pairs else "There are no coordinates."
        raise InputError(cause, "Give the columns x and y, or lat and lon.", places.place())
    check_unique(places, ["name"], "place")
    for column in pairs[0]:
        for index in np.flatnonzero(frame[column].isna())[:1]:
            raise InputError(f"{column} is missing.", "Fill it in.", places.place(int(index), column))
        remedy = "Give degrees, and see that lat and lon are not swapped." if column in ("lat", "lon") else ""
        check_numbers(
            places, column, signed=True, most={"lat": 90, "lon": 360}.get(column, 1e12), remedy=remedy
        )
    across, up = pairs[0]
    points = zip(frame["name"], frame[across], frame[up], strict=True)
    return {name: (float(x), float(y)) for name, x, y in points}, across == "lon"
