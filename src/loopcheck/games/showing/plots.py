"""Figures of games. Each function takes an Axes, or makes one, and returns it."""

from loopcheck.games.showing.outcomes import plot_outcomes
from loopcheck.games.showing.portrait import plot_portrait
from loopcheck.games.showing.series import plot_overlay, plot_series
from loopcheck.games.showing.spaces import plot_cube, plot_triangle

__all__ = ["plot_cube", "plot_outcomes", "plot_overlay", "plot_portrait", "plot_series", "plot_triangle"]
