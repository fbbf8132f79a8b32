"""The printed tables against totals worked out independently, and the register."""

import shutil
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck import recovery
from loopcheck.errors import InputError
from loopcheck.ledger.claims import read_causes
from loopcheck.papers.pesticide import CLAIMS, Study, published
from loopcheck.papers.pesticide.published import Printed


@dataclass
class Edited:
    printed: Printed


def test_each_recycling_centre_receives_its_areas_waste(printed):
    totals = published.layout(printed.flows).query("tier == 'recycling'").set_index("site")["total"]
    assert totals.round(2).to_dict() == {"G": 1637.32, "E": 935.74, "D": 2151.79, "L": 893.67, "F": 797.58}
    collection = published.collection(printed)
    assert collection["equal"].all()
    assert (collection["taken to"].str.len() == 1).all()


def test_the_stages_have_different_totals(printed):
    assert printed.received.round(2).tolist() == [6416.10, 5238.10, 5864.74, 3623.11]
    assert round(printed.recovered_share, 3) == 0.618


def test_the_density_is_inverted(printed):
    table = published.densities(printed)
    assert table["printed density"].astype(float).tolist() == pytest.approx(
        (1000 / table["people per km²"]).tolist(), abs=5e-10
    )


def test_neither_reading_of_the_letters_works(printed):
    table = published.readings(printed)
    letters = table["flow"].str[0]
    assert set(letters[table["letter as sender"].str.endswith("no recycling centre")]) == {"C", "H", "K"}
    assert set(letters[table["letter as sender"].str.endswith("no processing centre")]) == {"B", "E"}
    assert "no: F receives 797.58 and sends 1133.57" in set(table["letter as sender"])
    assert table["letter as origin"].str.startswith("no").all()


@pytest.mark.parametrize(
    ("claim", "file", "old", "new", "verdict"),
    [
        ("collection", "table-2.csv", "714.05", "714.06", "inconsistent"),
        ("processing-total", "table-2.csv", "1133.57", "2311.57", "reproduced"),
        ("processing-total", "table-2.csv", "1133.57", "3133.57", "inconsistent"),
        ("output-total", "table-2.csv", "3063.18\nredistribution,I,C,1446.09", "1.00", "reproduced"),
        ("sites-listed", "sites.yml", "[I]", "[J]", "inconsistent"),
        ("existing-landfill", "sites.yml", "landfill: E", "landfill: A", "inconsistent"),
        ("weights-sum", "factors.yml", "0.009", "0.265", "reproduced"),
        ("weights-sum", "factors.yml", "0.009", "0.909", "inconsistent"),
        ("marginal-cost", "equations.yml", "s*sqrt(u)", "u*sqrt(s)", "reproduced"),
        ("objective", "equations.yml", " + X_bc*P_c*Q^ei*Y_c", "", "not-reproduced"),
        ("factor-count", "factors.yml", ', "0.067"', "", "inconsistent"),
    ],
)
def test_verdicts_follow_the_printed_values(printed, tmp_path, claim, file, old, new, verdict):
    folder = shutil.copytree(printed.folder, tmp_path / "published")
    (folder / file).write_text(
        (folder / file).read_text(encoding="utf-8").replace(old, new), encoding="utf-8"
    )
    compute = CLAIMS.functions[f"pesticide-{claim}"]
    assert compute(Edited(printed)).verdict != verdict
    assert compute(Edited(Printed(folder))).verdict == verdict


def test_the_demonstrations_quote_what_is_computed(printed):
    shown = {name: each.demonstration for name, each in read_causes(printed.folder.parent).items()}
    reused, buried = printed.received[["redistribution", "landfill"]]
    assert f"{reused:.2f} + {buried:.2f} = {reused + buried:.2f}" in shown["pesticide-later-flows"]
    assert f"{printed.areas['waste'].sum():.2f}" in shown["pesticide-later-flows"]
    people, km2 = printed.areas.loc["A", ["population", "km2"]]
    assert f"{km2} / {people:.0f} = {1000 * km2 / people:.9f}" in shown["pesticide-inverse-density"]


@settings(max_examples=8, deadline=None)
@given(seed=st.integers(0, 10**6), percent=st.integers(70, 100))
def test_the_register_names_those_who_fall_short_and_both_planted_faults(seed, percent):
    study = Study(seed=seed, threshold=percent / 100)
    bought, returned = study.records["purchases"], study.records["returns"]
    short = bought["farmer"][100 * returned["quantity"] < percent * bought["quantity"]]
    assessment = recovery.assess(recovery.register(**study.records), study.required_share)
    assert set(assessment.under["farmer"]) == set(short)
    assert assessment.flags.groupby("table")["excess"].sum().to_dict() == {
        "purchases": 10,
        "returns": 10,
    }


@pytest.mark.parametrize("seed", [-1, 0.5, "a"])
def test_a_seed_is_a_whole_number(seed):
    with pytest.raises(InputError, match="whole number"):
        _ = Study(seed=seed).records
