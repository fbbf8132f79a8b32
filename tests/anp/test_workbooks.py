"""Files as people build them. Each matrix is made from known weights, so those are the right answer."""

import numpy as np
import openpyxl
import pytest

import loopcheck
from loopcheck import anp
from loopcheck.kinds import kind_of

CRITERIA = {"Price": 0.6, "Noise": 0.3, "Road access": 0.1}
PLOTS = {"East": 0.125, "West": 0.5, "河边": 0.25, "Hill": 0.125}


def table(weights, title=None, corner=None, *, extras=False, half=False):
    rows = [[corner, *weights]]
    for i, (name, own) in enumerate(weights.items()):
        rows.append([name, *(None if half and j < i else own / w for j, w in enumerate(weights.values()))])
    if extras:
        rows[0] += ["Sum", "Priority (%)", "A·w", "Remarks"]
        for row, own in zip(rows[1:], weights.values(), strict=True):
            row += [sum(filter(None, row[1:])), own, own * len(weights), "agreed"]
        rows += [["Sum", *(1 / w for w in weights.values())], ["λmax", len(weights)], ["C.R.", 0]]
    return [[title]] * bool(title) + rows


def book(tmp_path, merged=(), **sheets):
    """Save sheets, each given as tables by the row and column of their first cell."""
    made = openpyxl.Workbook()
    made.remove(made.active)
    for title, tables in sheets.items():
        sheet = made.create_sheet(title)
        for (top, left), rows in tables.items():
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    if cell is not None:
                        sheet.cell(top + i, left + j, cell)
        for cells in merged:
            sheet.merge_cells(cells)
    made.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def text(tmp_path, content):
    (tmp_path / "m.csv").write_text(content, encoding="utf-8")
    return tmp_path / "m.csv"


def check(path, **expected):
    result = loopcheck.load(path).solve()
    assert list(result.parts) == [title.strip("_") for title in expected]
    for part, weights in zip(result.parts.values(), expected.values(), strict=True):
        assert part.weights == pytest.approx(weights)
    return " ".join(result.notes)


@pytest.mark.parametrize("seed", range(24))
def test_tables_are_found_wherever_they_stand(tmp_path, seed):
    rng = np.random.default_rng(seed)
    extras, half, beside, corner = rng.random(4) < 0.5
    first, second = (
        table(weights, None if corner else title, title if corner else None, extras=extras, half=half)
        for title, weights in (("Criteria", CRITERIA), ("Plots", PLOTS))
    )
    first[-1:-1] = [] if beside else [[]]  # a blank row inside the table
    top, left, gap = rng.integers(1, 4, 3).tolist()
    other = (top, left + max(map(len, first)) + gap) if beside else (top + len(first) + gap - 1, left)
    notes = check(book(tmp_path, s={(top, left): first, other: second}), Criteria=CRITERIA, Plots=PLOTS)
    assert ("were not read" in notes) == extras


def test_tables_on_several_sheets_and_a_sheet_of_something_else(tmp_path):
    sheets = {
        "About": [["How to judge cost vs risk"], ["Ask in May"]],
        "Criteria": table(CRITERIA),
        "Plots": table(PLOTS, extras=True),
    }
    path = book(tmp_path, **{title: {(1, 1): rows} for title, rows in sheets.items()})
    notes = check(path, Criteria=CRITERIA, Plots=PLOTS)
    assert "sheet 'About'" in notes
    assert "'Priority (%)'" in notes
    model = loopcheck.load(path)
    assert model.solve().outcomes["weight_West_for_Plots"] == pytest.approx(0.5)
    assert model.with_parameters({"East_vs_West_for_Plots": 9}).solve().status == "inconsistent"
    with pytest.raises(loopcheck.InputError, match="several tables"):
        anp.read_comparisons(path)


def test_a_scale_on_another_sheet_is_no_matrix(tmp_path):
    path = book(tmp_path, scale={(1, 1): [[1, None], [3, None]]}, s={(1, 1): table(CRITERIA)})
    assert "sheet 'scale'" in check(path, _=CRITERIA)


def test_a_normalised_copy_is_named_and_not_weighed(tmp_path):
    scaled = [["Normalised"], [None, *CRITERIA], *([name, *[own] * 3] for name, own in CRITERIA.items())]
    path = book(tmp_path, ["A1:D1"], s={(1, 1): table(CRITERIA, "Criteria", extras=True), (11, 1): scaled})
    assert "B13:D15" in check(path, _=CRITERIA)


@pytest.mark.parametrize(
    "content",
    [
        "Price,Noise,Road access\nPrice,1,2,6\nNoise,1/2,1,3\nRoad access,1/6,1/3,1\n",
        "Price;Noise;Road access;Weight\nPrice;1;2;6;0,6\nNoise;;1;3;0,3\nRoad access;;;1;0,1\n",
        ",Price,Noise,Road access,Poids\nPrice,1,2,6,0.6\nNoise,,1,3,0.3\nRoad access,,,1,0.1\n"
        "Sum,1.67,3.33,10,1\n",
        "Expert,Price vs Noise,Price vs Road access,Noise VS Road access\nA,1,4,3\nGM,4,9,\nMean,2.5,6.5,3\n",
        "Q1. Price/Noise,Q2. Road access/Price,Q3. Noise/Road access,Age/sex\n2,1/6,3,40/f\n2,1/6,3,31/m\n",
        "Time,Name,Which? [Price vs Noise],Which? [Noise vs Road access]\n9:00,Li,1,3\n9:05,Li,4,3\n",
    ],
)
def test_a_missing_corner_and_surveys(tmp_path, content):
    check(text(tmp_path, content), _=CRITERIA)


def test_columns_with_short_labels_follow_the_rows(tmp_path):
    path = text(tmp_path, ",P,N,R,w\nPrice,1,2,6,0.6\nNoise,0.5,1,3,0.3\nRoad access,0.17,0.33,1,0.1\n")
    assert "taken in the order of the rows" in check(path, _=CRITERIA)


def test_an_item_may_be_called_weight(tmp_path):
    path = text(tmp_path, ",a,b,Weight,CR\na,,1,2.5,0\nb,1,,2.5\nWeight,0.4,0.4,\n")
    check(path, _={"a": 5 / 12, "b": 5 / 12, "Weight": 1 / 6})


def test_a_survey_gives_each_respondent_a_ratio_and_each_title_a_table(tmp_path):
    head = "id,Aims: a vs b,Aims: a vs c,Aims: b vs c,Plots: x vs y,comment\n"
    result = loopcheck.load(text(tmp_path, head + "R1,2,4,2,9,\nR2,9,1/4,8,1,unsure\n")).solve()
    assert [one.consistent for one in result.parts["Aims"].respondents.values()] == [True, False]
    assert result.parts["Plots"].weights["x"] == pytest.approx(0.75)
    assert "'comment'" in " ".join(result.notes)


def test_files_of_several_tables_are_pooled_by_title(tmp_path):
    for name, value in (("one", 1), ("two", 9)):
        (tmp_path / f"{name}.csv").write_text(f"P,a,b\na,1,{value}\nb,,1\n\nQ,x,y\nx,1,4\ny,,1\n", "utf-8")
    result = loopcheck.load(tmp_path / "one.csv", others=[tmp_path / "two.csv"]).solve()
    assert [part.vector[0] for part in result.parts.values()] == pytest.approx([0.75, 0.8])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b,cost\na,,2,4\nb,,,2\nkost,1/4,,\n", "'cost' has a column but no row"),
        (",a,b,c\na,1,2,4\nb,,1,2\n", "'c' has a column but no row"),
        ("P,a,b\na,1,2\nb,2,1\n\nQ,x,y\nx,1,4\ny,,1\n", "row 3, column B.*contradicts"),
        (",a,b,Poids\na,1,3,0.75\nb,1/3,1,0.25\nSomme,4/3,4,1\n", "'Somme' has a row but no column"),
        (",a,b,007,CR\na,1,2,4,0\nb,,1,2\n008,,,1\n", "'008' has a row but no column"),
        (",a,b,c,Rank\na,1,2,1/4,3\nb,1/2,1,1/6,2\nc,4,6,1,1\n", "'Rank' has a column but no row"),
        ("who,a vs b,b vs c\nR1,3,-5\n", "row 2, column C.*must be positive"),
        ("who,a vs b,b vs a\nR1,3,3\n", "contradicts"),
    ],
)
def test_a_slip_is_not_taken_for_a_margin(tmp_path, content, message):
    with pytest.raises(loopcheck.InputError, match=message):
        loopcheck.load(text(tmp_path, content), "ahp")


@pytest.mark.parametrize("name", ["Weight", "Total", "Priority", "Product", "Mass", "Average", "Rank"])
@pytest.mark.parametrize("lost", ["row", "column"])
@pytest.mark.parametrize("ratios", [(2, 3, 0.2, 2, 0.25, 0.125), (1.7, 2.6, 0.37, 1.4, 0.23, 0.15)])
def test_an_item_that_lost_its_row_or_column_is_refused_whatever_its_name(tmp_path, name, lost, ratios):
    matrix = np.ones((4, 4))
    matrix[np.triu_indices(4, 1)] = ratios
    matrix = matrix / matrix.T
    items = ["Cost", "Speed", "Range", name]
    rows = [["", *items], *([item, *row] for item, row in zip(items, matrix, strict=True))]
    rows = rows[:-1] if lost == "row" else [row[:-1] for row in rows]
    with pytest.raises(loopcheck.InputError, match=f"'{name}' has a .* but no {lost}"):
        loopcheck.load(text(tmp_path, "\n".join(",".join(map(str, row)) for row in rows)))


@pytest.mark.parametrize(
    ("label", "line"),
    [
        ("Weight", (0.5, 0.25, 0.25)),
        ("Total", (5, 2.5, 2.5)),
        ("Rank", (1, 2, 2)),
        ("Average", (1.667, 0.833, 0.833)),
        ("Product", (4, 0.5, 0.5)),
    ],
)
def test_a_margin_that_looks_like_judgments_but_follows_from_them_is_left_out(tmp_path, label, line):
    content = ",a,b,c,{}\na,1,2,2,{}\nb,1/2,1,1,{}\nc,1/2,1,1,{}\n".format(label, *line)
    check(text(tmp_path, content), _={"a": 0.5, "b": 0.25, "c": 0.25})


def test_a_survey_with_a_slip_is_not_left_out_beside_another_table(tmp_path):
    path = book(tmp_path, s={(1, 1): table(CRITERIA)}, t={(1, 1): [["who", "a vs b"], ["Li", -3]]})
    with pytest.raises(loopcheck.InputError, match="must be positive"):
        loopcheck.load(path, "ahp")


# p = 0.5 x + 0.2 y and x = 0.6 p + 0.1 q, with each cluster summing to 1, give x = 4/17.
BODY = [["p", 0, 0, 0.5, 0.2], ["q", 0, 0, 0.5, 0.8], ["x", 0.6, 0.1, 0, 0], ["y", 0.4, 0.9, 0, 0]]


@pytest.mark.parametrize(("down", "across"), [(True, True), (True, False), (False, True)])
def test_clusters_outside_the_nodes(tmp_path, down, across):
    names = ["Aims", None, "Plots", None]
    rows = [[None, None, *names]] * across + [[None, None, *"pqxy"]]
    rows += [[name if down else None, *row] for name, row in zip(names, BODY, strict=True)]
    limit = [[None, *"pqxy"], *([name, *[0.25] * 4] for name in "pqxy")]
    merged = ["C1:D1", "E1:F1", "A3:A4", "A5:A6"] * (down and across)
    path = book(tmp_path, merged, s={(1, 1): [*rows, [None, "Sum", 1, 1, 1, 1]], (10, 2): limit})
    assert kind_of(path) == "anp"
    result = loopcheck.load(path).solve(among="Plots")
    assert result.part.by_cluster["Plots"]["x"] == pytest.approx(4 / 17)
    assert "C11:F14" in " ".join(result.notes)


def test_clusters_that_differ_between_the_axes_are_refused(tmp_path):
    with pytest.raises(loopcheck.InputError, match="'q' is in the cluster 'A' down the side, but in 'B'"):
        anp.read_network(text(tmp_path, ",,A,B,\n,,p,q,x\nA,p,0,1,1\n,q,1,0,0\nB,x,0,0,0\n"))
