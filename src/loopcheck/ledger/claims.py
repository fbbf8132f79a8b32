"""A paper's claims, stated as data or as functions: the verdict of each, against that in `claims.yml`."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.home import content_hash
from loopcheck.ledger.assuming import over_assumed
from loopcheck.ledger.paper import Paper, placed
from loopcheck.ledger.propositions import Proposition
from loopcheck.ledger.ranges import Space
from loopcheck.ledger.reading import state
from loopcheck.ledger.schema import RECORDED, Cause, Entry, read_claims
from loopcheck.ledger.scope import CHECKED
from loopcheck.ledger.verdicts import ADVERSE, Check, Finding, Trial, Verdict, repaired
from loopcheck.symbolic.conditions import every
from loopcheck.symbolic.decisions import Decider

_STRENGTH = ("sampled", "computed", "proved")


def _all_conditions(wrong: Sequence[Trial]) -> tuple[str, ...]:
    """Return the conditions under which each of these holds, less any weak one whose strict form is there."""
    mended = [trial.holds_if for trial in wrong if trial.holds_if]
    together = every(each.condition for each in mended)
    if len(mended) < len(wrong) or not all(Decider().possible(each.given & together) for each in mended):
        return ()
    found = dict.fromkeys(text for each in mended for text in each.texts)
    strict = {each: each.replace(">=", ">").replace("<=", "<") for each in found}
    return tuple(each for each in found if strict[each] == each or strict[each] not in found)


def _notes(trials: Sequence[Trial]) -> tuple[str, ...]:
    """Return each note once, and one sentence for all that say where a statement was checked."""
    notes = list(dict.fromkeys(note for trial in trials for note in trial.notes))
    checked = [note for note in notes if note.startswith(CHECKED)]
    if len(checked) < 2:
        return tuple(notes)
    sets = [note.removeprefix(CHECKED).removesuffix(".").split("; ") for note in checked]
    shared = [part for part in sets[0] if all(part in each for each in sets)]
    own = [" and ".join(part for part in each if part not in shared) for each in sets]
    said = "; and for ".join(filter(None, own))
    if shared and said:
        said = f"{'; '.join(shared)}; in some statements with {'; in others with '.join(filter(None, own))}"
    notes[notes.index(checked[0])] = f"{CHECKED}{said or '; '.join(shared)}."
    return tuple(note for note in notes if note not in checked[1:])


def _held(trials: Sequence[Trial]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Return what every statement holds at the same value, and a note on what only some do."""
    fixed = {
        name: value
        for name, value in trials[0].fixed.items()
        if all(trial.fixed.get(name) == value for trial in trials)
    }
    others = dict.fromkeys(name for trial in trials for name in trial.fixed if name not in fixed)
    names = ", ".join(dict.fromkeys(name.rpartition(".")[2] for name in others))
    note = f"Held fixed in only some statements, or at different values: {names}."
    return fixed, (note,) if names else ()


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
    hints = (
        f"{trial.printed}: {hint}" if len(trials) > 1 else hint for trial in firm for hint in trial.hints
    )
    fixed, partly_fixed = _held(trials)
    return Finding(
        printed,
        computed,
        verdict,
        detail,
        evidence="sampled" if turns else min((t.evidence for t in firm[:1] or trials), key=_STRENGTH.index),
        basis="assumed" if turns or any(trial.assumes for trial in trials) else "published",
        counterexample=shown.counterexample,
        fixed=fixed,
        rerun=shown.rerun,
        holds_if=_all_conditions(wrong),
        miss="last-digit" if wrong and not turns and all(trial.last_digit for trial in wrong) else None,
        notes=(*_notes(wrong or trials), *partly_fixed),
        hints=() if turns else tuple(dict.fromkeys(hints)),
        curves=tuple(trial.curve for trial in trials if trial.curve is not None),
    )


def _jointly(checks: Sequence[Check], trials: Sequence[Trial]) -> list[Trial]:
    """Return a firm failure of several comparisons, each of which some equilibrium keeps, but none all."""
    wrong = [each for each in trials if not each.passes]
    stated = [each for each in checks if isinstance(each, Proposition)]
    if len(stated) < max(len(checks), 2) or not wrong or not all(each.loose for each in wrong):
        return []
    joint = stated[0].together(stated[1:])
    return [trial] if joint and not (trial := joint.run({})).passes and not trial.loose else []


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
            trials = [check.run({}) for check in checks]
            return _finding(_jointly(checks, trials) or trials, None)

    def finding(self) -> Finding:
        """Run it as printed and, if that fails, with its repair. The last run's models may add warnings."""
        last: list[Check] = []

        def run(way: int) -> Finding:
            last[:] = self._stated[way][0]
            return self._run(last)

        repair = self.entry.repair
        found = repaired(lambda: run(0), repair.change, lambda: run(1)) if repair else run(0)
        warnings = dict.fromkeys(each for check in last for each in check.scope.warnings())
        return replace(found, notes=(*found.notes, *warnings))


F = TypeVar("F", bound=Callable[[Any], Finding])
_FAILURES = (LoopcheckError, ArithmeticError, LookupError, ValueError)  # edited data can cause any
_PUBLISHED = "published/"  # `rests_on` leaves this out of a file's name


@dataclass(frozen=True)
class ClaimSet:
    """The functions that compute, from a paper's study, the claims that its `claims.yml` cannot state."""

    functions: dict[str, Callable[[Any], Finding]] = field(default_factory=dict)
    files: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def claim(self, name: str, rests_on: Iterable[str]) -> Callable[[F], F]:
        """Register a function as the claim `name`, which rests on these files in `published/`."""

        def register(function: F) -> F:
            if name in self.functions:
                raise ValueError(f"the claim {name} is registered twice")
            self.functions[name], self.files[name] = function, tuple(rests_on)
            return function

        return register


@dataclass(frozen=True)
class Outcome:
    """A claim recomputed. `problems` is empty when nothing moved; `finding` is None after an error."""

    id: str
    paper: str
    where: str
    finding: Finding | None
    digests: dict[str, str]
    problems: tuple[str, ...]
    cause: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the claim as `loopcheck check --json` lists it."""
        found = {
            name: getattr(self.finding, name, None) for name in (*RECORDED, "counterexample", "fixed", "miss")
        }
        said = {name: getattr(self.finding, name, ()) for name in ("rerun", "holds_if", "notes", "hints")}
        head = {"id": self.id, "paper": self.paper, "where": self.where}
        return {**head, **found, "cause": self.cause, **said, "problems": self.problems}


def read_ledger(folder: Path) -> dict[str, Entry]:
    """Read the claims in a paper's folder."""
    return {entry.id: entry for entry in read_claims(folder).data.claims}


def read_causes(folder: Path) -> dict[str, Cause]:
    """Read the causes that a paper's claims name."""
    return {cause.id: cause for cause in read_claims(folder).data.causes}


def _digest(path: Path) -> str:
    files = sorted(path.glob("*.*")) if path.is_dir() else [path]
    return "sha256:" + content_hash(b"".join(file.read_bytes() for file in files if file.is_file()))[:12]


@dataclass(frozen=True)
class Ledger:
    """A paper's claims. One with no check is computed from the `study` by its function in `code`."""

    paper: Paper
    code: ClaimSet = field(default_factory=ClaimSet)
    study: Any = None
    _found: dict[str, Finding] = field(default_factory=dict)

    @cached_property
    def _claims(self) -> dict[str, Claim]:
        return {name: Claim(self.paper, entry) for name, entry in self.paper.entries.items()}

    def files(self, name: str) -> list[Path]:
        """List the files that a claim rests on."""
        if name in self.code.functions:
            return [self.paper.folder / _PUBLISHED / each for each in self.code.files[name]]
        return self._claims[name].files

    def verify(self, name: str) -> list[Path]:
        """Raise for any mistake in a claim, before it is judged. Return the files that it reads."""
        files = self.files(name)
        self._claims[name].verify()
        return files

    def _own_finding(self, name: str) -> Finding:
        if name not in self._found:
            function, entry = self.code.functions.get(name), self.paper.entries[name]
            if function and entry.kinds:
                raise InputError("it has both a check and a function", "Keep one")
            found = function(self.study) if function else self._claims[name].finding()
            declared = entry.basis == "illustration" or (entry.basis and found.basis == "published")
            self._found[name] = replace(found, basis=str(entry.basis)) if declared else found
        return self._found[name]

    def finding(self, name: str) -> Finding:
        """Compute a claim. If it fails where the claim that it `contradicts` holds, it is inconsistent."""
        found, rival = self._own_finding(name), self.paper.entries[name].contradicts
        if (
            rival
            and found.verdict == Verdict.NOT_REPRODUCED
            and self._own_finding(rival).verdict == Verdict.REPRODUCED
        ):
            note = f"The paper also says the opposite, in {rival}, and that holds."
            return replace(found, verdict=Verdict.INCONSISTENT, notes=(note, *found.notes))
        return found

    @property
    def names(self) -> list[str]:
        """Every claim, whether `claims.yml` or the code has it."""
        return list(dict.fromkeys([*self.paper.entries, *self.code.functions]))

    def lost(self, name: str, reason: str) -> Outcome:
        """Return the outcome of a claim that could not be judged at all."""
        entry = self.paper.entries.get(name)
        return Outcome(
            name, self.paper.folder.resolve().name, entry.where if entry else "", None, {}, (reason,)
        )

    def outcome(self, name: str) -> Outcome:
        """Recompute one claim, and compare it with what is recorded."""
        if (entry := self.paper.entries.get(name)) is None:
            return self.lost(name, "it is not in claims.yml")
        folder, finding, digests, problems = self.paper.folder, None, {}, []
        try:
            if not entry.kinds and entry.id not in self.code.functions:
                raise LookupError("it has no check, and no function computes it")
            paths = [Path(os.path.relpath(file, folder)).as_posix() for file in self.files(entry.id)]
            names = {path.removeprefix(_PUBLISHED): path for path in paths}
            digests = {name: _digest(folder / path) for name, path in names.items()}
            recorded = digests if entry.rests_on is None else entry.rests_on
            for name in sorted({name for name, _ in digests.items() ^ recorded.items()}):
                problems.append(f"{names.get(name, name)} is not the file that the ledger rests on")
            finding = self.finding(entry.id)
            problems += entry.differences(vars(finding))
        except _FAILURES as error:
            problems.append(f"it could not be computed: {error}")
        causes = dict.fromkeys(ADVERSE, entry.cause or entry.id) | {Verdict.WITH_CHANGES: entry.cause}
        cause = causes.get(finding.verdict) if finding else None
        return Outcome(entry.id, folder.resolve().name, entry.where, finding, digests, tuple(problems), cause)

    def check(self) -> list[Outcome]:
        """Recompute every claim, one after another."""
        return [self.outcome(name) for name in self.names]
