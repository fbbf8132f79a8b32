"""Claims about the full model and the sites that it chooses: equation 16 and Figure 9."""

from functools import partial

from loopcheck import location
from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.ledger.verdicts import repaired
from loopcheck.papers.pesticide.claims.registry import CLAIMS, DISTRICT
from loopcheck.papers.pesticide.study import Study


@CLAIMS.claim("pesticide-constraints", rests_on=DISTRICT)
def constraints(study: Study) -> Finding:
    siting, printed = study.siting, "balance and capacity for the network as a whole"

    def in_total() -> Finding:
        closed, total = siting.networkwide.to_closed, study.problem.volumes
        shares = ", ".join(f"{closed[tier] / total[tier]:.0%} of {tier}" for tier in closed.index[:-1])
        return Finding(printed, f"unbuilt sites get {shares}", holds(siting.networkwide_audit.ok))

    def by_site() -> Finding:
        audit = location.audit(siting.capped_problem, siting.capped.flows, siting.capped.open)
        return Finding(printed, f"the audit finds {len(audit.failures)} faults", holds(audit.ok))

    return repaired(in_total, "each constraint is written for each site", by_site)


def _sites(tier: str, study: Study) -> Finding:
    """Compare one tier's sites. Agreement on assumed inputs would be chance, so there is one verdict."""
    siting = study.siting
    free, capped = (" ".join(plan.open[tier]) for plan in (siting.cheapest, siting.capped))
    return Finding(
        " ".join(sorted(study.printed.sites.chosen[tier])),
        f"assumed district: {free} with no cap on nuisance; {capped} with the cap",
        Verdict.NOT_CHECKABLE,
    )


for _tier, _name in (("recycling", "sites"), ("processing", "sites"), ("redistribution", "site")):
    CLAIMS.claim(f"pesticide-{_tier}-{_name}", rests_on=DISTRICT)(partial(_sites, _tier))
