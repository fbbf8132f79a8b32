"""Where the distances come from: coordinates, a square table, or a list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.tabular.tables import Column, Square, Table
from loopcheck.inputs.tabular.unread import some
from loopcheck.location.stating.checks import check_numbers, check_unique
from loopcheck.location.stating.values import LARGEST, Array

EARTH_RADIUS_KM = 6371.0088
LISTED = (
    Column("from", aliases=("origin", "source")),
    Column("to", aliases=("destination", "site")),
    Column("distance", "number", blank=True, aliases=("km", "distance_km", "miles", "length")),
)
_FROM, _TO = r"(\bfrom\b|\borigins?\b|起点)", r"(\bto\b|\bdestinations?\b|终点)"
_FORWARD, _BACKWARD = (
    re.compile(f"{a}.*{b}", re.IGNORECASE | re.DOTALL) for a, b in ((_FROM, _TO), (_TO, _FROM))
)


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

    def __init__(
        self,
        places: Table | None,
        distances: Table | Square | None,
        sources: Table,
        sites: Table,
        place: Place,
    ) -> None:
        if places is None and distances is None:
            remedy = "Add 'places' (name, x, y or name, lat, lon) or 'distances' (a square table or a list)."
            raise InputError("There is no table 'places' or 'distances'.", remedy, place)
        self.places, self.geographic = ({}, False) if places is None else _coordinates(places)
        self.notes = list(distances.notes) if distances else []
        if places and distances:
            self.notes.append("The table 'distances' gives every distance, and 'places' serves the map only.")
        senders, receivers = set(sources.frame["name"]), set(sites.frame["name"])
        self.listed = self._listed(distances, senders | receivers) if isinstance(distances, Table) else None
        self.square = self._square(distances, senders, receivers) if isinstance(distances, Square) else None
        for table, axis in ((sources, "row"), (sites, "column")) if self.listed is None else ():
            known = (
                set(self.square.rows if axis == "row" else self.square.columns)
                if self.square
                else self.places
            )
            for index, name in enumerate(table.frame["name"]):
                if name not in known:
                    where = f"{axis} in 'distances'" if self.square else "row in 'places'"
                    hint = unknown_name("place", name, sorted(known)).remedy
                    raise InputError(f"'{name}' has no {where}.", hint, table.place(index, "name"))

    def _listed(self, table: Table, names: set[str]) -> pd.DataFrame:
        check_numbers(table, "distance")
        frame = table.frame.drop_duplicates()
        for index in frame.index[frame.duplicated(["from", "to"])][:1]:
            cause = f"'{frame['from'][index]}' to '{frame['to'][index]}' is also in an earlier row."
            raise InputError(cause, "Keep one.", table.place(index, "distance"))
        used = {*frame["from"], *frame["to"]}
        if strangers := sorted(used - names):
            self.notes.append(f"These places in 'distances' are no source or site: {some(strangers)}.")
        if absent := sorted(names - used):
            self.notes.append(f"These places are not in 'distances', so they have no link: {some(absent)}.")
        return frame.dropna()

    def _square(self, square: Square, senders: set[str], receivers: set[str]) -> Square:
        """Return the table with senders as its rows: its labels or its corner may show the direction."""
        for i, j in np.argwhere((square.values < 0) | (square.values > LARGEST))[:1]:
            remedy = f"Give a number from 0 to {LARGEST:g}, or leave the cell blank for no link."
            raise InputError(f"The distance is {square.values[i, j]:g}.", remedy, square.place(i, j))
        rows, columns = set(square.rows), set(square.columns)
        fits, turned = senders <= rows and receivers <= columns, senders <= columns and receivers <= rows
        if turned and (not fits or _BACKWARD.search(square.corner)):
            why = f"its corner says '{square.corner}'" if fits else "the sources stand across its top"
            self.notes.append(f"The table 'distances' was read from column to row, since {why}.")
            return replace(square, rows=square.columns, columns=square.rows, values=square.values.T)
        if turned and square.rows == square.columns and not _FORWARD.search(square.corner):
            for i, j in np.argwhere(square.values > square.values.T)[:1]:
                self.notes.append(
                    f"The distances are not symmetric, and were read from row to column: {square.rows[i]} to "
                    f"{square.rows[j]} is {square.values[i, j]:g}. If the rows are the receivers, write "
                    "'to \\ from' in the corner."
                )
        return square

    def between(self, senders: Sequence[str], receivers: Sequence[str]) -> Array:
        """Return the distances, with NaN for no link."""
        if self.listed is not None:
            return self._looked_up(self.listed, senders, receivers)
        if self.square is None:
            start, end = (np.array([self.places[name] for name in names]) for names in (senders, receivers))
            return distances_between(start, end, self.geographic)
        rows, columns = (
            pd.Index(self.square.rows).get_indexer(senders),
            pd.Index(self.square.columns).get_indexer(receivers),
        )
        for at in np.flatnonzero(rows < 0)[:1]:
            raise InputError(
                f"'{senders[at]}' sends material, but has no row.", "Add one.", self.square.place()
            )
        self._note_blanks(self.square, rows.tolist(), columns.tolist())
        return self.square.values[np.ix_(rows, columns)]

    def _looked_up(self, frame: pd.DataFrame, senders: Sequence[str], receivers: Sequence[str]) -> Array:
        """Return the listed distances, and point out pairs whose absence may be a slip."""
        there, back = np.full((2, len(senders), len(receivers)), np.nan)
        for values, (start, end) in ((there, ("from", "to")), (back, ("to", "from"))):
            i, j = pd.Index(senders).get_indexer(frame[start]), pd.Index(receivers).get_indexer(frame[end])
            known = (i >= 0) & (j >= 0)
            values[i[known], j[known]] = frame["distance"][known]
        if pairs := [
            f"{senders[i]} to {receivers[j]}" for i, j in np.argwhere(np.isnan(there) & (back >= 0))
        ]:
            self.notes.append(
                f"A listed distance is one-way. These have only the way back, so no link: {some(pairs)}."
            )
        same = enumerate(pd.Index(senders).get_indexer(receivers))
        if own := [receivers[j] for j, i in same if i >= 0 and np.isnan(there[i, j])]:
            self.notes.append(
                f"A place needs a 0 to reach itself. These have none in 'distances': {some(own)}."
            )
        return there

    def _note_blanks(self, square: Square, rows: list[int], columns: list[int]) -> None:
        """Point out blanks that may not mean no link: on the diagonal, or in half the table."""
        if square.rows != square.columns:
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
