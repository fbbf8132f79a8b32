"""The keys of a sweep file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from loopcheck.errors import InputError
from loopcheck.inputs.documents import Schema


class Interval(Schema):
    start: Any = Field(alias="from")
    stop: Any = Field(alias="to")
    scale: Literal["linear", "log"] = "linear"


class Range(Interval):
    step: Any = None
    count: int | None = Field(None, ge=2)


class Sample(Schema):
    size: int = Field(ge=1)
    seed: int = Field(0, ge=0)
    ranges: dict[str, Interval] = Field(min_length=1)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


def _values(value: Any) -> Any:
    if isinstance(value, str):
        raise InputError(f"'{value[:60]}' is not a list", "Write [1, 2, 3], or {from: 1, to: 3, step: 1}")
    return _listed(value)


Axis = Annotated[
    Annotated[Range, Tag("a range")] | Annotated[list[Any], BeforeValidator(_values), Tag("a list")],
    Discriminator(lambda value: "a range" if isinstance(value, dict) else "a list"),
]


class Reading(Schema):
    kind: str | None = None
    encoding: str | None = None
    dates: str | None = None


class SweepFile(Schema):
    notebook: str | None = None
    model: str | None = None
    read_as: Reading = Field(default_factory=Reading)
    files: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)
    points: list[dict[str, Any]] | None = Field(None, min_length=1)
    grid: dict[str, Axis] | None = None
    sample: Sample | None = None
    fixed: dict[str, Any] | None = None
    timeout: float | None = Field(None, gt=0, le=1e7)
