"""What each subsidy costs the government, and what it buys at equal cost."""

import numpy as np
import pandas as pd

from loopcheck import network
from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number
from loopcheck.papers.subsidy.grids import line
from loopcheck.papers.subsidy.names import SUBSIDIES
from loopcheck.papers.subsidy.study import Study

AIMS = ("emissions", "returns", "profit")


def positive(value: float, name: str) -> float:
    """Return a page's budget or rate, or refuse one that leaves nothing to compare."""
    if (amount := number(value, Place(key=name))) <= 0:
        raise InputError(f"{amount:g} buys nothing to compare", "Give a number above 0", Place(key=name))
    return amount


def _unpaid(model: network.Network) -> network.Equilibrium:
    return network.solve(model.with_parameters(dict.fromkeys(SUBSIDIES, 0))).require()


def at_top_rate(study: Study) -> pd.DataFrame:
    """Return the flows, emissions and outlay with no subsidy, and with each alone at its highest rate."""
    grid = study.grid("alone")
    rows = {"none": line(grid, "theta").iloc[0]}
    rows |= {SUBSIDIES[name]: line(grid, name).iloc[-1] for name in ("beta_d", "beta_m")}
    rows |= {f"carbon, {label}": line(each, "theta").iloc[-1] for label, each in study.grids("alone")}
    shown = {"q_ms_n": "new", "q_ms_r": "remade", "q_md": "returned", "recycling_rate": "recycling rate"}
    table = pd.DataFrame(rows).T[[*shown, "emissions", "outlay"]].astype(float).round(9) + 0.0
    return table.rename(columns=shown).rename_axis("subsidy").reset_index()


def gains(after: pd.DataFrame, before: pd.Series) -> pd.DataFrame:
    """Return the outlay in some scenarios, and what it buys compared with no subsidy."""
    return pd.DataFrame(
        {
            "outlay": after["outlay"],
            "emissions cut": before["emissions"] - after["emissions"],
            "returns gained": after["returns"] - before["returns"],
            "profit gained": after["total_profit"] - before["total_profit"],
        }
    )


def _table(found: list[network.Equilibrium]) -> pd.DataFrame:
    rates = pd.DataFrame({name: [each.network.parameters[name] for each in found] for name in SUBSIDIES})
    outcomes = pd.DataFrame([each.outcomes for each in found])
    return rates.join(gains(outcomes, pd.Series(_unpaid(found[0].network).outcomes))).round(9) + 0.0


def equal_outlay(model: network.Network, budget: float) -> pd.DataFrame:
    """Spend the whole budget on each subsidy in turn."""
    table = _table([network.spend(model, budget, name) for name in SUBSIDIES])
    table.insert(0, "rate", table[list(SUBSIDIES)].sum(axis="columns"))
    table.insert(0, "subsidy", list(SUBSIDIES.values()))
    return table.drop(columns=list(SUBSIDIES))


def best_mixes(model: network.Network, budget: float) -> pd.DataFrame:
    """Find the best rates for each aim. The consumer subsidy stands for both recycling subsidies."""
    table = _table(
        [network.best_mix(model, budget, aim, subsidies=("beta_d", "theta")).result for aim in AIMS]
    )
    table.insert(0, "aim", AIMS)
    return table.drop(columns="beta_m")


def frontier(model: network.Network, budget: float, steps: int = 10) -> pd.DataFrame:
    """Raise the carbon subsidy from nothing to the whole budget, and spend the rest on returns."""
    whole = network.spend(model, budget, "theta")
    rates = np.linspace(0, whole.network.parameters["theta"], steps, endpoint=False)
    found = [*(network.spend(model.with_parameters(theta=rate), budget, "beta_d") for rate in rates), whole]
    shares = [each.outcomes["outlay_theta"] / budget for each in found]
    return _table(found).drop(columns="beta_m").assign(**{"share on carbon": shares})
