"""What either solver hands to a result: that of agents who move at once, and that of stages."""

from collections.abc import Sequence
from typing import Any, Protocol


class Finding(Protocol):
    """What a solver hands over. Each mapping has an array for each family."""

    @property
    def trouble(self) -> tuple[str, str] | None:
        """The status and the reason, if this is no equilibrium."""

    @property
    def steps(self) -> dict[str, Any]:
        """The residual, the iterations and the method."""

    @property
    def arrays(self) -> dict[str, Any]:
        """Every reported value and objective; NaN for an absent member."""

    @property
    def marks(self) -> dict[str, Any]:
        """The members that are not unique."""

    @property
    def verdicts(self) -> dict[str, Any]:
        """What is known of each agent's problem."""

    @property
    def gains(self) -> dict[str, Any]:
        """What each agent was found to gain by moving alone."""

    @property
    def monotone(self) -> bool | None:
        """Whether the problem is monotone at the solution."""

    @property
    def notes(self) -> Sequence[str]:
        """Further findings, in words."""

    def derivative(self, parameter: str) -> dict[str, Any]:
        """Return how fast each of `arrays` changes as a parameter rises."""
