"""What the routes' shares imply: the order of the tiers, what each must send, and how much can reach it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter

from loopcheck.errors import InputError, Place
from loopcheck.location.stating.parts import SOURCE, Route


def duties(routes: Sequence[Route], product: str) -> list[tuple[float, tuple[Route, ...]]]:
    """Return each share of a product that a tier must send on, with the routes that may carry it."""
    found: list[tuple[float, tuple[Route, ...]]] = []
    for tier in dict.fromkeys(route.from_tier for route in routes):
        out = [route for route in routes if route.from_tier == tier and route.product in ("", product)]
        found += [(route.share, (route,)) for route in out if route.share is not None]
        if blank := tuple(route for route in out if route.share is None):
            rest = 1 - sum(route.share or 0 for route in out)
            found.append((rest if rest > 1e-9 else 0.0, blank))
    return found


def reach(routes: Sequence[Route], product: str, tier: str, pick: Callable[..., float] = max) -> float:
    """Return the greatest share of a product that can arrive at a tier, or with ``min`` the least."""
    onward = defaultdict(float, {tier: 1.0})
    for share, choices in reversed(duties(routes, product)):
        onward[choices[0].from_tier] += share * pick(onward[route.to_tier] for route in choices)
    return onward[SOURCE]


def tier_order(tiers: Sequence[str], routes: Sequence[Route], place: Place | None = None) -> list[str]:
    """Return ``"source"`` and the tiers, senders first, after checking that the routes make sense."""
    senders: dict[str, list[str]] = {name: [] for name in (SOURCE, *tiers)}
    for route in routes:
        if route.from_tier not in senders or route.to_tier not in tiers:
            raise InputError(f"The route {route} names a tier that has no sites.", place=place)
        senders[route.to_tier].append(route.from_tier)
    try:
        order = list(TopologicalSorter(senders).static_order())
    except CycleError as error:
        cause = f"The routes go round in a circle: {' -> '.join(error.args[1])}."
        raise InputError(
            cause, "Remove one of them, or give the second visit a tier of its own.", place
        ) from None
    for name in order:
        if name != SOURCE and not senders[name]:
            remedy = f"Add one from '{SOURCE}' or from another tier, or remove the tier's sites."
            raise InputError(f"No route leads to the tier '{name}'.", remedy, place)
        for product in dict.fromkeys(["", *(route.product for route in routes)]):
            total = sum(r.share or 0 for r in routes if r.from_tier == name and r.product in ("", product))
            if total > 1 + 1e-6:
                cause = f"The shares{product and f' of {product}'} that leave '{name}' sum to {total:g}."
                raise InputError(cause, "Shares are fractions, such as 0.62, and sum to 1 or less.", place)
    return order
