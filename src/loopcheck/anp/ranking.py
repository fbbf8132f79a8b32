"""What `ahp` and `anp` answer: who comes first, and what speaks against trusting that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from loopcheck.anp.display import identifiers, readable, verdict
from loopcheck.anp.solving.effects import without_effect
from loopcheck.anp.solving.priorities import Priorities
from loopcheck.anp.solving.sensitivity import sensitivity
from loopcheck.anp.solving.weights import Weights, consistency_rows, ranks
from loopcheck.anp.stating.comparisons import listing


def _matrices(part: Weights | Priorities) -> list[Weights]:
    return [part] if isinstance(part, Weights) else list(part.local.values())


def _first(shares: Mapping[str, float]) -> str:
    return ", ".join(
        name for name, rank in zip(shares, ranks(list(shares.values())), strict=True) if rank == 1
    )


def _named(prefix: str, shares: Mapping[str, float]) -> dict[str, float]:
    return dict(zip(identifiers(f"{prefix}_{name}" for name in shares), shares.values(), strict=True))


@dataclass(frozen=True, eq=False)
class Ranking:
    """The result of a model of judgments.

    Attributes
    ----------
    parts : mapping
        The `Weights` of each table by its title, or a network's `Priorities`. A sole part's title is "".
    among, top, asked
        The cluster that matters, whether only first place does, and whether `moves` were asked for.
    unread : tuple of str
        The readers' notes.
    """

    parts: Mapping[str, Weights | Priorities]
    among: str | None = None
    top: bool = False
    asked: bool = False
    unread: tuple[str, ...] = ()
    failure = None

    @property
    def status(self) -> str:
        """Whether every matrix that was weighed has a CR under 0.1; "solved" for a finished supermatrix."""
        met = [one.consistent for part in self.parts.values() for one in _matrices(part)]
        return "solved" if not met else "consistent" if all(met) else "inconsistent"

    @property
    def part(self) -> Any:
        """The first of `parts`, which is usually the only one."""
        return next(iter(self.parts.values()))

    @property
    def priorities(self) -> dict[str, float]:
        """Each item's weight or limit priority, in the first part."""
        return self.part.weights if isinstance(self.part, Weights) else self.part.priorities

    def consistency(self) -> pd.DataFrame:
        """Return the CR of every matrix and respondent."""
        return self.stacked(lambda part: part.consistency())

    def _shares(self, part: Weights | Priorities) -> dict[str, float]:
        if isinstance(part, Weights):
            return part.weights
        return part.by_cluster[self.among] if self.among else part.priorities

    @property
    def outcomes(self) -> dict[str, float | str]:
        """First place, the largest CR, and each weight, or each priority and share of its cluster."""
        found: dict[str, Any] = {}
        for suffix, part in zip(identifiers(self.parts), self.parts.values(), strict=True):
            shares = self._shares(part)
            own: dict[str, Any] = {"first": _first(shares) if any(shares.values()) else ""}
            own |= {"cr": max(one.cr for one in _matrices(part))} if _matrices(part) else {}
            if isinstance(part, Weights):
                own |= {"lambda_max": part.lambda_max} | _named("weight", part.weights)
            else:
                within = {node: share for each in part.by_cluster.values() for node, share in each.items()}
                own |= _named("priority", part.priorities) | _named("share", within)
            found |= {f"{name}_for_{suffix}" if suffix else name: value for name, value in own.items()}
        return found

    def _answer(self, title: str, part: Weights | Priorities) -> str:
        shares, among = self._shares(part), f" among {self.among}" if self.among else ""
        if not any(shares.values()):
            return f"There is no first place{among}: the limit gives that cluster nothing."
        about = f" for {title}" * bool(title)
        measure = "weight" if isinstance(part, Weights) else "share" if among else "priority"
        winner = f"place{among}{about}: {_first(shares)}, with a {measure} of {max(shares.values()):.3f}."
        if all(one.consistent for one in _matrices(part)):
            return f"First {winner}"
        return f"No winner can be relied on{about}. {verdict(_matrices(part))} As judged, first {winner}"

    @cached_property
    def _idle(self) -> list[str]:
        return [] if isinstance(self.part, Weights) else without_effect(self.part)

    def headline(self) -> str:
        """Name first place, after any CR that undoes it, and the judgments that had no say in it."""
        answers = [self._answer(title, part) for title, part in self.parts.items()]
        return " ".join([*answers, *self._idle])

    @property
    def notes(self) -> list[str]:
        """How consistent the judgments are, which limit was taken, and what was assumed or left out."""
        notes = [
            f"{title}: " * bool(title) + note for title, part in self.parts.items() for note in _notes(part)
        ]
        if self.asked and self.moves.empty:
            notes.append("No single judgment changes the ranking anywhere on its scale.")
        return [*self._idle, *notes, *self.unread]

    def stacked(self, table_of: Callable[[Any], pd.DataFrame]) -> pd.DataFrame:
        """Return one table for all the parts. If there are several, its first column is their title."""
        frames = {title: table_of(part) for title, part in self.parts.items()}
        if "" in frames:
            return frames[""]
        filled = {title: frame for title, frame in frames.items() if len(frame)}
        return pd.concat(filled or frames, names=["table"]).reset_index(0).reset_index(drop=True)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """The judgments that change the ranking soonest, as `sensitivity` lists them."""
        return self.stacked(lambda part: sensitivity(part, among=self.among, top=self.top))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the weights or priorities, consistency, advice and, if asked for, sensitivity."""
        single = isinstance(self.part, Weights)
        name, title = ("weights", "Weights") if single else ("priorities", "Limit priorities")
        tables = {name: self.stacked(lambda part: part.to_frame())}
        checked = readable(self.consistency())
        tables["consistency"] = checked = checked if single else checked[checked["items"] != 2]
        tables["advice"] = readable(self.stacked(lambda part: part.advice()))
        tables[name].attrs["title"] = title
        tables["advice"].attrs["title"] = (
            "CR is 0.1 or more. Reconsider one judgment alone, or take the steps in turn"
        )
        if not single:
            checked.attrs["title"] = (
                f"Consistency of matrices with three or more items ({self.part.random_index})"
            )
        elif "respondent" not in checked:  # the notes say it all
            checked.attrs["rows"] = 0
        if self.asked:
            tables["sensitivity"] = readable(self.moves)
            tables["sensitivity"].attrs["title"] = "The smallest moves that change the ranking"
        return tables

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--json`` prints: the first part's keys and, if there are several, `tables`."""
        each = {title: part.to_dict() for title, part in self.parts.items()}
        found = next(iter(each.values())) | ({} if "" in each else {"tables": each})
        found |= {"sensitivity": self.moves.to_dict("records")} if self.asked else {}
        return found | {"status": self.status, "notes": self.notes}

    def __repr__(self) -> str:
        return self.headline()


def _notes(part: Weights | Priorities) -> Iterable[str]:
    if isinstance(part, Weights):
        word = "consistent" if part.consistent else "inconsistent"
        yield f"lambda_max {part.lambda_max:.4f}, CR {part.cr:.4f} ({part.random_index}): {word}."
    else:
        yield f"Convention: {part.convention}. {part.explanation}"
        if unweighed := part.equally_weighted:
            yield f"No rows weigh the clusters for {', '.join(unweighed)}, so they count equally."
    if missing := sum(one.comparisons.missing for one in _matrices(part)):
        yield f"Pairs not judged: {missing}. CR covers only those that were."
    rows = (row for one in _matrices(part) for row in consistency_rows(one)[1:])
    if doubtful := list(dict.fromkeys(row["respondent"] for row in rows if row["consistent"] is False)):
        yield f"Respondents whose own CR is 0.1 or more: {listing(doubtful)}."
