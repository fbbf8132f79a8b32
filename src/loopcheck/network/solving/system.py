"""A network's conditions, as the engine of `loopcheck.agents` compiles them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from loopcheck.agents.solving.system import System
from loopcheck.errors import InputError
from loopcheck.network.names import FUNCTIONS, TIERS
from loopcheck.network.stating.model import Network
from loopcheck.network.stating.template import COPY, filled
from loopcheck.vi.problem import NUDGE, Array

_COPIED = re.compile(rf"{COPY}([msd]+)\[([\d,]+)\]")


class NetworkSystem(System):
    """The conditions of a network, as one function of one vector."""

    def __init__(self, network: Network) -> None:
        self.network = network
        super().__init__(filled(network))

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkSystem, (self.network,)

    def arrays(self, x: Array, names: tuple[str, ...]) -> dict[str, Any]:
        """Return some families at `x`, with the limit of what is undefined at 0, as q*log(q) is."""
        families, found = self.statement.families, {}
        here, beside = self.values(x), None
        for name in names:
            found[name] = here.full(families[name].symbol, families[name].indices)
            if not np.isfinite(found[name]).all():
                self.refuse_undefined()
                beside = beside or self.values(np.where(x.real == 0, x + NUDGE, x))
                limit = beside.full(families[name].symbol, families[name].indices)
                found[name] = np.where(np.isfinite(found[name]), found[name], limit)
        return found

    def refuse_undefined(self) -> None:
        """Name the user's formula, and the member, that the parameters alone make undefined."""
        try:
            super().refuse_undefined()
        except InputError as error:
            function = next((f for f in FUNCTIONS if self.statement.places[f] == error.place), "")
            cause, copy = _COPIED.sub("", error.cause), _COPIED.search(error.cause)
            if copy and any(
                np.ndim(v) and f"{n}{COPY}" in error.cause for n, v in self.network.parameters.items()
            ):
                members = zip(copy[1], copy[2].split(","), strict=True)
                cause += " for " + " and ".join(f"{TIERS[axis]} {number}" for axis, number in members)
            raise InputError(cause, error.remedy, self.network.places.get(function)) from None
