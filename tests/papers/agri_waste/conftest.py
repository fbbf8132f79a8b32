import pytest

from loopcheck.papers.agri_waste import Study


@pytest.fixture(scope="session")
def study():
    return Study()
