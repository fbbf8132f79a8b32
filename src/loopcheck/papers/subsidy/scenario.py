"""One equilibrium in words and as a table. The words must be true for any inputs."""

import pandas as pd

from loopcheck import network
from loopcheck.outputs import markdown_text
from loopcheck.papers.subsidy.grids import NOISE
from loopcheck.papers.subsidy.names import LETTERS, MATHS, OUTCOMES, SUBSIDIES
from loopcheck.papers.subsidy.study import Study

_TOTALS = {
    "emissions": "emissions",
    "returns": "returns",
    "manufacturer_profit": "a manufacturer's profit",
    "retailer_profit": "a retailer's profit",
}


def _moves(words: str, before: float, after: float) -> str:
    if abs(after - before) < 0.005:
        return f"leaves {words} at {after:z.2f}"
    return f"{'raises' if after > before else 'lowers'} {words} from {before:z.2f} to {after:z.2f}"


def _abatement(level: float, ceiling: float) -> str:
    if level > ceiling + NOISE:
        return (
            f"Abatement is {level:.2f} a unit, more than the {ceiling:g} that a unit emits, so emissions are "
            "negative. This reading allows that; no plant does."
        )
    if level > ceiling - NOISE:
        return "Abatement is at its ceiling: the plants emit nothing."
    if level > NOISE:
        return f"Manufacturers cut the emissions of each unit by {level / ceiling:.1%}."
    return "No manufacturer abates."


def headline(study: Study, result: network.Equilibrium, unpaid: network.Equilibrium) -> str:
    """Say what the inputs are and what comes of them, in Markdown."""
    given, now, before = result.network.parameters, result.outcomes, unpaid.outcomes
    paid = [f"{MATHS[name]} = {given[name]:g}" for name in SUBSIDIES if given[name]]
    text = (
        f"**With {', '.join(paid) or 'no subsidy'}**, {study.label(given['alpha'])} and the reading "
        f"`{result.network.reading}`, the markets buy {now['sales_new']:z.2f} new and "
        f"{now['sales_remanufactured']:z.2f} remanufactured units, and hand back {now['recycling_rate']:.1%} "
        f"of them. {_abatement(now['e'], given['e_m'])}\n\n"
    )
    if result.checks.deviation == "profitable":
        text += "These values meet the conditions, but a manufacturer could do better, as shown below.\n\n"
    if not paid:
        return text + (
            f"Emissions are {now['emissions']:z.2f}. A manufacturer earns {now['manufacturer_profit']:z.2f}, "
            f"and a retailer {now['retailer_profit']:z.2f}."
        )
    *first, last = (_moves(words, before[name], now[name]) for name, words in _TOTALS.items())
    return text + f"The policy costs the government {now['outlay']:z.2f}. It {', '.join(first)}, and {last}."


def tables(result: network.Equilibrium, unpaid: network.Equilibrium) -> tuple[pd.DataFrame, pd.DataFrame]:
    """List the quantities, then the prices, with any change from no subsidy and their derivatives."""
    slopes = network.sensitivities(result, list(SUBSIDIES)).set_index("outcome").loc[list(OUTCOMES)]
    if any(result.network.parameters[name] for name in SUBSIDIES):
        slopes.insert(1, "change from no subsidy", slopes["value"] - pd.Series(unpaid.outcomes))
    prices = slopes.index.str.startswith("p_")
    slopes = slopes.rename(index=OUTCOMES, columns={name: f"per unit of {LETTERS[name]}" for name in LETTERS})
    table = (slopes.round(9) + 0.0).reset_index()
    return table[~prices], table[prices]


def trust(checks: network.Checks) -> str:
    """List what the checks found, in Markdown."""
    return "\n".join(f"- {markdown_text(sentence)}" for sentence in checks.sentences())
