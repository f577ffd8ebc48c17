"""A scripted model that picks skills by their listed descriptions, so that the true rates are known."""

import json
import re

from tests.scripted_api import listed_skills, strings
from tests.support import write


def write_set(path, yes=(), no=()):
    cases = [{"query": q, "should_trigger": label} for label, queries in ((True, yes), (False, no)) for q in queries]
    return write(path, json.dumps(cases, ensure_ascii=False))


def turn(body):
    return sum(message["role"] == "assistant" for message in body["messages"])


def topic(body):
    """Queries in these tests say `about <word>`."""
    return re.findall(r"\babout <(\w+)>", "\n".join(strings(body["messages"])))[0]


def use(skill):
    return {"tool": "Skill", "input": {"skill": skill}}


def by_description(body):
    """Call the first listed skill whose description has `+word`."""
    fitting = [name for name, line in listed_skills(body) if re.search(rf"\+{topic(body)}\b", line)]
    return use(fitting[0]) if fitting and not turn(body) else {}


def is_trial(body):
    return any(tool["name"] == "Skill" for tool in body.get("tools", []))


def trials(api):
    """The first request of each trial."""
    return [body for body in api.requests if is_trial(body) and not turn(body)]
