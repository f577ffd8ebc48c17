"""Every page says everything in both languages."""

import re
import tomllib

import pytest

from tests.support import ROOT, read

SHARED = ROOT / "workbench/web/words.toml"
FILES = [*ROOT.glob("workbench/**/words.toml"), ROOT / "eval-viewer/words.toml"]
USE = r'(?:\bword\(|\bsay\((?:\w+(?:\("\w+"\))?, )?|data-(?:word|label|hint)=)"([\w ]*\w)"'


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.parent.name)
def test_each_word_has_both_languages_with_the_same_values(path):
    for name, (english, chinese) in tomllib.loads(read(path)).items():
        assert english and chinese, name
        assert sorted(re.findall(r"{\d}", english)) == sorted(re.findall(r"{\d}", chinese)), name


@pytest.mark.parametrize("path", [path for path in FILES if path != SHARED], ids=lambda path: path.parent.name)
def test_each_word_that_a_page_names_exists(path):
    sources = [file for pattern in ("*.js", "*.html*") for file in path.parent.glob(pattern)]
    used = {name for file in sources for name in re.findall(USE, read(file))}
    assert used and used <= (tomllib.loads(read(SHARED)) | tomllib.loads(read(path))).keys()
