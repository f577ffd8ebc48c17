import json

import pytest

from tests.support import make_skill, reply_for

ADD = {"op": "add", "text": "Convert the export from UTC first.", "quote": "was in UTC"}


@pytest.fixture
def run(skills, library):
    make_skill(skills, "a", wiki="- A note.\n")
    return library.archive("a", "Count by day.", "The export was in UTC.")


@pytest.fixture
def reply(run):
    """The text of a reply to `run` that adds one lesson; `changes` go into its edit."""
    return lambda **changes: json.dumps(reply_for(run, ADD | changes), ensure_ascii=False)
