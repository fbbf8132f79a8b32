import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopcheck.errors import InputError
from loopcheck.inputs.tabular.tables import Column, open_tables


@pytest.fixture
def read(text_file, tmp_path):
    def dates(*cells, order=None):
        text_file("\n".join(["date;n", *(f"{cell};1" for cell in cells)]))
        table = open_tables(tmp_path, dates=order).read("table", [Column("date", "date")])
        return [stamp.date() for stamp in table.frame.date]

    return dates


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-02-01", "2024/2/1", "2024.02.01", "20240201", "2024年2月1日", "01.02.2024", "45323"),
        *("1 Feb 2024", "Feb 1, 2024", "1st February 2024", "01-Feb-24", "Thursday, 1 February 2024"),
        *("2024-02-01 23:59", "2024-02-01T23:30:00-05:00", "2024-02-01T08:00:00Z"),
    ],
)
def test_usual_spellings(read, cell):
    assert read(cell) == [dt.date(2024, 2, 1)]


def test_the_column_settles_the_order(read):
    assert read("01/02/2024", "31/01/2024")[0] == dt.date(2024, 2, 1)
    assert read("1/2/2024", "1/31/2024 3:15 PM")[0] == dt.date(2024, 1, 2)


def test_the_remedy_for_an_ambiguous_date_works(read):
    with pytest.raises(InputError, match=r"row 2.*1 February 2024 or 2 January 2024.*--dates day-first"):
        read("01/02/2024", "2024-03-31")
    assert read("01/02/2024", order="day-first") == [dt.date(2024, 2, 1)]
    assert read("01/02/2024", order="month-first") == [dt.date(2024, 1, 2)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-02-30"], "not a date"),
        (["soon"], "not a date"),
        (["31/01/2024", "01/31/2024"], "row 3.*order"),
    ],
)
def test_bad_dates(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(*cells)


def test_a_workbooks_own_dates(workbook):
    path = workbook(t=[["date"], [dt.datetime(2024, 2, 1, 9, 30)], [dt.date(2024, 2, 1)], [45323]])
    dates = open_tables(path).read("t", [Column("date", "date")]).frame.date
    assert {stamp.date() for stamp in dates} == {dt.date(2024, 2, 1)}


@given(
    st.lists(st.dates(dt.date(1990, 1, 1), dt.date(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y-%m-%d", "%d.%m.%Y", "%d %b %Y"]),
)
def test_a_date_is_read_right_or_refused(read, dates, spelling):
    try:
        assert read(*(date.strftime(spelling) for date in dates)) == dates
    except InputError as error:
        assert "could be" in error.cause
