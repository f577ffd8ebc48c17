"""A wiki means the same after Prettier, and after the edits that people make to a list."""

import os
import random
import re
import subprocess
import textwrap

import pytest

from workbench.store.wiki.draft import Draft, blank_page
from workbench.store.wiki.lines import Lesson, Row, clean_text, lesson_id
from workbench.store.wiki.markup import escape
from workbench.store.wiki.page import Wiki

# Read before the tests get an environment of their own.
PRETTIER, PATH = os.environ.get("WB_TEST_PRETTIER"), os.environ["PATH"]
RUN, LATER = "2027-01-02/093015-0a1b2c3d", "2027-01-09/111500-7a2f306f"
LINK = f"[[s/raw/{RUN}/summary|2027-01-02]]"
WORDS = [
    *"Use the export before every release and never after __init__.py __all__ *.py **/*.md snake_case _private".split(),
    *r"*very* **bold** _under_ 2*3 * C:\temp\new \d+ $5 AT&T &amp; <div> a<b [x] [a](http://b.c/d) `a_*b*_`".split(),
    *'~/x 50% -r --force - + 1. # > | sep="," ^2 ^ab https://x.y/a_b 导出的时间是UTC，不是北京时间。'.split(),
    "去重",
    "（注意）",
    "`git push --force origin main`",
    "每次发布之前都要先检查导出的文件是否完整而且没有重复的记录",
]
MARKS = [
    *"*_\\`[]()<>!#-+=|~$&;:.{}%^\"' a1时",
    "**",
    "__",
    "``",
    "[ ] ",
    "1) ",
    "&#96;",
    "<!--",
    "-->",
    "[[",
    " ",
    " ",
]
NOTES = """
## My notes

* A long note of my own about *emphasis* and __init__.py, which goes on for long enough to be wrapped twice over.
* 这是一条很长的中文笔记，每次发布之前都要先检查导出的文件是否完整而且没有重复的记录，然后再通知 Berlin 的同事。
* Retire *this* one
* Retract __this__ one, and make sure that it is long enough for a formatter to wrap it somewhere

The staging database is restored every night from a copy. On the production database that customers use, never:

1) drop tables
2) run migrations by hand

__Always check__

+ the time zone

%%
A private aside that is long enough to be wrapped by a formatter once it has joined these three lines.
%%

|Stock|Heat|
|-|-|
|Vinyl|14|
"""


def draft(text=""):
    return Draft(text, None, "s", "s", chinese=False)


def meaning(text):
    page = draft(text)
    lessons = {name: lesson._replace(line=0) for name, lesson in page.lessons.items()}
    return lessons, page.rows, {run: page.cells(run) for run in page.rows}, page.tombstones


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(2, 24)))


def noise(rng):
    return (
        clean_text("".join(rng.choices(MARKS, k=rng.randint(1, 12))) + " " + sentence(rng) * rng.randint(0, 1)) or "x"
    )


def written_page(rng, words=sentence):
    page = draft()
    for number in range(12):
        text, project, run = words(rng), rng.choice(["", "acme"]), f"2027-01-02/0930{number:02}-0a1b2c3d"
        lesson = Lesson(page.free_id(text, project), text, (run,), project, retired=rng.random() < 0.2)
        if rng.random() < 0.5:
            lesson = lesson._replace(runs=(run, f"{LATER}|b"), cues=("_a_", "时区"), at="2027-01-02T09:30:15Z")
        page.put(lesson)
        page.put_row(run, words(rng), words(rng), Row(number % 2, content=rng.choice(["", "ab12"])))
        if rng.random() < 0.1:
            page.retract(lesson, seal_runs=True)
    return page.text()


@pytest.fixture(params=["preserve", "always", "never"])
def prettier(request, tmp_path):
    program = PRETTIER or pytest.skip("WB_TEST_PRETTIER names no Prettier")

    def run(pages):
        paths = [tmp_path / f"{number}.md" for number in range(len(pages))]
        for path, page in zip(paths, pages, strict=True):
            path.write_text(page, encoding="utf-8")
        command = [program, "--no-config", "--prose-wrap", request.param, "--write", *(path.name for path in paths)]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, env={**os.environ, "PATH": PATH})
        return [path.read_text(encoding="utf-8") for path in paths]

    return run


def test_what_wb_writes_means_the_same_after_prettier(prettier):
    rng = random.Random(5)
    pages = [written_page(rng, words) for words in (sentence, noise) for _ in range(6)]
    for page, formatted in zip(pages, prettier(pages), strict=True):
        assert formatted != page
        assert meaning(formatted) == meaning(page), formatted
        edited = draft(formatted)
        for lesson in edited.live():
            edited.put(lesson._replace(retired=True))
        assert {name: one.text for name, one in Wiki(edited.text()).lessons.items() if one.retired} == {
            name: one.text for name, one in Wiki(page).lessons.items()
        }
        assert not Wiki(edited.text()).live()


def test_format_1_lines_mean_the_same_after_prettier(prettier):
    rng = random.Random(6)
    texts = [f"Note {number} {' '.join(rng.choices(WORDS, k=8))}" for number in range(100)]
    texts += ["[ ] is an empty box", "+ means added", "1) comes first", "Keep ***both*** and \\* and \\_"]
    lines = [f"- {escape(text)} {LINK} <!-- wb project=acme --> ^{lesson_id(text, 'acme')}" for text in texts]
    page = "## Lessons\n\n" + "\n".join(lines) + "\n"
    assert [lesson.text for lesson in Wiki(page).live()] == texts
    assert meaning(prettier([page])[0]) == meaning(page)


def test_notes_and_what_was_recorded_about_them_survive_prettier(prettier):
    page = draft(blank_page("s", False) + NOTES)
    retire, retract = (lesson for lesson in page.live() if lesson.text.startswith("Ret"))
    page.put(retire._replace(retired=True))
    page.retract(retract, seal_runs=False)

    def said(text):
        return [lesson.shown.replace("_emphasis_", "*emphasis*") for lesson in Wiki(text).live()]

    assert len(said(page.text())) == 7
    assert said(prettier([page.text()])[0]) == said(page.text())


def each_item(change):
    return lambda page: re.sub(r"(?m)^- .*", lambda item: change(item[0]), page)


def wrapped(indent):
    options = {"break_long_words": False, "break_on_hyphens": False, "subsequent_indent": indent}
    return each_item(lambda item: textwrap.fill(item, 50, **options))


EDITS = {
    "numbered": each_item(lambda item: f"12. {item[2:]}"),
    "boxes": each_item(lambda item: f"- [ ] {item[2:]}"),
    "ticked": each_item(lambda item: f"  * [x] {item[2:]}"),
    "quoted": each_item(lambda item: f"> {item}"),
    "spaced": each_item(lambda item: f"{item}\n"),
    "no ids": each_item(lambda item: item.rpartition(" ^")[0]),
    "id below": each_item(lambda item: "\n^".join(item.rsplit(" ^", 1))),
    "wrapped": wrapped("  "),
    "wrapped flat": wrapped(""),
    "wrapped, no ids": lambda page: wrapped("  ")(EDITS["no ids"](page)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_wiki_means_the_same_after_a_persons_edit(edit):
    rng = random.Random(7)
    # A line that a person starts with one of these is another kind of Markdown block.
    words = [word for word in WORDS if word.isascii() and word not in ("-", "+", "1.", "#", "|", ">")]
    for _ in range(15):
        page = written_page(rng, lambda rng: " ".join(rng.choices(words, k=rng.randint(2, 24))))
        assert meaning(EDITS[edit](page)) == meaning(page), EDITS[edit](page)


def test_without_ids_a_returned_lesson_and_a_retired_note_stay_what_they_were():
    name = lesson_id("Use UTC.")
    page = f"- Mine.\n- ~~Mine.~~ <!-- wb -->\n- ~~Use UTC.~~ {LINK}\n- Use UTC. {LINK} <!-- wb replaces={name} -->\n"
    assert [(lesson.id, lesson.text) for lesson in Wiki(page).live()] == [(f"{name}-2", "Use UTC.")]


def test_a_note_that_cites_a_run_is_still_a_note():
    assert [lesson.note for lesson in Wiki(f"- See {LINK} for why.\n\nAs in {LINK}\n").live()] == [True, True]


def test_a_rewritten_lesson_keeps_its_number_and_what_a_person_put_under_it():
    page = draft(f"3. [x] Use\n   UTC. {LINK}\n   ^ab\n   - my remark\n")
    page.put(page.lessons["ab"]._replace(retired=True))
    assert page.text() == f"3. [x] ~~Use UTC.~~ {LINK} <!-- wb id=ab --> ^ab\n   - my remark\n"


def test_a_merge_of_wrapped_lines_gives_one_lesson():
    later = f"[[s/raw/{LATER}/summary|2027-01-09]]"
    (lesson,) = Wiki(f"- Use UTC for\n  exports. {LINK} ^ab\n  exports. {later} ^ab\n").live()
    assert (lesson.text, lesson.runs) == ("Use UTC for exports.", (RUN, LATER))


def test_chinese_wrapped_between_characters_gains_no_space():
    text = "导出的时间是UTC，不是 北京时间。"
    page = f"- 导出的\n  时间是\n  UTC，不是\n  北京时间。 {LINK} ^{lesson_id(text)}\n- 先去\n  重。\n"
    assert sorted(lesson.text for lesson in Wiki(page).live()) == ["先去重。", text]
