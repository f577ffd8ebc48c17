import pytest

from workbench.skills.conditions import compile_text
from workbench.skills.environment import Environment, unmet
from workbench.skills.records import Requires


class Machine(Environment):
    os = "darwin"

    def __init__(self, *present):
        self.present, self.asked = present, []

    def has_command(self, name):
        self.asked.append(name)
        return name in self.present

    has_env = has_command


def branches(expression):
    return f"<!-- @if {expression} -->\nyes\n<!-- @else -->\nno\n<!-- @endif -->\n"


@pytest.mark.parametrize(
    ("expression", "holds"),
    [
        ("os == macos", True),
        ('os=="Darwin"', True),
        ("os != darwin", False),
        ("has_command(a) || has_command(b) && has_env(c)", True),
        ("(has_command(a) || has_command('b')) && has_env(c)", False),
        ("!has_command(b) && !(os == linux) && !!has_env(a)", True),
        ("！has_command（“b”）", True),
    ],
)
def test_expressions(expression, holds):
    assert compile_text(branches(expression), environment=Machine("a"))[:2] == ("yes\n" if holds else "no\n", ())


def test_nesting_keeps_bytes_and_probes_only_what_it_needs():
    machine = Machine("b")
    text = (
        "\ufeff---\r\nname: x\r\n---\r\n  <!--@IF os == linux && has_env(c)-->\r\n"
        f"{branches('has_command(a)')}<!-- @else -->\rkept \r\n{branches('has_command(b)')}<!-- @endif -->\nend"
    )
    assert compile_text(text, environment=machine).text == "\ufeff---\r\nname: x\r\n---\r\nkept \r\nyes\nend"
    assert machine.asked == ["b"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (branches("has_comand(x)"), 1, "`has_comand`"),
        (branches("os == linx"), 1, "`linx`"),
        (branches("os = linux"), 1, "`==`"),
        (branches("(os == linux"), 1, "`)`"),
        (branches("os == linux and os == mac"), 1, "`and`"),
        (branches("has_env($HOME)"), 1, "without `$`"),
        (branches(""), 1, "found nothing"),
        (branches("(" * 5000), 1, "limit of 32"),
        ("a\n<!-- @if os == linux -->\nb\n", 2, "never closed"),
        ("<!-- @else -->\n", 1, "no `@if`"),
        ("a\n\n<!-- @endif -->\n", 3, "no `@if`"),
        (branches("os == linux").replace("no", "<!-- @else -->"), 4, "already has"),
        (branches("os == linux").replace("@else", "@elif os == mac"), 3, "not a directive"),
        (branches("os == linux").replace("@else", "@else if os == mac"), 3, "takes no condition"),
        (branches("os == linux").replace("@endif", "@end"), 5, "not a directive"),
        ("a <!-- @if os == linux --> b <!-- @endif -->\n", 1, "line of its own"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_block_is_reported_and_kept_whole(text, line, cause):
    compiled = compile_text(text, environment=Machine())
    assert (compiled.text, [diagnostic.line for diagnostic in compiled.diagnostics]) == (text, [line])
    assert cause in compiled.diagnostics[0].message


def test_directives_in_code_or_frontmatter_are_text():
    text = f"---\nd: |\n  <!-- @else -->\n---\n```\n{branches('os == linux')}```\n`<!-- @endif -->`\n<!-- @todo -->"
    assert compile_text(text)[:2] == (text, ())


def test_any_command_or_variable_is_probed_when_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("MY_TOKEN", "")
    requires, text = Requires(("ffmpeg",), (), ("MY_TOKEN",)), branches("has_command(ffmpeg) && has_env(MY_TOKEN)")
    assert unmet(requires) == ["needs the command `ffmpeg`", "needs the variable MY_TOKEN"]
    assert compile_text(text).text == "no\n"
    for name in ("ffmpeg", "ffmpeg.exe"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("MY_TOKEN", "x")
    assert (unmet(requires), compile_text(text).text) == ([], "yes\n")


def test_platforms():
    assert unmet(Requires(platforms=("linux", "macOS")), Machine()) == []
    assert unmet(Requires(platforms=("linux", "win32")), Machine()) == ["needs linux or win32, and this is darwin"]


@pytest.fixture
def normalized(tmp_path):
    def run(text, present=("uv", "pnpm", "yarn", "VIRTUAL_ENV")):
        return compile_text(text, normalize=True, environment=Machine(*present), project=tmp_path).text

    return run


def block(script):
    return f"```bash\r\n{script}\r\n```\r\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('pip3 install -r r.txt "a>=1"  # deps', 'uv pip install -r r.txt "a>=1"  # deps'),
        ("$ ls && pip install a", "$ ls && uv pip install a"),
        ("if true; then npm i; fi", "if true; then pnpm install; fi"),
        ("python3 -m venv .venv", "uv venv --seed --allow-existing --python python3 .venv"),
        ("virtualenv env", "uv venv --seed --allow-existing env"),
        ("npm install -D a@1 @b/c", "pnpm add -D a@1 @b/c"),
        ("npm run build | tee log; npm test", "pnpm run build | tee log; pnpm test"),
    ],
)
def test_commands_that_are_rewritten(normalized, before, after):
    assert normalized(block(before)) == block(after)
    assert normalized(block(after)) == block(after)
    assert normalized(block(before), present=()) == block(before)
    assert compile_text(block(before), environment=Machine("uv", "pnpm", "VIRTUAL_ENV")).text == block(before)


@pytest.mark.parametrize(
    "script",
    [
        "pnpm run x",
        "python -m pip install x",
        ".venv/bin/pip install x",
        "mkvirtualenv a",
        "sudo pip install x",
        "pip install --user x",
        "pip install x \\\n  --user",
        "pip install uv",
        "npm install -g x",
        "npm test -- --watch",
        "npm ci\nnpm test",
        "cd web && npm install",
        "npm install x\npnpm add x",
        "# npm test",
        "echo 'a; npm test; b'",
        'echo "a\nnpm test\n"',
        "cat > run.sh <<EOF\nnpm test\nEOF",
        "$ cat notes\nnpm test",
        "docker exec -it box bash\npip install x",
    ],
)
def test_commands_that_are_left(normalized, script):
    assert normalized(block(script)) == block(script)


def test_only_shell_blocks_are_touched(normalized):
    text = "---\nd: |\n  ```sh\n  npm test\n  ```\n---\nnpm test\nNever `npm test`.\n"
    text += "```yaml\nnpm test\n```\n```\n1. USER\nnpm test\n```"
    assert normalized(text) == text
    assert normalized("```\nnpm test\n```") == "```\npnpm test\n```"


def test_pip_needs_a_virtual_environment(normalized):
    script = "pip install a\nsource v/bin/activate\npip install b"
    assert normalized(block(script), ["uv"]) == block(script.replace("pip install b", "uv pip install b"))


@pytest.mark.parametrize(("lock", "command"), [("yarn.lock", "yarn add a"), ("package-lock.json", "npm install a")])
def test_the_lock_file_chooses(normalized, tmp_path, lock, command):
    (tmp_path / lock).touch()
    assert normalized(block("npm install a")) == block(command)


def test_real_skills_pass_unchanged_and_only_commands_are_rewritten(real_skills, normalized):
    changed = []
    for path in real_skills.rglob("SKILL.md"):
        text = path.read_bytes().decode()
        assert compile_text(text)[:2] == (text, ())
        pairs = zip(text.split("\n"), normalized(text).split("\n"), strict=True)
        changed += [(old, new) for old, new in pairs if old != new]
    assert changed
    for old, new in changed:
        undone = new.replace("uv pip", "pip").replace("pnpm add", "npm install").replace("pnpm", "npm")
        assert undone == old.replace("pip3", "pip")
