"""Conversations to play through `wb hook`. Every test ends by waiting for the background work that it caused."""

import pytest

from tests.hook.conversations import Talk, settle
from tests.support import make_skill

NOTE = "Revenue in the export is gross, so subtract refunds."


@pytest.fixture(autouse=True)
def no_process_is_left(home):
    yield
    settle()


@pytest.fixture
def talk():
    return Talk()


@pytest.fixture
def alpha(skills):
    """A skill that knows one thing."""
    return make_skill(skills, "alpha", body="BODY_alpha\n", wiki=f"- {NOTE}\n", data_produces=["revenue table"])
