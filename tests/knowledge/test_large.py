"""What makes a large library quick must change no answer."""

import re

from tests.support import make_skill, read, write


def test_lint_and_the_dashboard_follow_every_change(skills, library):
    folder = make_skill(skills, "a", wiki="- See [[guide]].\n")

    def rules():
        return sorted({one.rule for one in library.lint().findings} & {"dead-link", "secret"})

    assert rules() == rules() == ["dead-link"]
    assert all("See [[guide]]" in read(library.dashboard()) for _ in range(2))
    write(folder / "guide.md", "Here.")
    assert rules() == []
    write(folder / "wiki.md", "- Log in with password=Zx9qL2mPv8Rt.\n")
    assert rules() == rules() == ["secret"]
    assert re.findall(r"See \[\[guide|Log in with|Zx9qL2mPv8Rt", read(library.dashboard())) == ["Log in with"]
    assert not [kept for kept in library.index.column("SELECT value FROM memos") if b"Zx9qL2mPv8Rt" in kept]
