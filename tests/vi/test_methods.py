import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog, lsq_linear

from loopcheck import vi
from loopcheck.errors import InputError, SolveError

# Kojima and Shindo (1986): two solutions, the first of them degenerate.
KOJIMA_SHINDO = ([6**0.5 / 2, 0, 0, 0.5], [1, 0, 3, 0])


def kojima_shindo(x):
    a, b, c, d = x
    return [
        3 * a**2 + 2 * a * b + 2 * b**2 + c + 3 * d - 6,
        2 * a**2 + a + b**2 + 10 * c + 2 * d - 2,
        3 * a**2 + a * b + 2 * b**2 + 2 * c + 9 * d - 9,
        a**2 + 3 * b**2 + 2 * c + 3 * d - 3,
    ]


def is_kojima_shindo(x):
    return any(np.allclose(x, known, atol=1e-5) for known in KOJIMA_SHINDO)


@pytest.mark.parametrize("method", ["newton", "projection"])
@pytest.mark.parametrize("start", [0, 1, 100])
def test_kojima_shindo(start, method):
    assert is_kojima_shindo(vi.solve(vi.Problem(kojima_shindo, [start] * 4), method).require().x)


@pytest.mark.parametrize("start", [0, 1, 100])
def test_kojima_shindo_from_its_file(cases, start):
    problem = vi.load(cases / "complementarity" / "kojima-shindo.yml").problem()
    assert is_kojima_shindo(vi.solve(problem, start=start).require().x)


@given(st.lists(st.floats(0, 1000), min_size=4, max_size=4))
def test_kojima_shindo_from_anywhere(start):
    assert is_kojima_shindo(vi.solve(vi.Problem(kojima_shindo, start)).require().x)


@pytest.mark.parametrize("method", vi.METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_bounded_least_squares(seed, method):
    generator = np.random.default_rng(seed)
    a, b = generator.normal(size=(14, 6)), 5 * generator.normal(size=14)
    lower, upper = generator.choice([-np.inf, -0.5, 0], 6), generator.choice([0.3, 1, np.inf], 6)
    solution = vi.solve(vi.Problem(lambda x: a.T @ (a @ x - b), np.ones(6), lower, upper), method)
    assert solution.require().x == pytest.approx(lsq_linear(a, b, (lower, upper), "bvls").x, abs=1e-5)


@given(st.integers(0, 10**6))
def test_a_planted_solution_of_a_singular_monotone_problem_is_matched(seed):
    generator = np.random.default_rng(seed)
    root, skew = generator.normal(size=(2, 8)), generator.normal(size=(8, 8)) * generator.integers(2)
    matrix = root.T @ root + skew - skew.T
    kind = generator.integers(3, size=8)  # positive, pressed against zero, or degenerate
    planted, slack = generator.uniform(0, 5, (2, 8)) * [kind == 0, kind == 1]
    problem = vi.Problem(lambda x: matrix @ (x - planted) + slack, np.ones(8), jacobian=lambda _: matrix)
    solution = vi.solve(problem).require()
    assert root @ solution.x == pytest.approx(root @ planted, abs=1e-3)  # the same at every solution
    assert solution.checks.monotone


@pytest.mark.parametrize(
    ("function", "start", "lower", "answer"),
    [
        (lambda x: np.log(x) - 1, 0, 0, np.e),
        (lambda x: 2 - 1 / np.sqrt(x), 0, 0, 0.25),
        (lambda x: 1 + 1 / np.sqrt(x), 5, 0, 0),
        (lambda x: np.sqrt(x) + 1, 5, 0, 0),
        (lambda x: np.log(x - 20), 1, 0, 21),
        (lambda x: np.exp(x) - 2, 800, 0, np.log(2)),
        (lambda x: np.arctan(x - 3), 100, -np.inf, 3),
        (lambda x: x**3 - 2 * x + 2, 0, -np.inf, -1.769292),  # plain Newton cycles between 0 and 1
        (lambda x: (x - 1) ** 2 - 1.01, 0, 0, 1 + 1.01**0.5),  # Billups: a dip in the residual at 0
        (lambda x: 1e-6 * x - 3, 1, 0, 3e6),
    ],
)
def test_newton_copes_with_awkward_functions_and_starts(function, start, lower, answer):
    assert vi.solve(vi.Problem(function, [start], lower)).require().x[0] == pytest.approx(answer, 1e-6, 1e-5)


def test_a_large_sparse_obstacle_problem():
    size = 4000
    matrix = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size, size)) * size
    problem = vi.Problem(lambda x: matrix @ x - 8 / size, np.zeros(size), 0, 0.25, jacobian=lambda _: matrix)
    solution = vi.solve(problem, tolerance=1e-9).require()
    t = np.linspace(0, 1, size + 2)[1:-1]
    assert solution.x == pytest.approx(0.25 - 4 * np.maximum(0.25 - np.minimum(t, 1 - t), 0) ** 2, abs=1e-3)
    assert solution.checks == vi.Checks(True, ())


@pytest.mark.parametrize("method", vi.METHODS)
@pytest.mark.parametrize("function", [lambda x: -1 - x, lambda x: 0 * x - 1, lambda x: np.log(-1 - x)])
def test_no_solution_is_never_passed_off(function, method):
    problem = vi.Problem(lambda x: [x[0] - 1, function(x[1])], [1, 1], names=["fine", "lost"])
    solution = vi.solve(problem, method, max_iterations=300)
    assert (solution.status, solution.worst()[0]["variable"]) == ("not-converged", "lost")
    with pytest.raises(SolveError, match="lost"):
        solution.require()


def test_a_huge_variable_does_not_hide_its_condition():
    assert vi.Problem(lambda x: 0 * x - 1, [1]).residual([1e20]) == 1


def test_a_fixed_step_that_stands_still_has_not_converged():
    solution = vi.solve(
        vi.Problem(lambda x: 300 * (x - 0.5), [1.0], upper=1), "fixed-step", least_change=1e-6
    )
    assert not solution.converged
    assert "stopped moving" in solution.reason


def test_the_fixed_step_is_the_extragradient_step():
    solution = vi.solve(vi.Problem(lambda x: 2 * x - 6, [1.0]), "fixed-step", step=0.1, max_iterations=1)
    assert solution.x[0] == pytest.approx(1 - 0.1 * (2 * 1.4 - 6))
    assert solution.history == pytest.approx([4, 3.36])


def test_a_warm_start_saves_steps_and_progress_sees_them():
    seen, problem = [], vi.Problem(kojima_shindo, [100] * 4)
    cold = vi.solve(problem, progress=lambda iteration, _: seen.append(iteration))
    assert vi.solve(problem, start=cold.x * 1.01).iterations <= 3 < len(seen)


def test_the_audit_names_what_is_broken():
    table = vi.audit(vi.Problem(lambda x: x - [1, -1, 9], [0] * 3, 0, 5, names="abc"), [1, 2, 5])
    assert table[["variable", "violation", "verdict"]].values.tolist() == [
        ["a", 0, "holds"],
        ["b", 2, "broken"],
        ["c", 0, "holds"],
    ]


@pytest.mark.parametrize(
    ("function", "monotone", "not_unique"),
    [
        (lambda x: [x[0] + x[1] - 2, x[0] + x[1] - 2, x[2] - 1], True, ("a", "b")),
        (lambda x: [x[0] + x[1], x[0] + x[1], x[2] - 1], True, ()),  # singular, but the bounds decide
        (lambda x: [x[1] - 1, 1 - x[0], 0], True, ("c",)),
        (lambda x: [x[0] + 3 * x[1] - 4, x[1] - 1, x[2] + 1], False, ()),
    ],
)
def test_checks(function, monotone, not_unique):
    solution = vi.solve(vi.Problem(function, [0, 0, 0], names="abc"))
    assert solution.checks == vi.Checks(monotone, not_unique)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vi.Problem(abs, []), "no variables"),
        (lambda: vi.Problem(abs, [1, 1], [0, 0, 0]), "lower has shape"),
        (lambda: vi.Problem(abs, [1], 2, 1), "No value of x"),
        (lambda: vi.solve(vi.Problem(lambda x: [1, 2], [1])), "returns shape"),
        (lambda: vi.solve(vi.Problem(abs, [1]), "neuton"), "Did you mean 'newton'"),
        (lambda: vi.solve(vi.Problem(abs, [1]), tolerance=float("nan")), "tolerance"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


@given(st.integers(0, 10**6))
def test_what_is_not_unique_matches_linear_programmes(seed):
    """The solutions of a monotone linear problem form a polyhedron; x is often on its edge."""
    generator = np.random.default_rng(seed)
    n = generator.integers(2, 7)
    root, skew = generator.integers(-1, 2, (n, generator.integers(3))), generator.integers(-2, 3, (n, n)) // 2
    matrix, kind = 1.0 * (root @ root.T + skew - skew.T), generator.integers(0, 3, n)
    x = 1.0 * (kind == 0)
    offset = (kind == 1) - matrix @ x
    fixed = np.vstack([matrix + matrix.T, offset])
    ends = [linprog(aim, -matrix, offset, fixed, fixed @ x, (0, 5)).x for aim in (*np.eye(n), *-np.eye(n))]
    expected = tuple(f"x[{i}]" for i in np.flatnonzero(np.ptp(ends, axis=0) > 1e-6))
    problem = vi.Problem(lambda z: matrix @ z + offset, x, jacobian=lambda _: matrix)
    assert vi.solve(problem).checks.not_unique == expected
