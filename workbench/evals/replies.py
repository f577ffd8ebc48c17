"""What a model answers in evals: as grader, comparator or analyst, and when it writes cases or a description."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, StrictStr, StringConstraints

from workbench.evals.documents import text_of
from workbench.models.replies import ModelReply

Filled = Annotated[str, BeforeValidator(text_of), StringConstraints(min_length=1)]
Score = Literal[1, 2, 3, 4, 5]


def _ask_for_all(schema: dict[str, Any]) -> None:
    schema["required"] = list(schema["properties"])


class _EveryKeyAsked(ModelReply):
    """Every key is asked for, though a reply is accepted without those that have a default."""

    model_config = ConfigDict(json_schema_extra=_ask_for_all)


class GivenVerdict(BaseModel):
    """Evidence comes first, so that the model finds it before it decides. Null says that it cannot tell."""

    model_config = ConfigDict(json_schema_extra=_ask_for_all)
    text: Annotated[str, BeforeValidator(text_of)] = ""
    evidence: Filled
    passed: StrictBool | None


class Suggestion(_EveryKeyAsked):
    reason: str = ""


class EvalFeedback(_EveryKeyAsked):
    model_config = ConfigDict(extra="allow")
    suggestions: list[Suggestion] = Field(default_factory=list)


class GraderReply(_EveryKeyAsked):
    expectations: list[GivenVerdict]
    eval_feedback: EvalFeedback = EvalFeedback()


class Content(ModelReply):
    correctness: Score
    completeness: Score
    accuracy: Score


class Structure(ModelReply):
    organization: Score
    formatting: Score
    usability: Score


class Assessment(_EveryKeyAsked):
    expectations: list[GivenVerdict] = Field(default_factory=list)
    strengths: list[str] = Field(default_factory=list)
    weaknesses: list[str] = Field(default_factory=list)
    content: Content
    structure: Structure


class ComparatorReply(ModelReply):
    a: Assessment = Field(alias="A")
    b: Assessment = Field(alias="B")
    reasoning: Filled
    winner: Annotated[Literal["A", "B", "TIE"], BeforeValidator(lambda said: text_of(said).upper())]


class AnalystReply(ModelReply):
    notes: list[StrictStr]


class Rewritten(ModelReply):
    description: StrictStr


class InventedCases(ModelReply):
    should_trigger: list[StrictStr]
    should_not_trigger: list[StrictStr]
