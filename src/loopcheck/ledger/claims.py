"""Compute a paper's claims and compare them with its `claims.yml`, in both directions."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import YAML

from loopcheck.errors import InputError, LoopcheckError
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.ledger.verdicts import Finding, Verdict

F = TypeVar("F", bound=Callable[[Any], Finding])
FIELDS = ("printed", "computed", "verdict")


class Entry(Schema):
    """One claim as the ledger expects it. `rests_on` maps files in `published/` to their digests."""

    id: str
    where: str
    says: str
    why: str
    printed: str = ""
    computed: str = ""
    verdict: Verdict | None = None
    rests_on: Mapping[str, str] = {}

    def differences(self, found: Mapping[str, Any]) -> list[str]:
        """List how the printed value, computed value and verdict in `found` differ from this entry."""
        return [
            f"{name} is '{found[name]}' but the ledger has '{getattr(self, name)}'"
            for name in FIELDS
            if found[name] != getattr(self, name)
        ]


class _Ledger(Schema):
    claims: list[Entry]


@dataclass(frozen=True)
class ClaimSet:
    """The functions that compute one paper's claims from its study."""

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

    def to_dict(self) -> dict[str, Any]:
        """Return the claim as `loopcheck check --json` lists it."""
        found = {name: getattr(self.finding, name, None) for name in FIELDS}
        return {"id": self.id, "paper": self.paper, "where": self.where, **found, "problems": self.problems}


def read_ledger(folder: Path) -> dict[str, Entry]:
    """Read the `claims.yml` in a paper's data folder."""
    document = read_document(folder / "claims.yml", _Ledger)
    entries: dict[str, Entry] = {}
    for position, entry in enumerate(document.data.claims):
        if entries.setdefault(entry.id, entry) is not entry:
            raise InputError(
                f"the claim {entry.id} is repeated", "Keep one", document.place("claims", position)
            )
    return entries


def _digest(file: Path) -> str:
    content = file.read_bytes().replace(b"\r\n", b"\n") if file.exists() else b""
    return f"sha256:{hashlib.sha256(content).hexdigest()[:12]}"


def _recompute(entry: Entry, claims: ClaimSet, study: Any, folder: Path) -> Outcome:
    digests = {name: _digest(folder / "published" / name) for name in claims.files.get(entry.id, ())}
    moved = sorted({name for name, _ in digests.items() ^ entry.rests_on.items()})
    problems = [f"published/{name} is not the file that the ledger rests on" for name in moved]
    finding = None
    if entry.id not in claims.functions:
        problems.append("no function computes it")
    else:
        try:
            finding = claims.functions[entry.id](study)
            problems += entry.differences(vars(finding))
        except (
            LoopcheckError,
            ArithmeticError,
            LookupError,
            ValueError,
        ) as error:  # edited data can cause any
            problems.append(f"it could not be computed: {error}")
    return Outcome(entry.id, folder.name, entry.where, finding, digests, tuple(problems))


def check(claims: ClaimSet, study: Any, folder: Path) -> list[Outcome]:
    """Recompute every claim of the paper whose data are in `folder`."""
    entries = read_ledger(folder)
    unlisted = [name for name in claims.functions if name not in entries]
    return [
        *(_recompute(entry, claims, study, folder) for entry in entries.values()),
        *(Outcome(name, folder.name, "", None, {}, ("it is not in claims.yml",)) for name in unlisted),
    ]


def accept(outcomes: Iterable[Outcome], folder: Path) -> None:
    """Write what was computed into `claims.yml`, keeping its prose and comments."""
    yaml = YAML()
    yaml.width = 110
    yaml.indent(sequence=4, offset=2)
    content = yaml.load(folder / "claims.yml")
    listed = {entry["id"]: entry for entry in content["claims"]}
    for outcome in outcomes:
        if outcome.finding and outcome.problems:
            values = {name: str(getattr(outcome.finding, name)) for name in FIELDS}
            for name, value in (values | {"rests_on": outcome.digests}).items():
                entry = listed[outcome.id]
                if name in entry:
                    entry[name] = value
                else:
                    entry.insert(list(entry).index("why"), name, value)
    yaml.dump(content, folder / "claims.yml")
