"""Figures of games. Each function takes an Axes, or makes one, and returns it."""

from loopcheck.games.plots.outcomes import plot_outcomes
from loopcheck.games.plots.portrait import plot_portrait
from loopcheck.games.plots.series import plot_overlay, plot_series
from loopcheck.games.plots.spaces import plot_cube, plot_triangle

__all__ = ["plot_cube", "plot_outcomes", "plot_overlay", "plot_portrait", "plot_series", "plot_triangle"]
