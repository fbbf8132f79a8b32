"""Two random models, written as agents files. The network is that of the network equilibrium benchmark, with
manufacturers, retailers and markets that trade. In the other, firms with capacities and rising costs compete
in quantities in every market. Each solve starts from ones and ends at a residual of 1e-6 or less, and each
time, ours or the peer's, is the best of three.

The peer is each model's potential function, in CVXPY with Clarabel at its default tolerances. The benchmark
asserts that both give the same flows. Model building counts on both sides, and imports on neither: ours is
the first solve in a new process, with reading the formulas, SymPy's derivation, the proof that each agent's
problem is concave, and the tests of monotonicity and uniqueness. A whole command also counts start-up,
reading the CSV files and printing JSON.
"""

import argparse
import gc
import json
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import equilibrium
import harness
import numpy as np
import sympy

from loopcheck import agents

Model = dict[str, Any]
WHOLESALE = "k_whole[m,s]/4*(q_ms_n[m,s] + q_ms_r[m,s])^2 + c_whole[m,s]/2*(q_ms_n[m,s] + q_ms_r[m,s])"
PAID = "p_ms_n[m,s]*q_ms_n[m,s] + p_ms_r[m,s]*q_ms_r[m,s]"
NETWORK = {
    "define": {
        "remade[m]": "sigma_h*sum(d, q_md[m,d])",
        "retail[s,d]": "q_sd_n[s,d] + q_sd_r[s,d]",
        "handling[m,s]": WHOLESALE,
    },
    "given": {
        "shopping_n[s,d]": "shop_n[s,d]*q_sd_n[s,d]^2",
        "shopping_r[s,d]": "shop_r[s,d]*q_sd_r[s,d]^2",
        "disutility": "3 + bother*sum(m, sum(d, q_md[m,d]))",
    },
    "trades": {
        f"q_{link}[{link[0]},{link[1]}]": {
            "seller": seller,
            "buyer": buyer,
            "price": f"p_{link}[{link[0]},{link[1]}]",
        }
        for links, seller, buyer in (
            (("ms_n", "ms_r"), "maker[m]", "retailer[s]"),
            (("sd_n", "sd_r"), "retailer[s]", "market[d]"),
            (("md",), "market[d]", "maker[m]"),
        )
        for link in links
    },
    "agents": {
        "maker[m]": {
            "chooses": {"q_m[m]": {}, "e[m]": {"upper": "e_m"}},
            "maximises": f"sum(s, {PAID} - handling[m,s])"
            " - sum(d, (p_md[m,d] + c_remake[m,d])*q_md[m,d] + k_remake[m,d]/2*q_md[m,d]^2)"
            " + theta*e[m]*(q_m[m] + r*remade[m]) + beta_m*remade[m]"
            " - k_make[m]/2*q_m[m]^2 - 0.2*q_m[m] - alpha*e[m]^2/2",
            "subject_to": {
                "lambda1[m]": "sum(s, q_ms_n[m,s]) <= q_m[m]",
                "lambda2[m]": "sum(s, q_ms_r[m,s]) <= remade[m]",
            },
        },
        "retailer[s]": {
            "maximises": "sum(d, p_sd_n[s,d]*q_sd_n[s,d] + p_sd_r[s,d]*q_sd_r[s,d]"
            f" - k_retail[s,d]/2*retail[s,d]^2 - c_retail[s,d]*retail[s,d]) - sum(m, {PAID} + handling[m,s])",
            "subject_to": {
                "lambda3[s]": "sum(d, q_sd_n[s,d]) <= sum(m, q_ms_n[m,s])",
                "lambda4[s]": "sum(d, q_sd_r[s,d]) <= sum(m, q_ms_r[m,s])",
            },
        },
        "market[d]": {
            "maximises": "sum(s, (p_d_n[d] - p_sd_n[s,d] - shopping_n[s,d])*q_sd_n[s,d]"
            " + (p_d_r[d] - p_sd_r[s,d] - shopping_r[s,d])*q_sd_r[s,d])"
            " + sum(m, (p_md[m,d] + beta_d - disutility)*q_md[m,d])",
            "subject_to": {"lambda5[d]": "sum(m, q_md[m,d]) <= sum(s, retail[s,d])"},
        },
    },
    "variables": {
        f"p_d_{a}[d]": f"sum(s, q_sd_{a}[s,d]) - base_{a}[d] + own_{a}[d]*p_d_{a}[d]"
        f" - rival_{a}*sum(d, p_d_{a}[d]) - cross*sum(d, p_d_{b}[d])"
        for a, b in ("nr", "rn")
    },
}
COURNOT = {
    "define": {"price[j]": "a[j] - b[j]*sum(i, q[i,j])", "output[i]": "sum(j, q[i,j])"},
    "agents": {
        "firm[i]": {
            "chooses": ["q[i,j]"],
            "maximises": "sum(j, (price[j] - c[i,j])*q[i,j]) - k[i]/2*output[i]^2",
            "subject_to": {"capacity[i]": "output[i] <= limit[i]"},
        }
    },
}
SCALARS = {
    "parameters": {"size": 5000, "c": 10},
    "define": {"price": "(size/(x + y))^0.9"},
    "agents": {
        "north": {"chooses": ["x"], "maximises": "(price - c)*x"},
        "south": {"chooses": ["y"], "maximises": "(price - 1.2*c)*y"},
    },
}


def network(*size: int) -> Model:
    """Return the network of the other benchmark as a model of agents."""
    axes = {name: ",".join(over) for over, names in equilibrium.TYPICAL.items() for name in names}
    given = equilibrium.generate((size[0], size[1], size[2]))["parameters"]
    parameters = {f"{name}[{axes[name]}]" if name in axes else name: value for name, value in given.items()}
    return {"sets": dict(zip("msd", size, strict=True)), "parameters": parameters, **NETWORK}


def cournot(firms: int, markets: int) -> Model:
    """Return firms of which about half sell up to their capacity."""
    draw = np.random.default_rng(0).uniform
    usual = 80 * markets / (firms + 1 + 0.02 * markets)
    parameters = {
        "a[j]": draw(80, 120, markets),
        "b[j]": draw(0.8, 1.2, markets),
        "c[i,j]": draw(10, 30, (firms, markets)),
        "k[i]": draw(0.01, 0.03, firms),
        "limit[i]": draw(0.5, 1.5, firms) * usual,
    }
    return {"sets": {"i": firms, "j": markets}, "parameters": parameters, **COURNOT}


def potential(model: Model) -> np.ndarray:
    """Minimise the potential function of the Cournot game."""
    import cvxpy as cp

    a, b, c, k, limit = model["parameters"].values()
    q = cp.Variable(c.shape, nonneg=True)
    cost = b / 2 @ (q.sum(axis=0) ** 2 + cp.sum(q**2, axis=0)) + k / 2 @ q.sum(axis=1) ** 2
    programme = cp.Problem(cp.Minimize(cost + cp.sum(cp.multiply(c - a, q))), [q.sum(axis=1) <= limit])
    programme.solve(cp.CLARABEL)
    assert programme.status == cp.OPTIMAL, programme.status
    return q.value


def first_solve(make: Callable[..., Model], *size: int) -> tuple[float, int, dict[str, Any]]:
    """Time reading, deriving, solving and checking."""

    def work() -> agents.AgentsResult:
        result = agents.load(model).solve().require()
        assert result.checks and result.checks["monotone"] and result.checks["deviation"] == "none"
        return result

    model = make(*size)
    sympy.Add(sympy.Symbol("x"), 1)  # SymPy finishes its own imports on its first sum
    gc.collect()
    seconds, result = harness.timed(work)
    return seconds, result.model.system().size, result.solution


def in_new_process(repeats: int, *arguments: Any) -> tuple[float, int, dict[str, Any]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return min(
            (pool.submit(first_solve, *arguments).result() for _ in range(repeats)), key=lambda t: t[0]
        )


def whole_command(model: Model, repeats: int) -> tuple[float, float]:
    """Return the seconds and the peak GiB of the command, with the model's arrays in CSV files."""
    with tempfile.TemporaryDirectory() as folder:
        parameters, path = dict(model["parameters"]), Path(folder) / "model.yml"
        for n, (name, value) in enumerate(parameters.items()):
            if isinstance(value, np.ndarray):
                parameters[name] = f"{n}.csv"
                np.savetxt(path.with_name(f"{n}.csv"), value, delimiter=",", fmt="%.17g")
        path.write_text(json.dumps({"model": "agents", **model, "parameters": parameters}), encoding="utf-8")
        argv = [sys.executable, "-m", "loopcheck", "equilibrium", path, "--json"]
        return min(harness.peak_gib(argv) for _ in range(repeats))


def main(quick: bool) -> None:
    import cvxpy  # noqa: F401  so that the peer's clock does not count its import

    large, huge, firms = (
        ((3, 4, 8), (4, 6, 12), (5, 8)) if quick else ((20, 100, 500), (50, 300, 1500), (200, 500))
    )
    repeats = 1 if quick else 3

    def against(
        title: str, target: int | None, ours: float, work: Callable[[], Any]
    ) -> tuple[harness.Row, Any]:
        peer, answer = min((harness.timed(work) for _ in range(repeats)), key=lambda timing: timing[0])
        measured = f"{peer / ours:.0f} times faster ({ours:.2g} s against {peer:.3g} s)"
        met = None if target is None else peer / ours >= target
        return harness.Row(
            f"{title}: building and solving, against the peer", f"{target} times", measured, met
        ), answer

    ours, count, flows = in_new_process(repeats, network, *large)
    title, given = f"Network of {' x '.join(map(str, large))}", equilibrium.generate(large)
    first, answer = against(
        f"{title} ({count:,} unknowns)", 30, ours, lambda: equilibrium.convex_programme(given)
    )
    for name in ("q_m", "e", "q_sd_n", "q_sd_r", "q_md", "p_d_n", "p_d_r"):
        np.testing.assert_allclose(answer[name], flows[name], rtol=1e-3, atol=1e-2, err_msg=name)
    command, _ = whole_command(network(*large), repeats)

    mine, unknowns, flows = in_new_process(repeats, cournot, *firms)
    other, game = f"{firms[0]} firms in {firms[1]} markets", cournot(*firms)
    second, answer = against(f"{other} ({unknowns:,} unknowns)", None, mine, lambda: potential(game))
    np.testing.assert_allclose(answer, flows["q"], rtol=1e-3, atol=1e-2)
    rival, _ = whole_command(game, repeats)

    largest, most, _ = in_new_process(repeats, network, *huge)
    _, memory = whole_command(network(*huge), 1)
    small, _ = whole_command(SCALARS, repeats)
    growth = f"{largest:.1f} s: {largest / ours:.1f} times as long for {most / count:.1f} times as many"
    rows = [
        first,
        harness.Row(f"{title}: the whole command", "", f"{command:.2f} s", None),
        second,
        harness.Row(
            f"{other}: the whole command", "twice the network's", f"{rival:.2f} s", rival <= 2 * command
        ),
        harness.Row(
            f"Network of {most:,} unknowns: building and solving",
            "near-linear",
            growth,
            largest / ours <= 2 * most / count,
        ),
        harness.Row(
            f"Network of {most:,} unknowns: the command's peak memory",
            "2 GiB",
            f"{memory:.2f} GiB",
            memory < 2,
        ),
        harness.Row(
            "Two scalars, with a search for a better move: the whole command",
            "2 s",
            f"{small:.2f} s",
            small < 2,
        ),
    ]
    if quick:
        print(*rows, sep="\n")
    else:
        harness.publish("agents", "Models of agents", __doc__, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time models of agents.")
    parser.add_argument("--quick", action="store_true", help="tiny sizes; publish nothing")
    main(parser.parse_args().quick)
