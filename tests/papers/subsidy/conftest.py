import pytest
from scipy.optimize import fsolve

from loopcheck.papers.subsidy import Study


@pytest.fixture(scope="session")
def study():
    return Study()


def _by_hand(beta_m=0, beta_d=0, theta=0, alpha=0.5, r=0.2, sigma_h=0.95, sigma_r=0.85):
    """Solve the example without the library: by symmetry it is four equations in four unknowns."""

    def state(unknowns):
        new, back, p_n, p_r = unknowns
        remade, output = sigma_h * back, 2 * (new + r * sigma_h * back)
        e, link, bother = min(1, theta * output / alpha), 0.5 * (new + remade) + 0.5, 2 * back + 3
        value_n = 4 * new + 0.2 - theta * e
        value_r = (bother - beta_d + 0.5 * sigma_r**2 * back + sigma_r) / sigma_h - theta * r * e - beta_m
        gaps = [
            value_n + 3 * link + 0.15 * new**2 + 1 - p_n,
            value_r + 3 * link + 0.15 * remade**2 + 1 - p_r,
            2 * new - (60 - 0.7 * p_n + 0.3 * p_r),
            2 * remade - (45 - 0.7 * p_r + 0.3 * p_n),
        ]
        load = new + remade
        # Each firm's profit is the area between its marginal and average costs, less its fixed costs.
        maker = 0.5 * load**2 + 4 * new**2 + 0.5 * (sigma_r * back) ** 2 - 5 - alpha * e**2 / 2
        return gaps, {
            "q_ms_n": new,
            "q_ms_r": remade,
            "q_md": back,
            "recycling_rate": back / load,
            "e": e,
            "emissions": 2 * (1 - e) * output,
            "manufacturer_profit": maker,
            "retailer_profit": load**2,
            "total_profit": 2 * (maker + load**2),
            "p_ms_n": value_n + link,
            "p_ms_r": value_r + link,
            "p_sd_n": value_n + 3 * link,
            "p_sd_r": value_r + 3 * link,
            "p_d_n": p_n,
            "p_d_r": p_r,
            "p_md": bother - beta_d,
            "returns": 4 * back,
            "outlay": 2 * theta * e * output + 4 * back * (beta_d + sigma_h * beta_m),
        }

    return state(fsolve(lambda unknowns: state(unknowns)[0], [10, 10, 80, 70], xtol=1e-11))[1]


@pytest.fixture(scope="session")
def by_hand():
    return _by_hand
