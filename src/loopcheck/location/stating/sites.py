"""The tables ``sites`` and ``tiers``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from loopcheck.errors import InputError
from loopcheck.inputs.tabular.tables import Table
from loopcheck.location.stating.checks import check_numbers, check_unique, folded, tier_named, words
from loopcheck.location.stating.parts import SOURCE, Tier

FORCES = {"": "", "free": "", "open": "open", "shut": "shut", "closed": "shut"}
ARRAYS = ("fixed_cost", "unit_cost", "capacity", "nuisance", "min_throughput")


def read_tiers(sites: Table, products: Sequence[str]) -> dict[str, Tier]:
    """Return the tiers. Without `products`, every site takes the one material."""
    spelling: dict[str, str] = {}
    for index, name in enumerate(sites.frame["tier"]):
        if name.casefold() == SOURCE:
            remedy = "That word means the sources. Give the tier another name."
            raise InputError(f"A tier cannot be called '{name}'.", remedy, sites.place(index, "tier"))
        spelling.setdefault(name.casefold(), name)
    frame = sites.frame.assign(
        tier=[spelling[name.casefold()] for name in sites.frame["tier"]],
        force=words(sites, "force", FORCES),
        accepts=[_accepted(text, products) if products else () for text in sites.frame["accepts"]],
    )
    check_unique(
        replace(sites, frame=frame), ["tier", "name", *["option"] * ("option" in sites.headers)], "site"
    )
    forced = frame[frame["force"] == "open"]
    for index in forced.index[forced.duplicated(["tier", "name"])][:1]:
        cause = f"Two options of '{frame['name'][index]}' are forced open, but at most one can open."
        raise InputError(cause, "Keep one.", sites.place(index, "force"))
    for column in ARRAYS:
        check_numbers(sites, column, signed=column == "unit_cost")
    frame = frame.fillna({"capacity": float("inf"), "nuisance": 0.0, "min_throughput": 0.0}).assign(
        weight=1.0
    )
    tiers = {}
    for name, rows in frame.groupby("tier", sort=False):
        fields: dict[str, Any] = {
            c: tuple(rows[c]) for c in (*ARRAYS, "weight", "force", "option", "accepts")
        }
        tiers[name] = Tier(name, tuple(rows["name"]), **fields)
    return tiers


def _accepted(text: str, products: Sequence[str]) -> tuple[str, ...]:
    """Split a list of products. A known name may itself hold a separator, as ``garden waste`` does."""
    spelling, gap = {folded(name): name for name in products if name}, r"\s/,;、"
    known = "".join(rf"{re.escape(name)}(?![^{gap}])|" for name in sorted(spelling, key=len, reverse=True))
    return tuple(spelling.get(word, word) for word in re.findall(rf"{known}[^{gap}]+", folded(text)))


def with_counts(tiers: dict[str, Tier], counts: Table) -> dict[str, Tier]:
    """Return the tiers with their least and greatest counts."""
    if counts.frame[["least", "most"]].isna().all(axis=None) and counts.headers.keys() == {"name"}:
        raise InputError(
            "There is no column 'least' or 'most'.", "Add one, or remove the table.", counts.place()
        )
    names = [tier_named(counts, index, "name", list(tiers)) for index in counts.frame.index]
    check_unique(replace(counts, frame=counts.frame.assign(name=names)), ["name"], "tier")
    changed = dict(tiers)
    for index, (name, least, most) in enumerate(
        zip(names, counts.frame["least"], counts.frame["most"], strict=True)
    ):
        try:
            changed[name] = replace(
                tiers[name], least=0 if pd.isna(least) else least, most=None if pd.isna(most) else most
            )
        except InputError as error:
            raise InputError(error.cause, error.remedy, counts.place(index)) from None
    return changed
