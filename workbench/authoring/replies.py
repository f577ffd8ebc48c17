"""What a model answers to `wb init` and `wb promote`."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt, StrictStr

from workbench.authoring.terms import MAX_TERM
from workbench.models.replies import ModelReply

Term = Annotated[str, Field(max_length=MAX_TERM, strict=True)]


class MetaTerms(ModelReply):
    topics: list[Term]
    product_scope: list[Term]
    data_produces: list[Term]
    data_consumes: list[Term]
    cues: list[Term] = Field(default_factory=list)


class Placement(ModelReply):
    lesson: str
    op: Literal["add", "replace"]
    line: StrictInt
    text: StrictStr


class Placements(ModelReply):
    edits: list[Placement]
