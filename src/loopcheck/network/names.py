"""The names of the closed-loop model. The axes m, s and d count manufacturers, retailers and markets."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Quantity(NamedTuple):
    axes: str
    latex: str
    meaning: str


VARIABLES = {
    "q_m": Quantity("m", "q_{m}", "new products made"),
    "e": Quantity("m", "e", "emissions cut for each unit"),
    "lambda1": Quantity("m", r"\lambda_{1}", "value of a new product to its maker"),
    "lambda2": Quantity("m", r"\lambda_{2}", "value of a remanufactured product to its maker"),
    "lambda3": Quantity("s", r"\lambda_{3}", "value of a new product to a retailer"),
    "lambda4": Quantity("s", r"\lambda_{4}", "value of a remanufactured product to a retailer"),
    "p_d_n": Quantity("d", "p_{d}^{n}", "market price, new"),
    "p_d_r": Quantity("d", "p_{d}^{r}", "market price, remanufactured"),
    "lambda5": Quantity("d", r"\lambda_{5}", "scarcity value of a used product"),
    "q_ms_n": Quantity("ms", "q_{ms}^{n}", "wholesale flow, new"),
    "q_ms_r": Quantity("ms", "q_{ms}^{r}", "wholesale flow, remanufactured"),
    "q_sd_n": Quantity("sd", "q_{sd}^{n}", "retail flow, new"),
    "q_sd_r": Quantity("sd", "q_{sd}^{r}", "retail flow, remanufactured"),
    "q_md": Quantity("md", "q_{md}", "used products returned"),
}
LINK_PRICES = {
    "p_ms_n": Quantity("ms", "p_{ms}^{n}", "wholesale price, new"),
    "p_ms_r": Quantity("ms", "p_{ms}^{r}", "wholesale price, remanufactured"),
    "p_sd_n": Quantity("sd", "p_{sd}^{n}", "retail price, new"),
    "p_sd_r": Quantity("sd", "p_{sd}^{r}", "retail price, remanufactured"),
    "p_md": Quantity("md", "p_{md}", "price paid for a used product"),
}
QUANTITIES = VARIABLES | LINK_PRICES
TIERS = {"m": "manufacturer", "s": "retailer", "d": "market"}

# Each function of the file: the members that it covers, and what its own names stand for.
_WHOLESALE, _PRICES = {"q_n": "q_ms_n", "q_r": "q_ms_r"}, {"p_n": "p_d_n", "p_r": "p_d_r"}
FUNCTIONS = {
    "production": ("m", {"q": "q_m"}),
    "remanufacturing": ("md", {"q": "q_md"}),
    "wholesale_manufacturer": ("ms", _WHOLESALE),
    "wholesale_retailer": ("ms", _WHOLESALE),
    "retail": ("sd", {"q_n": "q_sd_n", "q_r": "q_sd_r"}),
    "shopping_new": ("sd", {"q": "q_sd_n"}),
    "shopping_remanufactured": ("sd", {"q": "q_sd_r"}),
    "disutility": ("md", {"q": "q_md"}),
    "demand_new": ("d", _PRICES),
    "demand_remanufactured": ("d", _PRICES),
}
WITH_TOTALS = ("disutility", "demand_new", "demand_remanufactured")
TAKEN_AS_GIVEN = ("shopping_new", "shopping_remanufactured", *WITH_TOTALS)
SUBSIDIES = ("beta_m", "beta_d", "theta")
READINGS = ("derived", "printed", "printed-bounded")

# The model's own parameters: whose they are, and their range.
_ANY = (0.0, True, math.inf, "0 or more")
REQUIRED = {
    "beta_m": ("m", _ANY),
    "beta_d": ("d", _ANY),
    "theta": ("m", _ANY),
    "alpha": ("m", (0.0, False, math.inf, "above 0")),
    "r": ("m", (0.0, True, 1.0, "from 0 to 1")),
    "e_m": ("m", _ANY),
    "sigma_h": ("m", (0.0, False, 1.0, "above 0 and at most 1")),
}


def unused_notes(parameters: Sequence[str]) -> list[str]:
    """Say that some parameters have no effect, if there are any."""
    return [f"No formula uses {', '.join(parameters)}, so that has no effect."] if parameters else []
