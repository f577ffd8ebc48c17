"""One meaning a name."""

import re
from collections import Counter

from tests.support import ROOT


def defined(pattern):
    sources = (path.read_text("utf-8") for path in (ROOT / "workbench").rglob("*.py"))
    return [name for source in sources for name in re.findall(pattern, source, re.MULTILINE)]


def test_no_public_class_shares_its_name_with_another_or_an_alias():
    aliases = set(defined(r"^([A-Z][a-z]\w*) = "))
    uses = Counter([*defined(r"^class ([A-Z]\w*)"), *aliases])
    assert len(uses) > 100
    assert [name for name, times in uses.items() if times > 1] == []
