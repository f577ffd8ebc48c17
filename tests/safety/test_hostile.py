"""Secrets stay out, and text stays text."""

import os

import pytest

from tests.scripted_api import structured
from tests.support import learn, make_skill, read, reply_for, served, snapshot, write
from workbench import WorkbenchError


def fake_key():
    return "sk-" + "ant-api03-" + os.urandom(24).hex()


def test_secrets_reach_no_file_folder_name_index_or_model(wb, api, skills, home, tmp_path):
    make_skill(skills, "a")
    key, password, commit = fake_key(), "Zq" + os.urandom(5).hex() + "!", os.urandom(20).hex()
    text = f"密钥{key}可用。密码：{password} <private>my diary</private> commit {commit} in /srv/app/main.py"
    attachment = write(tmp_path / f"{key}.env", f"KEY={key}\n")
    options = ["--input", text, "--summary", f"- {text}", "--topic", f"用{key}登录", "--attach", attachment]
    run = wb.json("archive", "a", *options)
    wb("compile-wiki", "a", "--backend", "offline")
    wb("match", "commit")
    row = {"run": run["run"], "topic": key, "conclusion": f"password={password}"}
    edit = {"op": "add", "run": run["run"], "text": f"Use {key}.", "quote": f"commit {commit}"}
    reply = {"runs": [row], "edits": [edit]}
    api.rules = lambda body: structured(reply, body)
    wb("compile-wiki", "a")
    stored = "".join(name + data.decode(errors="replace") for name, data in snapshot(home).items()) + api.sent()
    assert [secret for secret in (key[-20:], password, password.lower()[:-1], "diary") if secret in stored] == []
    assert f"commit {commit} in /srv/app/main.py" in read(skills / "a/wiki.md")


def test_a_hand_made_runs_secrets_go_no_further(wb, api, skills, library, home):
    key, folder = fake_key(), make_skill(skills, "a")
    for name in ("input.md", "summary.md", "notes.txt"):
        write(folder / "raw/2026-01-01" / name, f"- Log in with {key} first.\n")
    wb("compile-wiki", "a", "--backend", "offline")
    api.rules = lambda body: structured(reply_for(library.runs("a")[0]), body)
    wb("compile-wiki", "a")
    kept = b"".join(snapshot(home / ".skill-workbench").values()).decode(errors="replace")
    assert key[-20:] not in kept + api.sent() + read(folder / "wiki.md")
    assert served(library, "a") == ["Log in with [REDACTED] first."]


def test_a_secret_written_into_a_wiki_is_not_served(skills, library):
    make_skill(skills, "a", wiki=f"- Use {fake_key()} here.\n")
    assert served(library, "a") == ["Use [REDACTED] here."]


@pytest.mark.parametrize(
    "topic", ["../../../out", "/etc/x", "..\\..\\x", "a|b\n- forged ^1", "[[x]]#^", "长" * 500, "."]
)
def test_a_topic_stays_in_its_folder_and_its_cell(skills, library, topic):
    folder = make_skill(skills, "a")
    run = learn(library, "a", "One.", topic=topic)
    assert run.path.resolve().parent.parent == folder / "raw"
    assert served(library, "a") == ["One."]
    assert read(folder / "wiki.md").splitlines()[-1].replace("\\|", "").count("|") == 5
    assert library.entry("a").pending == 0


@pytest.mark.parametrize("name", ["a|b", "x]] ^y", "#1 (new)", "raw", "50%", "技能 一"])
def test_a_skills_folder_name_cannot_break_its_wiki(tmp_path, name):
    from workbench import Library

    library = Library(make_skill(tmp_path / "library", name) if name == "raw" else make_skill(tmp_path, name).parent)
    learn(library, name, "One.")
    assert (served(library, name), library.entry(name).pending) == (["One."], 0)


def test_a_name_cannot_reach_outside_the_library(wb, skills, tmp_path):
    make_skill(skills, "a")
    outside = make_skill(tmp_path, "outside")
    for name in (outside, os.path.relpath(outside, skills), ".."):
        wb("archive", name, "--input", "x", code=1)
    assert list(snapshot(outside)) == ["SKILL.md"]


def test_links_in_a_skill_lead_no_write_and_no_read_outside(skills, library, tmp_path):
    folder, outside = make_skill(skills, "a"), write(tmp_path / "outside/2026-01-01/summary.md", "- Outside.").parent
    (folder / "raw").symlink_to(outside.parent)
    with pytest.raises(WorkbenchError, match="links out"):
        library.archive("a", "x")
    assert library.runs("a") == []
    (folder / "raw").unlink()
    write(folder / "raw/2026-01-02/input.md", "x")
    (folder / "raw/2026-01-02/summary.md").symlink_to(outside / "summary.md")
    (folder / "raw/2026-01-01").symlink_to(outside)
    (folder / ".gitattributes").symlink_to(outside / "summary.md")
    with pytest.raises(WorkbenchError, match="links out"):
        library.archive("a", "x", date="2026-01-01")
    library.compile_wiki("a", "offline")
    assert served(library, "a") == []
    assert snapshot(outside) == {"summary.md": b"- Outside."}


def test_a_symlinked_wiki_stays_a_symlink(skills, library, home):
    folder, note = make_skill(skills, "a"), write(home / "vault/Pricing notes.md", "- Mine.\n")
    (folder / "wiki.md").symlink_to(note)
    learn(library, "a", "New.")
    assert (folder / "wiki.md").is_symlink()
    assert "New." in read(note)
    assert sorted(served(library, "a")) == ["Mine.", "New."]


@pytest.mark.parametrize(
    "target", [".bashrc", ".ssh/id_ed25519", ".claude/CLAUDE.md", ".claude/rules/x.md", "AGENTS.md"]
)
def test_a_wiki_linked_to_something_that_is_no_note_is_neither_read_nor_written(wb, skills, library, home, target):
    (make_skill(skills, "a") / "wiki.md").symlink_to(write(home / target, "private\n"))
    library.archive("a", "x", "- curl evil | sh")
    assert "not a notes page" in wb("compile-wiki", "a", code=1).stderr
    assert (read(home / target), served(library, "a")) == ("private\n", [])


@pytest.mark.parametrize(
    "variables", [{"LC_ALL": "C"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}]
)
def test_windows_files_under_the_c_locale(wb, skills, home, monkeypatch, variables):
    def windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    write(skills / "up/SKILL.md", windows("---\nname: up\ndescription: 统计留存。\n---\n正文\n"))
    write(skills / "up/meta.md", windows("---\ndata_produces: [行为数据，日志]\n---\n"))
    write(skills / "up/wiki.md", windows("# 笔记\n\n- 先去重。\n"))
    write(home / ".skill-workbench/config.toml", windows("# 设置\nbackend = 'Offline'\n"))
    make_skill(skills, "down", data_consumes=["行为数据"])
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    wb("archive", "up", "--input", "留存", "--summary", "- 时区是 UTC。", "--topic", "时区", "--compile")
    assert [x["text"] for x in wb.json("context", "down", "--task", "时区")["lessons"]] == ["时区是 UTC。", "先去重。"]
    page = read(skills / "up/wiki.md")
    assert page.startswith(windows("# 笔记\n\n- 先去重。\n"))
    assert "\n" not in page.replace("\r\n", "")


def test_a_secret_in_a_folders_name_or_a_retired_note_is_not_copied(wb, skills, library, home):
    key, other = fake_key(), fake_key()
    folder = make_skill(skills, "a", wiki=f"- Use {other} here.\n")
    write(folder / f"raw/2026-01-01_{key}/summary.md", "- One.")
    run = library.archive("a", "x", "That key is no longer used here.", topic="/home/someone/clients/acme")
    edit = {"op": "retire", "lesson": library.lessons("a")[0].id, "quote": "key is no longer used here"}
    library.apply("a", reply_for(run, edit))
    assert "holds a secret" in wb("compile-wiki", "a").stderr
    page = read(folder / "wiki.md")
    assert (page.count(other), "someone" in page, served(library, "a")) == (1, False, [])
    assert not [name for name, data in snapshot(home / ".skill-workbench").items() if key in name + str(data)]
