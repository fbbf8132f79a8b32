import pytest

from loopcheck.papers.pesticide import Study


@pytest.fixture(scope="session")
def study():
    return Study()


@pytest.fixture(scope="session")
def printed(study):
    return study.printed
