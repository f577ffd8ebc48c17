"""One meaning a name."""

import re
from collections import Counter

from tests.support import ROOT


def test_no_two_public_classes_share_a_name():
    sources = (path.read_text("utf-8") for path in (ROOT / "workbench").rglob("*.py"))
    uses = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert len(uses) > 100
    assert [name for name, times in uses.items() if times > 1] == []
