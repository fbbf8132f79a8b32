"""The registry of the kinds of model, and the one door that opens any of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.interface import Model

_YAML = (".yml", ".yaml")


@dataclass(frozen=True)
class Kind:
    """A kind of model. `opener` names its function of a path and an encoding, imported only when needed."""

    opener: str
    owns: Callable[[Path, str], bool]


def _find(name: str) -> Any:
    module, function = name.split(":")
    return getattr(import_module(f"loopcheck.{module}"), function)


def _document(test: Callable[[dict[str, Any]], bool]) -> Callable[[Path, str], bool]:
    return lambda path, encoding: (
        path.suffix.lower() in _YAML and test(_find("inputs.documents:peek")(path, encoding))
    )


def _tables(*names: str) -> Callable[[Path, str], bool]:
    def owns(path: Path, encoding: str) -> bool:
        if not path.is_dir() and path.suffix.lower() not in (".xlsx", ".xlsm"):
            return False
        tables = _find("inputs.tabular.tables:open_tables")(path, encoding)
        return any(name in tables for name in names)

    return owns


def _asks(name: str) -> Callable[[Path, str], bool]:
    return lambda path, encoding: _find(name)(path, encoding)


# The first kind that owns a path opens it. Each is named as its example and its report.
KINDS = {
    "agents": Kind("agents.kind:open_agents", _document(lambda top: top.get("model") == "agents")),
    "equilibrium": Kind("network.kind:open_equilibrium", _document(lambda top: "model" in top)),
    "game": Kind("games.kind:open_game", lambda path, _: path.suffix.lower() in _YAML),
    "locate": Kind(
        "location.kind:open_siting",
        lambda path, encoding: (
            _tables("sites", "routes")(path, encoding) or _asks("location.kind:owns")(path, encoding)
        ),
    ),
    "recovery": Kind("recovery.kind:open_register", _tables("purchases", "returns")),
    "anp": Kind("anp.kind:open_network", _asks("anp.kind:owns_network")),
    "ahp": Kind("anp.kind:open_comparisons", lambda path, _: path.is_file()),
}


def kind_of(path: Path, encoding: str = "utf-8") -> str:
    """Name the kind of the model at `path`."""
    if not path.exists():
        raise InputError("there is no such file or folder", "Check the path", Place(path))
    for name, kind in KINDS.items():
        if kind.owns(path, encoding):
            return name
    remedy = "It needs the tables sites and routes, purchases and returns, or nodes and judgments"
    raise InputError("this folder holds no model", remedy, Place(path))


def load(
    path: str | PathLike[str], kind: str | None = None, *, encoding: str = "utf-8", **reading: Any
) -> Model:
    """Open any model file or set of tables.

    Parameters
    ----------
    path
        A file, a workbook or a folder.
    kind
        ``"agents"``, or the command that solves it, such as ``"anp"``. By default its contents tell.
    encoding
        The encoding of text files.
    **reading
        Options of that command that say how to read the files, such as ``dates="day-first"``.
    """
    kind = kind or kind_of(Path(path), encoding)
    if kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    return _find(KINDS[kind].opener)(Path(path), encoding, **reading)
