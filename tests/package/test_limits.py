import pytest

from loopcheck.limits import within


def stubborn():
    while True:
        try:
            sum(range(1000))
        except Exception:
            continue


def test_work_that_ends_in_time_gives_its_value():
    assert within(60, lambda: 7) == 7


def test_endless_work_is_stopped_though_it_catches_exceptions():
    with pytest.raises(TimeoutError):
        within(0.05, stubborn)


def test_an_inner_limit_does_not_swallow_an_outer_one():
    with pytest.raises(TimeoutError, match=r"0\.05 s"):
        within(0.05, lambda: within(60, stubborn))
