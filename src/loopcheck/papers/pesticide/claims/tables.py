"""Claims that need only Tables 1 and 2."""

from loopcheck.ledger import Finding, Verdict, holds
from loopcheck.papers.pesticide import tables
from loopcheck.papers.pesticide.claims.registry import CLAIMS, DISTRICT, TABLES
from loopcheck.papers.pesticide.printed import TIERS
from loopcheck.papers.pesticide.study import Study


@CLAIMS.claim("pesticide-collection", rests_on=TABLES)
def collection(study: Study) -> Finding:
    table = tables.collection(study.printed)
    return Finding(
        f"{study.printed.areas['waste'].sum():.2f} lots arise in {len(table)} areas",
        f"{table['Table 2'].sum():.2f} collected; {table['equal'].sum()} areas agree to the last digit",
        holds(table["equal"].all(), otherwise=Verdict.INCONSISTENT),
        table,
    )


@CLAIMS.claim("pesticide-sites-listed", rests_on=["table-2.csv", "sites.yml"])
def sites_listed(study: Study) -> Finding:
    chosen = study.printed.sites.chosen
    listed = study.printed.flows.groupby("to_tier")["to"].unique()
    return Finding(
        "the text: " + "; ".join(" ".join(sorted(chosen[tier])) for tier in TIERS),
        "Table 2: " + "; ".join(" ".join(sorted(listed[tier])) for tier in TIERS),
        holds(all(set(listed[tier]) == set(chosen[tier]) for tier in TIERS), otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-existing-landfill", rests_on=["table-2.csv", "sites.yml"])
def existing_landfill(study: Study) -> Finding:
    existing = study.printed.sites.existing_landfill
    used = sorted(set(study.printed.flows.query("to_tier == 'landfill'")["to"]))
    return Finding(
        f"the existing site is at {existing}",
        f"Table 2 sends its landfill flows to {' '.join(used)}",
        holds(used == [existing], otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-processing-total", rests_on=["table-2.csv"])
def processing_total(study: Study) -> Finding:
    collected, processed = study.printed.received[["recycling", "processing"]]
    slack = tables.slack(study.printed, "recycling", "processing")
    explicable = Verdict.NOT_CHECKABLE if processed < collected else Verdict.INCONSISTENT
    return Finding(
        f"{processed:.2f} lots go to processing",
        f"{collected:.2f} must; {collected - processed:.2f} are not listed",
        holds(abs(collected - processed) <= slack, otherwise=explicable),
    )


@CLAIMS.claim("pesticide-output-total", rests_on=TABLES)
def output_total(study: Study) -> Finding:
    reused, buried = study.printed.received[["redistribution", "landfill"]]
    waste = study.printed.areas["waste"].sum()
    slack = tables.slack(study.printed, "recycling", "redistribution", "landfill")
    return Finding(
        f"{reused:.2f} + {buried:.2f} = {reused + buried:.2f} lots leave processing",
        f"{waste:.2f} exist; the listed output is {(reused + buried) / waste:.0%} of that",
        holds(reused + buried <= waste + slack, otherwise=Verdict.INCONSISTENT),
    )


@CLAIMS.claim("pesticide-senders", rests_on=DISTRICT)
def senders(study: Study) -> Finding:
    table = tables.readings(study.printed)
    sender, origin = ((table[f"letter as {name}"] == "possible").sum() for name in ("sender", "origin"))
    return Finding(
        f"{len(table)} flows after collection, each with a letter",
        f"{sender} are possible if the letter is the sender, {origin} if it is the area of origin",
        holds(len(table) in (sender, origin), otherwise=Verdict.INCONSISTENT),
    )
