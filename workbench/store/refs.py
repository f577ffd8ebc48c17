"""How a lesson is named away from its page: `report^ddec2052`, or on a private page `@me^1a2b3c4d`."""


def ref_to(lesson_id: str, skill: str, scope: str) -> str:
    return f"@{scope}^{lesson_id}" if scope else f"{skill}^{lesson_id}"


def page_of(ref: str) -> str:
    """Nothing, for a bare id."""
    return ref.strip().rpartition("^")[0]


def first_id(lesson_id: str) -> str:
    """The digest of its first wording, which a lesson keeps when it is undone, revived or moved."""
    return lesson_id.partition("-")[0]


def id_of(ref: str) -> str:
    return ref.strip().rpartition("^")[2]
