"""Claims about the model's solutions, and the method that finds them. Each is first run as printed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from loopcheck import network
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.subsidy import readings
from loopcheck.papers.subsidy.claims.register import CLAIMS, SOLVED
from loopcheck.papers.subsidy.grids import NOISE
from loopcheck.papers.subsidy.names import LETTERS
from loopcheck.papers.subsidy.study import Study

SWAPPED = 3  # units moved between links, to show a second equilibrium
CHANGES = {
    "printed-bounded": "we add the limit e <= e_m to the printed model",
    "derived": "we add the limit e <= e_m, and give the row for e the factor θ that profit (1) implies",
}


def _or_else(reading: str, check: Callable[[Study], Finding], study: Study) -> Finding:
    """Run a check on the printed model and, if it fails there, under `reading`."""
    first, second = (partial(check, replace(study, reading=each)) for each in ("printed", reading))
    return repaired(first, CHANGES[reading], second)


@CLAIMS.claim("subsidy-first-of-its-kind", ["table-1.csv"])
def _first_of_its_kind(study: Study) -> Finding:
    table = study.published.text("table-1.csv").set_index("study")
    counts = table.filter(like="_subsidy").astype(int).sum(axis="columns")
    own, most = counts.iloc[-1], counts.iloc[:-1].max()
    computed = f"it has {own} of the subsidies; no other row of the table has more than {most}"
    return Finding("only this paper has all three", computed, holds(own == 3 > most))


def _existence(study: Study) -> Finding:
    printed, rates = "an equilibrium exists", study.published.experiments.alone
    if study.reading == "printed":
        rows = [(theta, *readings.shortage(study.model, theta)) for theta in rates]
        detail = pd.DataFrame(rows, columns=["θ", "made, at most", "wanted, at least"])
        detail = detail[detail["wanted, at least"] > detail["made, at most"]]
        if len(detail):
            computed = f"provably none at θ = {', '.join(map(str, detail['θ']))}"
            return Finding(printed, computed, Verdict.NOT_REPRODUCED, detail)
    solved = [study.solve(**{name: rate}) for name in LETTERS for rate in rates]
    return Finding(printed, f"one in all {len(solved)} scenarios of Table 3", Verdict.REPRODUCED)


def _method(study: Study) -> Finding:
    settings = study.published.experiments
    printed, theta = f"step {settings.step:g}, tolerance {settings.tolerance:g}", settings.alone[-1]
    scenario = study.model.with_parameters(theta=theta)
    found = network.solve(scenario, "fixed-step", step=settings.step, tolerance=settings.tolerance)
    if not found.converged:
        return Finding(printed, f"at θ = {theta} it does not converge", Verdict.NOT_REPRODUCED)
    same = np.abs(found.x - study.strongest.x).max() < 1e-4
    where = "within 0.0001 of" if same else "away from"
    return Finding(printed, f"at θ = {theta} it converges, {where} Newton's answer", holds(same))


def _nash(study: Study) -> Finding:
    experiments = study.published.experiments
    scenarios = [(name, experiments.alone[-1]) for name in ("beta_d", "beta_m")]
    scenarios += [("theta", rate) for rate in experiments.together["theta"]]
    printed = "no member gains by deviating"
    for name, rate in scenarios:
        if study.solve(**{name: rate}).checks.deviation not in ("none", "none-found"):
            computed = f"a manufacturer gains at {LETTERS[name]} = {rate}"
            return Finding(printed, computed, Verdict.NOT_REPRODUCED)
    computed = f"no gain was found in {len(scenarios)} scenarios of Table 3"
    return Finding(printed, computed, Verdict.REPRODUCED, evidence="sampled")


CLAIMS.claim("subsidy-existence", SOLVED)(partial(_or_else, "printed-bounded", _existence))
CLAIMS.claim("subsidy-method", SOLVED)(partial(_or_else, "printed-bounded", _method))
CLAIMS.claim("subsidy-nash", SOLVED)(partial(_or_else, "derived", _nash))


@CLAIMS.claim("subsidy-uniqueness", SOLVED)
def _uniqueness(study: Study) -> Finding:
    rate = study.published.experiments.alone[0]
    found = study.solve(reading="printed", beta_d=rate)
    second = found.problem.residual(readings.twin(found, SWAPPED)) <= found.tolerance
    flow, free = found.outcomes["q_ms_n"], found.checks.not_unique
    computed = f"not unique: {', '.join(free) or 'nothing'}"
    if second:
        computed += f"; at βd = {rate} a link can carry {flow:.2f} or {flow + SWAPPED:.2f} new units"
    return Finding("the equilibrium is unique", computed, holds(not free and not second))


@CLAIMS.claim("subsidy-betas-abatement", SOLVED)
def _betas_abatement(study: Study) -> Finding:
    """Without a carbon subsidy the limit plays no part, so `derived` is the paper's own problem (1)."""
    rates, rows = study.published.experiments.alone, []
    for source, reading in (("(16)", "printed"), ("(1)", "derived")):
        for name in ("beta_d", "beta_m"):
            e = np.array([study.solve(reading=reading, **{name: rate}).outcomes["e"] for rate in rates])
            rows.append((source, LETTERS[name], *e[[0, -1]].round(9) + 0.0, (np.diff(e) > NOISE).all()))
    detail = pd.DataFrame(rows, columns=["under", "subsidy", "lowest rate", "highest rate", "rises"])
    rises = detail.groupby("under")["rises"].all()
    moves = (f"under {source}, {low:.3g} → {high:.3g}" for source, _, low, high, _ in rows[::2])
    computed = f"as βd goes from {rates[0]} to {rates[-1]}: {'; '.join(moves)}"
    verdict = holds(rises.all(), otherwise=Verdict.INCONSISTENT if rises.any() else Verdict.NOT_REPRODUCED)
    return Finding("abatement rises with βd and with βm", computed, verdict, detail)
