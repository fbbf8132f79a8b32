"""What the chapter calls its subsidies and outcomes."""

SUBSIDIES = {"beta_d": "consumer", "beta_m": "remanufacturing", "theta": "carbon"}
LETTERS = {"beta_d": "βd", "beta_m": "βm", "theta": "θ"}
MATHS = {"beta_d": r"$\beta_d$", "beta_m": r"$\beta_m$", "theta": r"$\theta$"}

# Flows and prices are those of one link, and profits those of one firm, unless the name says otherwise.
OUTCOMES = {
    "q_ms_n": "new units",
    "q_ms_r": "remanufactured units",
    "q_md": "returns",
    "recycling_rate": "recycling rate",
    "e": "abatement",
    "emissions": "emissions",
    "manufacturer_profit": "manufacturer's profit",
    "retailer_profit": "retailer's profit",
    "total_profit": "total profit",
    "p_ms_n": "new wholesale price",
    "p_ms_r": "remanufactured wholesale price",
    "p_sd_n": "new retail price",
    "p_sd_r": "remanufactured retail price",
    "p_d_n": "new market price",
    "p_d_r": "remanufactured market price",
    "p_md": "recycling price",
    "outlay": "government outlay",
}

UNITS = {
    **dict.fromkeys(("q_ms_n", "q_ms_r", "q_md"), "units a link"),
    "recycling_rate": "share of sales",
    "e": "CO₂e a unit",
    "emissions": "CO₂e",
    **dict.fromkeys(("manufacturer_profit", "retailer_profit", "total_profit", "outlay"), "money"),
    **{name: "money a unit" for name in OUTCOMES if name.startswith("p_")},
}

# The text names Figure 4's panels only in groups, a-f and g-i; this is the order in which it discusses them.
FIGURE_4 = dict(zip("abcdefghi", OUTCOMES, strict=False))
