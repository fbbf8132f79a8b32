"""A claim over the ranges of the inputs that its paper leaves out."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from loopcheck.ledger.ranges import Point, Space, point_text
from loopcheck.ledger.verdicts import Check, Trial, apart, trials_at

SCAN, TRIES, HALVINGS = 16, 40, 16


def _pass(trials: Sequence[Trial]) -> bool:
    return bool(trials) and all(trial.passes for trial in trials)


@dataclass(frozen=True)
class _Scan:
    checks: Sequence[Check]
    space: Space
    seen: dict[str, tuple[Point, list[Trial]]] = field(default_factory=dict)

    def trials(self, point: Point) -> list[Trial]:
        if (key := repr(point)) not in self.seen:
            self.seen[key] = point, trials_at(self.checks, point, quick=True)
        return self.seen[key][1]

    def passes(self, point: Point) -> bool:
        return _pass(self.trials(point))

    def fails(self, point: Point) -> bool:
        return not all(trial.passes for trial in self.trials(point))

    def margin(self, point: Point) -> float:
        return min((trial.margin for trial in self.trials(point)), default=-1)

    def where(self, passing: bool) -> list[Point]:
        return [point for point, trials in self.seen.values() if trials and _pass(trials) == passing]

    def solve_for(self, start: Point) -> Point:
        """Find the inputs that bring the printed numbers closest, which samples alone would miss."""
        from scipy.optimize import least_squares

        def residuals(shares: np.ndarray) -> list[float]:
            return [
                each
                for trial in self.trials({**start, **self.space.at(shares, 13)})
                for each in trial.residuals
            ]

        if not residuals(first := np.clip(self.space.shares(start), 0.01, 0.99)):
            return start
        found = least_squares(residuals, first, bounds=(0, 1), diff_step=1e-5, max_nfev=TRIES)
        return {**start, **self.space.at(found.x, 13)}

    def look_for(self, passing: bool) -> None:
        """Search for a point at which the claim passes, or fails, from the samples that came closest."""
        sign = -1 if passing else 1
        for start in sorted(self.where(not passing), key=lambda each: sign * self.margin(each))[
            : 3 if passing else 1
        ]:
            if self.space.spans and not self.where(passing):
                near = self.solve_for(start) if passing else start
                if not self.where(passing):
                    self.space.lowest(lambda each: sign * self.margin(each), near, TRIES)

    def stretches(self) -> str:
        """Say where it holds: for one input, with the ends of each stretch found by halving."""
        if len(self.space.spans) != 1 or len(self.space.cases) > 1:
            good = self.space.shortest(self.where(True)[0], self.passes)
            bad = self.space.shortest(self.where(False)[0], self.fails)
            return f"holds at {point_text(good)} and fails at {point_text(bad)}"
        (name,) = self.space.spans
        points = sorted((point for point, _ in self.seen.values()), key=lambda point: point[name])

        def edge(inside: Point, outside: Point) -> float:
            for _ in range(HALVINGS):
                middle = {**inside, name: (inside[name] + outside[name]) / 2}
                inside, outside = (middle, outside) if self.passes(middle) else (inside, middle)
            return float(inside[name])

        found = []
        for passing, group in itertools.groupby(range(len(points)), lambda at: self.passes(points[at])):
            first, *rest = group
            last = rest[-1] if rest else first
            if passing:
                low = edge(points[first], points[first - 1]) if first else points[0][name]
                high = edge(points[last], points[last + 1]) if last + 1 < len(points) else points[-1][name]
                found.append(
                    " to ".join(dict.fromkeys(apart(low, high, 1e-6 * (points[-1][name] - points[0][name]))))
                )
        return f"holds only for {name} of about {', or '.join(found)}"


def over_assumed(checks: Sequence[Check], assumed: Space) -> tuple[list[Trial], str | None]:
    """Run the checks over the assumed ranges. If they pass only in a part, say where."""
    whole = [
        check.throughout(assumed) if any(map(check.open_to, assumed.names)) else check.run({})
        for check in checks
    ]
    settled = [trial for trial in whole if trial]
    if len(settled) == len(checks) and all(trial.passes for trial in settled):
        return settled, None
    if any(not trial.passes and not trial.assumes for trial in settled):
        return [trial or check.run(assumed.centre) for trial, check in zip(whole, checks, strict=True)], None
    open_ = [check for check, trial in zip(checks, whole, strict=True) if not (trial and trial.passes)]
    scan, points = _Scan(open_, assumed), assumed.points(SCAN)
    rows = [[(trial.margin, *trial.residuals) for trial in scan.trials(point)] for point in points]
    moves = any(not trial.passes for trial in settled) or any(
        not np.allclose(a, b, rtol=1e-6, atol=1e-2) for row in rows for a, b in zip(row, rows[0], strict=True)
    )
    for passing in (True, False) if moves else ():
        scan.look_for(passing)
    good = next((each for each in scan.where(True) if _pass(trials_at(open_, each))), None)
    trials = [
        trial or replace(check.run(assumed.centre), assumes=moves)
        for trial, check in zip(whole, checks, strict=True)
    ]
    if good and scan.where(False):
        return trials, scan.stretches()
    if good and (bad := next((each.counterexample for each in trials if not each.passes), None)):
        bad = {name: bad[name] for name in assumed.names if name in bad}
        return trials, f"holds at {point_text(good)} and fails at {point_text(bad)}"
    rest = "it agrees at all" if good else "the claim fails at all"
    rest = f" at {point_text(assumed.centre)}, and {rest} {len(scan.seen)} sampled values"
    return [
        replace(trial, evidence="sampled", computed=trial.computed + rest) if moves and not done else trial
        for trial, done in zip(trials, whole, strict=True)
    ], None
