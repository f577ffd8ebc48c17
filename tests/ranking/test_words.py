"""The quick way of cutting text into words gives what the plain one does."""

import random
import re
from itertools import groupby
from unicodedata import normalize

from workbench.ranking.words import is_unspaced, verbatim, words

PIECES = [
    *"，：；（）！？、。’—éİ²Ｃ＋\u0301\u0338\u0e01\u0e31\xa0\u3000\ud800\x00😀_-./=< \n",
    "中文",
    "parseJson",
    "the",
    "42",
]


def test_words_end_at_every_sign_and_where_the_script_changes():
    rng = random.Random(0)
    for text in ("".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(3000)):
        runs = re.findall(r"[^\W_]+", normalize("NFKC", text).replace("C++", "cpp "))
        plain = ["".join(piece) for run in runs for _, piece in groupby(run, is_unspaced)]
        assert verbatim(text) == plain
        assert words(text) == [word for piece in plain for word in words(piece)]
