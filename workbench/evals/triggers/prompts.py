"""What is asked of a model: a better description, and more cases. Its replies are checked before they are used."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.base.secrets import redact
from workbench.base.templates import render
from workbench.base.text import clip, fold, one_line, shorten
from workbench.evals.replies import InventedCases, Rewritten
from workbench.evals.triggers.eval_set import Case
from workbench.evals.triggers.lineup import Lineup
from workbench.evals.triggers.scores import Result
from workbench.models import BadReply, Model
from workbench.skills.parse import MAX_DESCRIPTION
from workbench.skills.records import Skill

MAX_BODY = 8000
MAX_EXAMPLES = 60
MAX_QUERY = 1000
# A private request shorter than this is a phrase that anyone might use.
QUOTABLE_BYTES = 40


def rewrite(
    model: Model, lineup: Lineup, attempts: Mapping[str, Sequence[Result]], best: str, private: Sequence[str]
) -> str:
    """A description that should do better than `best`, given how each of the `attempts` did on the training set."""

    def check(reply: Rewritten) -> str:
        description = one_line(reply.description)
        if not 0 < len(description) <= MAX_DESCRIPTION:
            raise BadReply(f"the description has {len(description)} characters; it must have 1 to {MAX_DESCRIPTION}")
        if any(bracket in description and bracket not in lineup.skill.description for bracket in "<>"):
            raise BadReply("the description has an angle bracket, which some clients refuse")
        if any(len(query.encode()) >= QUOTABLE_BYTES and fold(query) in fold(description) for query in private):
            raise BadReply("the description quotes a private request; say in general words what it asks for")
        return description

    rivals = dict.fromkeys(name for result in attempts[best] for name in result["fired_instead"])
    material = {
        "skill": _about(lineup.name, lineup.skill),
        "best": {"description": best, **_marks(attempts[best]), "passed": _examples(attempts[best], True)},
        "other_attempts": [{"description": text, **_marks(seen)} for text, seen in attempts.items() if text != best],
        "rivals": {name: clip(lineup.description_of(name), MAX_DESCRIPTION) for name in rivals},
    }
    system = render(__file__, "rewrite.md.j2", limit=MAX_DESCRIPTION)
    return model.ask(system, _as_json(material), Rewritten, check)


def invent_cases(
    model: Model,
    name: str,
    skill: Skill,
    neighbours: Mapping[str, str],
    known: Sequence[Case],
    wanted: Mapping[bool, int],
) -> list[Case]:
    """Up to `wanted` new cases of each label. The model is shown no private case, so it cannot reword one."""
    keys = {True: "should_trigger", False: "should_not_trigger"}

    def check(reply: InventedCases) -> list[Case]:
        seen, cases = {fold(case.query) for case in known}, []
        for label, key in keys.items():
            new: dict[str, str] = {}
            for query in getattr(reply, key):
                if query and fold(query) not in seen:
                    new.setdefault(fold(query), query)
            if wanted[label] and not new:
                raise BadReply(f'"{key}" has no new request')
            seen |= new.keys()
            cases += [Case(query, label) for query in new.values()][: wanted[label]]
        return cases

    shared = [case for case in known if not case.private][:MAX_EXAMPLES]
    material = {
        "skill": _about(name, skill) | {"description": skill.description},
        "neighbours": {other: clip(description, MAX_DESCRIPTION) for other, description in neighbours.items()},
        "existing": [{"query": shorten(c.query, MAX_QUERY), "should_trigger": c.should_trigger} for c in shared],
        "wanted": {key: wanted[label] for label, key in keys.items()},
    }
    return model.ask(render(__file__, "cases.md.j2"), _as_json(material), InventedCases, check)


def _about(name: str, skill: Skill) -> dict[str, str]:
    return {"name": name, "instructions": shorten(skill.body, MAX_BODY)}


def _marks(results: Sequence[Result]) -> dict[str, Any]:
    return {"failed": _examples(results, False), "not_tried": sum(result["pass"] is None for result in results)}


def _examples(results: Sequence[Result], passed: bool) -> list[dict[str, Any]]:
    return [
        {
            "query": shorten(result["query"], MAX_QUERY),
            "should_trigger": result["should_trigger"],
            "triggered": f"{result['triggers']} of {result['runs']} times",
            "fired_instead": list(result["fired_instead"]),
        }
        for result in results
        if result["pass"] is passed
    ][:MAX_EXAMPLES]


def _as_json(material: dict[str, Any]) -> str:
    """As JSON, no text in the material can pass for the frame around it. Secrets are easier to find before quoting."""
    return json.dumps(_redacted(material), ensure_ascii=False, indent=1)


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value
