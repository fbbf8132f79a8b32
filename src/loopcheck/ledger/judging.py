"""The verdict of a claim that is stated as data, by the ledger's rules."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from loopcheck.errors import SolveError
from loopcheck.ledger.assuming import over_assumed
from loopcheck.ledger.checks.trials import Check, Trial
from loopcheck.ledger.solving.ranges import Space
from loopcheck.ledger.stating.building import state
from loopcheck.ledger.stating.paper import Paper, placed
from loopcheck.ledger.stating.schema import Entry
from loopcheck.ledger.verdicts import Finding, Verdict, repaired

_STRENGTH = ("sampled", "computed", "proved")


def _finding(trials: Sequence[Trial], turns: str | None) -> Finding:
    """Gather a claim's checks: it holds if all do, and one firm failure is enough to sink it."""
    import pandas as pd

    wrong = [trial for trial in trials if not trial.passes]
    firm, loose = [trial for trial in wrong if not trial.loose], [n for trial in trials for n in trial.loose]
    shown = (firm or wrong or trials)[0]
    printed, computed, detail = shown.printed, shown.computed, shown.detail
    if len(trials) > 1:
        printed += f" (one of {len(trials)} statements)"
        computed += f" ({len(trials) - len(wrong)} of {len(trials)} hold)"
        rows = [(trial.printed, trial.computed, trial.passes) for trial in trials]
        detail = pd.DataFrame(rows, columns=["printed", "computed", "holds"])
    if all(trial.formulas for trial in trials):
        pairs = [(*trial.formulas, trial.passes) for trial in trials]
        detail = pd.DataFrame(pairs, columns=["name", "printed", "derived", "equal"])
    if turns:
        verdict, computed = Verdict.NOT_CHECKABLE, f"it {turns}"
    elif firm:
        verdict = Verdict.INCONSISTENT if any(trial.internal for trial in firm) else Verdict.NOT_REPRODUCED
    elif loose:
        verdict = Verdict.NOT_CHECKABLE
        computed += f"; the model does not settle {', '.join(dict.fromkeys(loose))}"
    else:
        verdict = Verdict.REPRODUCED
    return Finding(
        printed,
        computed,
        verdict,
        detail,
        evidence="sampled" if turns else min((t.evidence for t in firm[:1] or trials), key=_STRENGTH.index),
        basis="assumed" if turns or any(trial.assumes for trial in trials) else "published",
        counterexample=shown.counterexample,
        notes=tuple(dict.fromkeys(note for trial in wrong or trials for note in trial.notes)),
        hints=()
        if turns
        else tuple(
            dict.fromkeys(
                f"{trial.printed}: {hint}" if len(trials) > 1 else hint
                for trial in firm
                for hint in trial.hints
            )
        ),
        curves=tuple(trial.curve for trial in trials if trial.curve is not None),
    )


@dataclass(frozen=True)
class Claim:
    """One entry of a paper that has a check."""

    paper: Paper
    entry: Entry

    @cached_property
    def _stated(self) -> list[tuple[list[Check], list[Path]]]:
        """The checks and files as printed and, if there is a repair, after it."""
        return [
            state(self.paper, self.entry, repaired=way)
            for way in (False, True)[: 1 + bool(self.entry.repair)]
        ]

    @property
    def files(self) -> list[Path]:
        """The files that it rests on. Asking finds every mistake that needs no solving."""
        return list(dict.fromkeys(file for _, files in self._stated for file in files))

    def _assumed(self, checks: Sequence[Check]) -> Space:
        ranges = (
            space
            for name, space in self.paper.assumed.items()
            if any(check.scope.leaves(name) and check.open_to(name) for check in checks)
        )
        return math.prod(ranges, start=Space())

    def verify(self) -> None:
        """Find a misspelt outcome, which takes one solution of each model."""
        for checks, _ in self._stated:
            for check in checks:
                with suppress(SolveError), placed(check.scope.place):
                    check.verify(self._assumed([check]).centre)

    def _run(self, checks: Sequence[Check]) -> Finding:
        with placed(checks[0].scope.place):
            if (assumed := self._assumed(checks)).names:
                return _finding(*over_assumed(checks, assumed))
            return _finding([check.run({}) for check in checks], None)

    def finding(self) -> Finding:
        """Run it as printed and, if that fails, with its repair."""
        (printed, _), (changed, _) = self._stated[0], self._stated[-1]
        if repair := self.entry.repair:
            return repaired(lambda: self._run(printed), repair.change, lambda: self._run(changed))
        return self._run(printed)
