"""Claims about what the subsidies do: every trend and ranking in `statements.yml`."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.subsidy.claims.register import CLAIMS, SOLVED
from loopcheck.papers.subsidy.published import Ranking, Trend
from loopcheck.papers.subsidy.statements import NOISE, evidence
from loopcheck.papers.subsidy.study import Study

STATED = ("statements.yml", *SOLVED)
NAMES = (
    *("carbon-prices", "remanufacturing-prices", "new-prices", "carbon-recycling-price"),
    *("consumer-prices", "consumer-recycling-price"),
    *("betas-recycling", "betas-new", "betas-abatement", "betas-emissions", "betas-profits"),
    *("carbon-abatement", "carbon-new", "carbon-recycling", "manufacturer-peak", "system-peak", "advice"),
    *("carbon-cleanest", "carbon-recycles-most", "carbon-retailers", "consumer-ahead", "consumer-ahead-new"),
    *("best-policy", "together-flows", "together-emissions", "together-profits", "together-peak"),
    *("together-system", "together-dominates", "together-consumer"),
)


def _pays_for_carbon(part: Trend | Ranking) -> bool:
    """Whether a statement involves theta, and so needs the repaired row and the bound on e."""
    subsidies = part.raising if isinstance(part, Trend) else [part.first, *part.than]
    return part.grid == "together" or "theta" in subsidies


def _denied(study: Study, parts: Sequence[Trend | Ranking]) -> bool:
    """Whether the text elsewhere says that the same subsidy lowers what is here said to rise."""
    others = [trend for trends in study.published.statements.trends.values() for trend in trends]
    return any(
        set(part.rises) & set(other.falls)
        and (part.raising, part.grid, part.low, part.high)
        == (other.raising, other.grid, other.low, other.high)
        for part in parts
        if isinstance(part, Trend)
        for other in others
    )


def _statement(name: str, study: Study) -> Finding:
    stated = study.published.statements
    parts: Sequence[Trend | Ranking] = stated.trends.get(name) or stated.rankings[name]
    rows, assumed = (evidence(parts, study.grid(parts[0].grid, assumed=each)) for each in (False, True))
    shown, true = rows.loc[rows["holds"].idxmin()], bool(rows["holds"].all())
    printed, computed = shown["statement"], shown["example"]
    if len(rows) > 1:
        printed += f" (one of {len(rows)} statements)"
        computed += f" ({rows['holds'].sum()} of {len(rows)} hold)"
    otherwise = Verdict.INCONSISTENT if _denied(study, parts) else Verdict.NOT_REPRODUCED
    verdict = holds(true and not any(map(_pays_for_carbon, parts)), with_changes=true, otherwise=otherwise)
    detail = rows.drop(columns="example").assign(**{"holds with assumed α": assumed["holds"]})
    return Finding(printed, computed, verdict, detail)


for _name in NAMES:
    CLAIMS.claim(f"subsidy-{_name}", STATED)(partial(_statement, _name))


@CLAIMS.claim("subsidy-together-slows", STATED)
def _slows(study: Study) -> Finding:
    knee = study.published.statements.slows_above
    profit = study.grid("together").pivot(index=["beta_m", "beta_d"], columns="theta", values="total_profit")
    gains = pd.DataFrame(
        {"below": profit[knee] - profit.iloc[:, 0], "above": profit.iloc[:, -1] - profit[knee]}
    )
    slower = gains["above"] < gains["below"] - NOISE
    below, above = gains.mean()
    computed = f"{below:+.2f} below, {above:+.2f} above on average; less in {slower.sum()} of {len(slower)}"
    return Finding(
        f"total profit gains less above θ = {knee}", computed, holds(False, with_changes=slower.all())
    )
