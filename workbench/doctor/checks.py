"""Checking the libraries, the model, recent activity and the machine."""

import json
import os
import shlex
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator

from workbench import agents
from workbench.agents.connections import connections
from workbench.agents.libraries import user_library
from workbench.background.model import Compilers, awaits_consent
from workbench.base.backends import UNKNOWN_PROVIDER
from workbench.base.checks import Check
from workbench.base.log import NAME, read_log
from workbench.base.settings import Settings
from workbench.base.text import count, some
from workbench.capture.queue import read_queue
from workbench.index import Index, healing
from workbench.index.listing import Entry, pending_runs
from workbench.index.skills import skill_facts
from workbench.models import open_backend, usage
from workbench.skills.environment import HERE
from workbench.steering.upkeep import orphan_notices
from workbench.store.safety import SafetyCopy

RECENT_DAYS = 3
SHOWN = 5


def check_libraries(index: Index, entries: list[Entry], losses: dict[str, list[str]]) -> Iterator[Check]:
    if entries:
        counts = f"{count(len(entries), 'skill')} with {count(sum(entry.lessons for entry in entries), 'lesson')}"
        yield Check("libraries", "ok", f"{counts} in {some([root.path for root in index.roots], SHOWN)}")
    else:
        fix = f"put a skill in {user_library()}, name a folder with --library, or try `wb demo`"
        yield Check("libraries", "warning", "no skill was found", fix)
    for skill, lost in losses.items():
        yield Check.of_notice("knowledge", "problem", SafetyCopy(index.resolve(skill), index.settings).notice(lost))
    for notice in orphan_notices(index):
        yield Check.of_notice("knowledge", "warning", notice)
    errors = _file_errors(index)
    for error in errors[:SHOWN]:
        yield Check("files", "problem", error, "mend that file; `wb lint` reports every fault")
    if errors[SHOWN:]:
        yield Check("files", "problem", f"{len(errors) - SHOWN:,} more errors", "`wb lint` lists them")
    outside = dict.fromkeys(folder for _, folder in read_log(index.settings.home, "outside"))
    for folder in outside:
        if os.path.isdir(folder) and not any(os.path.samefile(folder, root.path) for root in index.roots):
            fix = f"wb config more_libraries {shlex.quote(','.join([*index.settings.more_libraries, folder]))}"
            yield Check(
                "libraries", "warning", f"a skill ran from {folder}, which is no library, so it learns nothing", fix
            )


def check_model(index: Index) -> Iterator[Check]:
    settings = index.settings
    compilers = Compilers(settings)
    backend = compilers.pinned.backend if compilers.pinned else "offline"
    own_models = list(_check_own_models(settings, compilers))
    yield from own_models
    if awaits_consent(settings):
        detail = "no model is called until you allow it, so only lines labelled `Lesson:` are learned"
        yield Check("back end", "warning", detail, "type /wb:connect, which runs `wb connect`")
    elif backend == "offline" and own_models:
        yield Check("back end", "ok", "none for other runs, which teach only their lines labelled `Lesson:`")
    elif backend == "offline":
        is_chosen = settings.chose_offline
        fix = "" if is_chosen else "log in to `claude` or set ANTHROPIC_API_KEY, then run `wb connect`"
        yield Check(
            "back end",
            "ok" if is_chosen else "warning",
            "offline in the background: only lines labelled `Lesson:` are learned",
            fix,
        )
    elif not (opened := open_backend(settings, backend, background=True)).is_ready():
        fix = f"{opened.setup} where you start your agent, or run `wb connect --backend auto`"
        yield Check("back end", "problem", f"the {backend} back end is pinned, and is not set up or is logged out", fix)
    else:
        yield Check("back end", "ok", f"{compilers.pinned}, in the background")
    if backend != "offline":
        yield from _check_providers(index, compilers)
    if settings.backend == "auto" and open_backend(settings, "api").is_ready() and backend != "api":
        yield Check("back end", "ok", "commands that you run use the exported API key", "`wb config backend` sets that")
    used = usage.today(settings)
    calls = f"{count(used.calls, 'call')}, {used.background_calls} of {settings.daily_calls} in the background"
    detail = f"{calls}; {count(used.input_tokens + used.output_tokens, 'token')}"
    if (backend != "offline" or own_models) and used.background_calls >= settings.daily_calls:
        yield Check("today", "warning", detail, "runs wait until tomorrow; `wb config daily_calls N` raises the cap")
    else:
        yield Check("today", "ok", detail)


def _check_own_models(settings: Settings, compilers: Compilers) -> Iterator[Check]:
    """The connected agents that compile their own runs."""
    for agent in map(agents.named, dict.fromkeys(one.agent for one in connections(settings))):
        model = compilers.model_for(agent.provider(None), "hook")
        if model and model is not compilers.pinned:
            yield Check("back end", "ok", f"{model}, for {agent.title}'s runs")


def _check_providers(index: Index, compilers: Compilers) -> Iterator[Check]:
    skills = pending_runs(index, None, for_model=True)
    waiting = Counter(run.provider for skill in skills for run in compilers.share_out(index, skill).waiting)
    for provider, runs in waiting.items():
        origin = provider if provider not in ("", UNKNOWN_PROVIDER) else "a provider that was not recorded"
        detail = f"{count(runs, 'run')} from {origin} will not be sent to another provider, and so must wait"
        fix = "`wb compile-wiki --all --backend NAME` sends them to one now; `wb connect --backend NAME`, always"
        yield Check("providers", "warning", detail, fix)


def check_activity(settings: Settings, entries: list[Entry]) -> Iterator[Check]:
    for name, kind in (("last capture", "captured"), ("last injection", "injected")):
        lines = read_log(settings.home, kind)
        yield Check(name, "ok", "  ".join(lines[-1]) if lines else "none yet")
    off = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in _switched_off(settings)]
    if off:
        yield Check("switches", "warning", "; ".join(off), "if that is not meant, `wb config KEY --unset`")
    pending = [entry for entry in entries if entry.pending]
    paused = [entry for entry in read_queue(settings).values() if entry.failures and entry.paused_until > time.time()]
    detail = count(sum(entry.pending for entry in pending), "run")
    detail += f", of {some([entry.id for entry in pending], SHOWN)}" if pending else ""
    if pending and paused:
        until = time.strftime("%H:%M", time.localtime(min(entry.paused_until for entry in paused)))
        detail += f"; compiling failed, and is paused until {until}"
    fix = "`wb compile-wiki --all` compiles them now" if pending else ""
    yield Check("pending", "warning" if pending and paused else "ok", detail, fix)

    since = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time.time() - RECENT_DAYS * 86400))
    errors = {message: when for when, message in read_log(settings.home, "error") if when >= since}
    for message, when in sorted(errors.items(), key=lambda error: error[1])[-SHOWN:]:
        yield Check("hook errors", "warning", f"{when}  {message}", f"if it goes on, see {settings.home / NAME}")
    if not errors:
        yield Check("hook errors", "ok", f"none in {RECENT_DAYS} days")


def check_environment(index: Index) -> Iterator[Check]:
    programs = [f"{agent.program} at {path}" for agent in agents.every() if (path := shutil.which(agent.program))]
    detail = f"{HERE.os}, Python {sys.version.split()[0]}, {', '.join(programs) or 'no agent on PATH'}"
    yield Check("environment", "ok", f"{detail}; wb's home is {index.settings.home}")
    lacking = _unmet_needs(index)
    for line in lacking[:SHOWN]:
        yield Check("environment", "warning", line, "install or set what it needs; until then it is not offered")
    if lacking[SHOWN:]:
        yield Check("environment", "warning", f"{len(lacking) - SHOWN:,} more skills lack something", "see `wb list`")
    if missing := _missing_skills(index):
        yield Check("environment", "warning", some(missing, SHOWN), "install it, or mend `requires.skills`")


def _missing_skills(index: Index) -> list[str]:
    facts = skill_facts(index)
    needs = {place.id: facts[place.number].missing_skills(index) for place in index.places() if place.number in facts}
    return [f"{skill} requires the skill {name}" for skill, names in needs.items() for name in names]


def _switched_off(settings: Settings) -> list[tuple[str, object]]:
    values = settings._asdict().items()
    return [(k, v) for k, v in values if k.startswith(("capture", "inject")) and v != Settings._field_defaults[k]]


@healing
def _file_errors(index: Index) -> list[str]:
    index.refresh_all()
    return [str(problem) for problem in index.problems("wiki", "runs", "meta", "text") if problem.severity == "error"]


@healing
def _unmet_needs(index: Index) -> list[str]:
    index.refresh("tree", "text")
    facts = skill_facts(index)
    needs = {place.id: facts[place.number].unmet_needs() for place in index.places() if facts[place.number].enabled}
    return [f"{skill} {' and '.join(lacks)}" for skill, lacks in needs.items() if lacks]
