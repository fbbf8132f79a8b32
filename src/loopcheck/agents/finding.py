"""What exact algebra and the search of stages both hand over, and the words that they share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    """What exact algebra, or the search of stages, makes of a model that is written out member by member.

    Attributes
    ----------
    numbers, errors
        Each outcome, and how far it may be off. An error that is left out is only that of rounding.
    verdicts
        For each agent, ``concave`` or ``proved`` if it has no better move, and else ``searched``.
    point
        The parameters and the unknowns, as a guide to the closed forms: each a decimal and its error.
    """

    status: str = "converged"
    failure: str = ""
    method: str = "numerical"
    residual: float = 0.0
    iterations: int = 0
    numbers: Mapping[str, float] = field(default_factory=dict)
    errors: Mapping[str, float] = field(default_factory=dict)
    verdicts: Mapping[str, str] = field(default_factory=dict)
    not_unique: frozenset[str] = frozenset()
    notes: Sequence[str] = ()
    point: Mapping[str, tuple[str, float]] = field(default_factory=dict)


def listed(words: Iterable[str], most: int = 6) -> str:
    """Join names with commas and "and", and count those beyond the first few."""
    shown = list(dict.fromkeys(words))
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def several_answers(stages: Sequence[float], varying: Mapping[int, Sequence[str]]) -> Iterator[str]:
    """Say which names differ between the answers of each stage, by its position."""
    for at, names in varying.items():
        taken = " The one that the stage before prefers is given." if at else ""
        yield f"Stage {stages[at]:g} has several answers, which differ in {listed(names)}.{taken}"
