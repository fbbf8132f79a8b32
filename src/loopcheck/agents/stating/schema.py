"""The keys of the file `model: agents`."""

from __future__ import annotations

from typing import Any, ClassVar, Literal

import pydantic

from loopcheck.errors import InputError
from loopcheck.inputs.documents import Schema


class _Part(Schema):
    bare: ClassVar[str] = ""  # the key that a formula on its own stands for

    @pydantic.model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        return {} if given is None else {cls.bare: given} if cls.bare and isinstance(given, str) else given


class Bounded(_Part):
    """What every unknown may have."""

    lower: Any = 0
    upper: Any = None
    start: Any = 1
    where: str | None = None


class ChoiceKeys(Bounded):
    """One thing that an agent chooses."""

    stage: Any = None


class VariableKeys(Bounded):
    """An unknown that nobody chooses."""

    bare: ClassVar[str] = "condition"
    condition: Any


class TradeKeys(Bounded):
    """A flow that two agents choose."""

    seller: str
    buyer: str
    price: str


class _Sections(_Part):
    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _section(cls, given: Any, field: pydantic.ValidationInfo) -> Any:
        if field.field_name == "chooses" and isinstance(given, str | list):
            listed = [given] if isinstance(given, str) else [str(each) for each in given]
            if len(set(listed)) < len(listed):
                raise InputError("a choice is listed twice", "Keep one")
            return {name: {} for name in listed}
        return {} if given is None and cls.model_fields[str(field.field_name)].default_factory else given


class AgentKeys(_Sections):
    """An agent's problem."""

    stage: Any = 1
    chooses: dict[str, ChoiceKeys] = pydantic.Field(default_factory=dict)
    maximises: Any = None
    minimises: Any = None
    maximizes: Any = None
    minimizes: Any = None
    subject_to: dict[str, str] = pydantic.Field(default_factory=dict)


class AgentsFile(_Sections):
    """The whole file."""

    model: Literal["agents"] = "agents"
    sets: dict[str, Any] = pydantic.Field(default_factory=dict)
    parameters: dict[str, Any] = pydantic.Field(default_factory=dict)
    define: dict[str, Any] = pydantic.Field(default_factory=dict)
    given: dict[str, Any] = pydantic.Field(default_factory=dict)
    agents: dict[str, AgentKeys] = pydantic.Field(default_factory=dict)
    trades: dict[str, TradeKeys] = pydantic.Field(default_factory=dict)
    variables: dict[str, VariableKeys] = pydantic.Field(default_factory=dict)
    shared: dict[str, str] = pydantic.Field(default_factory=dict)
