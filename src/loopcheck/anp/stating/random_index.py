"""The consistency index of random judgments, against which a matrix's own is measured."""

from loopcheck.errors import unknown_name

#: The random index for 1 to 15 items, in each of Saaty's tables.
RANDOM_INDEX = {
    "saaty-2005": (0, 0, 0.52, 0.89, 1.11, 1.25, 1.35, 1.40, 1.45, 1.49, 1.52, 1.54, 1.56, 1.58, 1.59),
    "saaty-1980": (0, 0, 0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59),
}
DEFAULT_TABLE = "saaty-2005"
CR_LIMIT = 0.1


def look_up(size: int, table: str) -> tuple[float, str]:
    """Return the random index for `size` items and the name of its source.

    Past the tables' end it follows Alonso and Lamata's line for the mean eigenvalue, 2.7699 n - 4.3513.
    """
    if table not in RANDOM_INDEX:
        raise unknown_name("random index", table, RANDOM_INDEX)
    if size <= len(RANDOM_INDEX[table]):
        return RANDOM_INDEX[table][size - 1], table
    return (1.7699 * size - 4.3513) / (size - 1), "alonso-lamata"


def consistency_ratio(lambda_max: float, size: int, table: str) -> float:
    """Return CR = (lambda_max - n) / (n - 1) / RI, which is 0 for one or two items."""
    index = look_up(size, table)[0]
    excess = lambda_max - size
    return excess / (size - 1) / index if index and excess > 1e-11 * size else 0.0
