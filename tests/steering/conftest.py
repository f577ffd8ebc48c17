import pytest

from tests.support import make_skill


@pytest.fixture
def report(skills):
    make_skill(skills, "slides", "Builds slide decks for presentations.")
    return make_skill(skills, "report", "Writes the weekly sales report from the revenue export.")
