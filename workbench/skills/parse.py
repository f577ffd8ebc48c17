"""Reading one SKILL.md. Nothing in the file makes this raise: each fault is a diagnostic, and the rest is kept."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from workbench.base.errors import Diagnostic
from workbench.base.files import BOM, MIB, FileFault, plain, read_exact
from workbench.base.settings import Settings
from workbench.skills import triggers
from workbench.skills.conditions import directive_problems
from workbench.skills.header import Header, read_header
from workbench.skills.locate import Place
from workbench.skills.markdown import Line, outline
from workbench.skills.records import Requires, Return, Skill, SkillStatus
from workbench.skills.sections import fallback_description, section, typed_entries
from workbench.skills.yaml_block import Problem

FILE_NAME = "SKILL.md"
MAX_NAME = 64
MAX_DESCRIPTION = 1024
NULLS = ("", "~", "null", "Null", "NULL")
FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def skill_file(folder: Path) -> Path:
    """The folder's SKILL.md, or the file of that name in another letter case if there is only that."""
    # Listing, unlike a test for existence, gives the real spelling where the file system ignores case.
    with suppress(OSError):
        names = [name for name in os.listdir(folder) if name.lower() == "skill.md"]
        if names and FILE_NAME not in names:
            return folder / min(names)
    return folder / FILE_NAME


def is_valid_name(name: str) -> bool:
    """Whether the Agent Skills specification allows the name: lower-case words of any script, joined by hyphens."""
    return len(name) <= MAX_NAME and name == name.lower() and all(word.isalnum() for word in name.split("-"))


def parse_place(place: Place, settings: Settings) -> Skill:
    is_command = place.is_command(settings.home_folder)
    return parse_skill(place.path, settings.max_skill_bytes, is_command or place.is_whole_plugin, is_command)


def parse_skill(folder: Path, max_bytes: int = MIB, any_name: bool = False, is_command: bool = False) -> Skill:
    """The skill in `folder`. If its file is missing, unreadable, too large or not UTF-8, its status is `error`.

    With `any_name`, its name need not be the folder's. A command needs no frontmatter, name or description.
    """
    path, modified = skill_file(folder), 0.0
    try:
        modified = path.stat().st_mtime
        text = read_exact(path, max_bytes)
    except FileFault as error:
        return _unreadable(path, modified, f"the file {error.fault}")
    except OSError as error:
        return _unreadable(path, modified, f"the file cannot be read ({error.strerror}); restore it or mend its link")
    if not text.removeprefix(BOM).strip():
        return _unreadable(path, modified, "the file is empty; give it a name, a description and instructions")
    return _parse(text, path, modified, any_name, is_command)


def _unreadable(path: Path, modified: float, message: str) -> Skill:
    return _parse("", path, modified)._replace(
        status="error", diagnostics=(Diagnostic(str(path), 0, "error", message),)
    )


def _parse(text: str, path: Path, modified: float, any_name: bool = False, is_command: bool = False) -> Skill:
    header = read_header(plain(text))
    fields = _Fields(header, is_command)
    if path.name != FILE_NAME:
        fields.warn("", f"agents look for `{FILE_NAME}`, not `{path.name}`; rename the file")
    if text.startswith(BOM):
        fields.warn("", "a byte-order mark hides the frontmatter from some readers; save as UTF-8 without BOM")
    if not header.found and not is_command:
        fields.warn("", "there is no frontmatter; add `name` and `description` between two `---` lines")
    lines = outline(header.body, header.body_line)
    name = fields.name(os.path.basename(os.path.abspath(path.parent)), any_name)
    description = fields.description() or fallback_description(lines)
    entries, keywords = _triggers(fields, description, lines)
    parameters, parameter_problems = typed_entries(lines, "Parameters")
    returns, return_problems = typed_entries(lines, "Returns")
    skill = Skill(
        name=name,
        description=description,
        version=fields.text("version") or _text(_at(header.data, "metadata", "version")) or "0.0.0",
        tags=_unique(fields.items("tags") or _items(_at(header.data, "metadata", "tags"))),
        enabled=fields.flag("enabled", default=True),
        model_invocable=not fields.flag("disable-model-invocation", default=False),
        fork=_text(fields.get("context")).lower() == "fork",
        requires=fields.requires(),
        triggers=_unique(entries),
        keywords=_unique(keywords),
        parameters=tuple(parameters),
        returns=tuple(Return(entry.name, entry.type, entry.description) for entry in returns),
        body=header.body.strip("\n"),
        path=path.parent,
        modified=modified,
        status="ok",
        diagnostics=(),
    )
    problems = [*header.problems, *fields.problems, *parameter_problems, *return_problems]
    problems += directive_problems(header.body, header.body_line)
    return skill._replace(
        status=_status(problems), diagnostics=tuple(Diagnostic(str(path), *problem) for problem in problems)
    )


def _status(problems: list[Problem]) -> SkillStatus:
    if any(problem.severity == "error" for problem in problems):
        return "error"
    return "degraded" if problems else "ok"


def _triggers(fields: "_Fields", description: str, lines: list[Line]) -> tuple[list[str], list[str]]:
    declared = fields.get("triggers") or _at(fields.header.data, "metadata", "triggers")
    if isinstance(declared, dict):
        declared = declared.get("keywords")
    listed = _items(declared) if isinstance(declared, str) else [_text(item) for item in declared or ()]
    entries, keywords = triggers.section_triggers(section(lines, triggers.TITLE))
    prose = description.split("\n")
    if triggers.may_have_label(fields.header.body):
        prose += ["", *(line.text for line in lines)]
    labelled = triggers.labelled_triggers(prose)
    phrases = [phrase for item in listed for phrase in triggers.quoted(item) or [item]]
    return listed + (entries or labelled), phrases + keywords + labelled


class _Fields:
    """The known keys of a header, in whatever letter case, and the problems met while reading them."""

    def __init__(self, header: Header, is_command: bool) -> None:
        self.header = header
        self.problems: list[Problem] = []
        self.spelling = {key.lower(): key for key in header.data}
        # Without a readable header, a missing key is not a second fault.
        is_readable = header.found and all(problem.severity != "error" for problem in header.problems)
        self.needs_keys = is_readable and not is_command

    def warn(self, key: str, message: str) -> None:
        self.problems.append(Problem(self.header.lines.get(key, 0), "warning", message))

    def get(self, key: str) -> Any:
        written = key if key in self.header.data else self.spelling.get(key, key)
        if written != key:
            self.warn(written, f"other readers miss `{written}`; write it as `{key}`")
        return self.header.data.get(written)

    def text(self, key: str) -> str:
        value = self.get(key)
        if isinstance(value, list | dict):
            self.warn(key, f"`{key}` is not text to YAML; put the value in quotes")
        return _text(value)

    def items(self, key: str) -> list[str]:
        value = self.get(key)
        if isinstance(value, dict):
            self.warn(key, f"`{key}` is left out; write it as a list, such as [a, b]")
        return _items(value)

    def flag(self, key: str, *, default: bool) -> bool:
        value = self.text(key).lower()
        if value and value not in FLAGS:
            self.warn(key, f"`{key}` is taken as {str(default).lower()}; write true or false")
        return FLAGS.get(value, default)

    def name(self, folder: str, any_name: bool) -> str:
        name = " ".join(self.text("name").split())
        comparable = normalize("NFKC", name)
        if not name and self.needs_keys:
            self.warn("name", "there is no `name`, so the folder's is used; add one")
        if name and not is_valid_name(comparable):
            self.warn("name", f"`name` should be up to {MAX_NAME} lower-case letters, digits and single hyphens")
        if name and not any_name and comparable != normalize("NFKC", folder):
            self.warn("name", f"`name` differs from the folder's name, which is `{folder}`; make them the same")
        return name or folder

    def description(self) -> str:
        description = self.text("description")
        if not description and self.needs_keys:
            self.warn("description", "there is no `description`; say what the skill does and when to use it")
        if len(description) > MAX_DESCRIPTION:
            self.warn("description", f"`description` has {len(description):,} characters; keep to {MAX_DESCRIPTION:,}")
        return description

    def requires(self) -> Requires:
        own = self.get("requires")
        if not isinstance(own, dict) and _text(own):
            self.warn("requires", "`requires` is not checked; list items under commands, platforms, env_vars or skills")
        vendors = [_at(self.header.data, "metadata", vendor) for vendor in ("openclaw", "clawdbot")]
        needs = [own, *(_at(vendor, "requires") for vendor in vendors)]

        def gather(sources: list[Any], *keys: str) -> tuple[str, ...]:
            return _unique([item for source in sources for key in keys for item in _items(_at(source, key))])

        return Requires(
            commands=gather(needs, "commands", "bins"),
            platforms=gather([own, *vendors], "platforms", "os"),
            env_vars=gather(needs, "env_vars", "env"),
            skills=tuple(name.lstrip("/") for name in gather(needs, "skills")),
        )


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    """Any YAML value as the text that its author most likely meant."""
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(item)}".removesuffix(": ") for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    return "" if value is None or value in NULLS else str(value).strip()


def _items(value: Any) -> list[str]:
    """A list's scalars, or the parts of one scalar. Full-width commas separate in both."""
    if isinstance(value, list):
        parts = [part for item in value if not isinstance(item, dict) for part in re.split("[，、]", _text(item))]
    else:
        parts = re.split(r"[,，、\n]", _text(value).strip("【】［］")) if isinstance(value, str) else []
    return [part.strip() for part in parts if part.strip()]


def _unique(items: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))
