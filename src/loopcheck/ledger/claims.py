"""Compute a paper's claims, stated as data or as functions, and compare them with its `claims.yml`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from loopcheck.errors import InputError, LoopcheckError
from loopcheck.home import content_hash
from loopcheck.ledger.judging import Claim
from loopcheck.ledger.stating.paper import Paper
from loopcheck.ledger.stating.schema import FILE, RECORDED, Cause, Entry, read_claims
from loopcheck.ledger.verdicts import ADVERSE, Finding, Verdict
from loopcheck.progress import tell

__all__ = ["ClaimSet", "Entry", "Ledger", "Outcome", "read_causes", "read_ledger"]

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
        found = {name: getattr(self.finding, name, None) for name in (*RECORDED, "counterexample")}
        said = {name: getattr(self.finding, name, ()) for name in ("notes", "hints")}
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

    def verify(self) -> list[Path]:
        """Raise for any mistake in the folder, before any claim is judged. Return the files read."""
        files = [file for name in self._claims for file in self.files(name)]
        _ = self.paper.assumed, self.paper.notation
        for name, claim in self._claims.items():
            tell(f"Reading {name}", part=True)
            claim.verify()
        return [self.paper.folder / FILE, *files]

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

    def _outcome(self, entry: Entry) -> Outcome:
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
        """Recompute every claim."""
        entries, outcomes = self.paper.entries, []
        for count, entry in enumerate(entries.values(), 1):
            tell(f"Claim {count} of {len(entries)}: {entry.id}", part=True)
            outcomes.append(self._outcome(entry))
        unlisted = [name for name in self.code.functions if name not in entries]
        return outcomes + [
            Outcome(name, self.paper.folder.name, "", None, {}, ("it is not in claims.yml",))
            for name in unlisted
        ]
