"""Each time is that of a whole command in a new process, start-up included. No peer takes such a file,
so these are seconds and not ratios.

The games are the three of [Who should collect?](howto-stages.md); a maker who cuts emissions under a tax, and
under cap and trade with its optimum on the kink; and five Cournot firms with a curved demand, one of
which moves first. The last two have no closed form, and the time is that of finding so.

The sweep is of the game in which the retailer collects, over the saving and the cost of collecting, with two
jobs. Its grid reaches into the range where everything is returned. Wherever the paper's formula for the share
returned is below 1, the sweep must agree with it to 1e-8, and elsewhere it must give 1.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import harness
import numpy as np

from loopcheck.sweeps import read_results

LOOPCHECK = [sys.executable, "-m", "loopcheck"]
SHARE, BUY_BACK = {"upper": 1}, {"lower": "A", "upper": "Delta"}
RETAILER = (2, ["p"], "(p - w)*demand")


def game(parameters: dict, define: dict, **movers: tuple) -> dict[str, Any]:
    keys = ("stage", "chooses", "maximises")
    stated = {name: dict(zip(keys, each, strict=True)) for name, each in movers.items()}
    return {"format": 1, "model": "agents", "parameters": parameters, "define": define, "agents": stated}


def collection(**movers: tuple) -> dict[str, Any]:
    values = {"phi": 100, "beta": 2, "c": 30, "Delta": 12, "A": 2, "C": 160}
    return game(values, {"demand": "phi - beta*p"}, **movers)


def carbon(bill: str, **prices: float) -> dict[str, Any]:
    values = {"a": 100, "b": 2, "g": 10, "c": 10, "e0": 2, "k": 600, **prices}
    define = {"demand": "a - b*p + g*cut", "emitted": "e0*(1 - cut)*demand", "bill": bill}
    maker = (1, {"w": {}, "cut": SHARE}, "(w - c)*demand - k*cut^2/2 - bill")
    return game(values, define, maker=maker, retailer=RETAILER)


def cournot() -> dict[str, Any]:
    values = {
        "gamma": 1,
        "order[i]": [1, 2, 2, 2, 2],
        "c[i]": [10, 8, 6, 4, 2],
        "b[i]": [1.2, 1.1, 1, 0.9, 0.8],
    }
    cost = "c[i]*q[i] + b[i]/(1 + b[i])*5^(-1/b[i])*q[i]^(1 + 1/b[i])"
    firm = {"firm[i]": ("order[i]", ["q[i]"], f"price*q[i] - ({cost})")}
    return game(values, {"price": "(5000/sum(i, q[i]))^(1/gamma)"}, **firm) | {"sets": {"i": 5}}


BUYER = (1, {"w": {}, "b": BUY_BACK}, "(w - c + (Delta - b)*tau)*demand")
GAMES = {
    "The maker collects": collection(
        maker=(1, {"w": {}, "tau": SHARE}, "(w - c + (Delta - A)*tau)*demand - C*tau^2"), retailer=RETAILER
    ),
    "The retailer collects": collection(
        maker=BUYER, retailer=(2, {"p": {}, "tau": SHARE}, "(p - w + (b - A)*tau)*demand - C*tau^2")
    ),
    "A third party collects": collection(
        maker=BUYER, retailer=RETAILER, collector=(2, {"tau": SHARE}, "(b - A)*tau*demand - C*tau^2")
    ),
    "Carbon tax": carbon("tax*emitted", tax=5),
    "Cap and trade": carbon("buy*max(0, emitted - cap) - sell*max(0, cap - emitted)", cap=21, buy=6, sell=3),
    "Cournot with a leader": cournot(),
}


def seconds(*words: str | Path) -> float:
    return harness.timed(lambda: subprocess.run([*LOOPCHECK, *words], check=True, capture_output=True))[0]


def game_row(folder: Path, title: str) -> harness.Row:
    (path := folder / "game.yml").write_text(json.dumps(GAMES[title]), "utf-8")
    plain, closed = (seconds("equilibrium", path, "--json", *more) for more in ([], ["--closed-form"]))
    measured = f"{plain:.1f} s; {closed:.1f} s with `--closed-form`"
    return harness.Row(title, "under 5 s, and 15 s", measured, plain < 5 and closed < 15)


def sweep_row(folder: Path) -> harness.Row:
    (folder / "game.yml").write_text(json.dumps(GAMES["The retailer collects"]), "utf-8")
    grid = {"C": {"from": 100, "to": 400, "count": 100}, "Delta": {"from": 4, "to": 15, "count": 100}}
    (folder / "sweep.yml").write_text(json.dumps({"model": "game.yml", "grid": grid}), "utf-8")
    taken = seconds("sweep", folder / "sweep.yml", "--out", folder / "out", "--jobs", "2")
    found = read_results(folder / "out")
    margin = found["Delta"] - 2
    formula = 40 * margin / (2 * (4 * found["C"] - 2 * margin**2))
    np.testing.assert_allclose(found["tau"], np.minimum(formula, 1), atol=1e-8)
    return harness.Row(f"A sweep of {len(found):,} points", "under 30 s", f"{taken:.0f} s", taken < 30)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        rows = [*(game_row(Path(name), title) for title in GAMES), sweep_row(Path(name))]
    harness.publish("stages", "Games in stages", __doc__, rows)


if __name__ == "__main__":
    main()
