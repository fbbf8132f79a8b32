import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck import anp
from loopcheck.errors import InputError

SEEDS = st.integers(0, 2**32 - 1)


def random_supermatrix(seed, size, sinks=False):
    rng = np.random.default_rng(seed)
    matrix = rng.uniform(0.2, 1, (size, size)) * (rng.random((size, size)) < 0.15)
    matrix[rng.integers(size, size=size), range(size)] += 0.5
    matrix /= matrix.sum(axis=0)
    matrix[:, -1] *= not sinks
    return matrix


@pytest.mark.parametrize(
    ("name", "convention", "expected"),
    [
        ("reducible", "reducible", [0, 0, 0.2857, 0.7143]),
        ("sink", "perron", [0.4458, 0.1345, 0.1000, 0.2051, 0.1147]),
        ("hierarchy", "hierarchy", [0, 0.3, 0.2, 0.31, 0.19]),
    ],
)
def test_the_pyanp_tutorial(cases, name, convention, expected):
    result = anp.solve(anp.read_network(cases / "anp" / f"{name}.csv"))
    assert result.convention == convention
    assert result.vector == pytest.approx(expected, abs=5e-5)


def test_saatys_dam(cases):
    result = anp.solve(anp.read_network(cases / "anp" / "dam.csv"))
    assert result.convention == "cesaro"
    assert 2 * result.vector == pytest.approx([0.241, 0.374, 0.385, 0.223, 0.372, 0.405], abs=5e-4)


def test_saatys_hamburgers(cases):
    shares = anp.solve(anp.read_network(cases / "anp" / "hamburger")).by_cluster["Alternatives"]
    assert list(shares.values()) == pytest.approx([0.5549, 0.2801, 0.1650], abs=2e-4)


@pytest.mark.parametrize(
    ("matrix", "convention", "expected"),
    [
        ([[0.5, 0.25], [0.5, 0.75]], "power", [1 / 3, 2 / 3]),
        ([[0, 0, 1], [0, 0, 0], [1, 1, 0]], "reducible", [0.5, 0, 0.5]),
        ([[0, 1, 1], [0.2, 0, 0], [0.8, 0, 0]], "cesaro", [0.5, 0.1, 0.4]),
        ([[0, 0, 0], [0.7, 1, 0], [0.3, 0, 1]], "reducible-from-sources", [0, 0.7, 0.3]),
        ([[0, 0, 0], [0.5, 0, 0], [0.5, 1, 0]], "hierarchy", [0, 1 / 3, 2 / 3]),
        ([[0.6, 0], [0.4, 0]], "perron", [0.6, 0.4]),
        ([[0.5, 0, 0], [0.5, 0.5, 0], [0, 0.5, 0]], "perron", [0, 0.5, 0.5]),
        ([[1 - 1e-7, 3e-7], [1e-7, 1 - 3e-7]], "power", [0.75, 0.25]),
        ([[0.33, 0.33, 0.33]] * 3, "power", [1 / 3] * 3),
    ],
)
def test_limits_known_by_hand(matrix, convention, expected):
    result = anp.solve(matrix)
    assert result.convention == convention
    assert result.vector == pytest.approx(expected)
    assert anp.audit(expected, result).met.all()


@settings(max_examples=150)
@given(SEEDS, st.integers(1, 9))
def test_the_limit_is_the_average_of_the_powers(seed, size):
    matrix = random_supermatrix(seed, size)
    lazy = np.linalg.matrix_power((matrix + np.eye(size)) / 2, 2**20)  # has the Cesàro limit, with no cycles
    result = anp.solve(matrix)
    assert result.limit.to_numpy() == pytest.approx(lazy, abs=1e-8)
    assert matrix @ result.vector == pytest.approx(result.vector)


@settings(max_examples=150)
@given(SEEDS, st.integers(2, 9))
def test_with_sinks_the_limit_is_an_eigenvector_for_the_spectral_radius(seed, size):
    matrix = random_supermatrix(seed, size, sinks=True)
    result = anp.solve(matrix)
    assert result.vector.sum() == pytest.approx(1)
    assert anp.audit(result.vector, result).met.all()
    if result.convention == "perron":
        radius = abs(np.linalg.eigvals(matrix)).max()
        assert matrix @ result.vector == pytest.approx(radius * result.vector, abs=1e-6)
    else:
        powers = sum(np.linalg.matrix_power(matrix, k) for k in range(1, size + 1))
        assert result.limit.to_numpy() * powers.sum(axis=0) == pytest.approx(powers)


@given(SEEDS, st.integers(2, 8), st.booleans())
def test_the_order_of_the_nodes_does_not_matter(seed, size, sinks):
    matrix, order = random_supermatrix(seed, size, sinks), np.random.default_rng(seed).permutation(size)
    assert anp.solve(matrix[np.ix_(order, order)]).vector == pytest.approx(anp.solve(matrix).vector[order])


def test_absorbing_sinks_keep_what_reaches_them():
    result = anp.solve([[0.5, 0, 0], [0.1, 0, 0], [0.4, 0, 0]], sinks="absorb")
    assert result.vector == pytest.approx([0, 0.2, 0.8])
    assert "Each sink" in result.explanation


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1.5, 0], [-0.5, 1]], "row 2, column A.*negative"),
        ([[0.9, 0.1], [0.5, 0.5]], "sums to 1.4.*transpose"),
        ([[1, 3], [1 / 3, 1]], "loopcheck ahp"),
        ([[0.5, 0.5], [0.4, 0.5]], "sums to 0.9"),
        ([[0, 0], [0, 0]], "all zeros"),
    ],
)
def test_refusals(matrix, message):
    with pytest.raises(InputError, match=message):
        anp.solve(matrix)
