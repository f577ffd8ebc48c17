"""What a model answers to `wb init` and `wb promote`."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt, StrictStr

from workbench.authoring.terms import MAX_TERM
from workbench.models.replies import ModelReply

_ShortText = Annotated[str, Field(max_length=MAX_TERM, strict=True)]


class MetaTerms(ModelReply):
    topics: list[_ShortText]
    product_scope: list[_ShortText]
    data_produces: list[_ShortText]
    data_consumes: list[_ShortText]
    cues: list[_ShortText] = Field(default_factory=list)


class Placement(ModelReply):
    lesson: str
    op: Literal["add", "replace"]
    line: StrictInt
    text: StrictStr


class Placements(ModelReply):
    edits: list[Placement]
