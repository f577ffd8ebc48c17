"""The runs of plugins' skills, which travel only when the user asks."""

import re
from collections import defaultdict
from pathlib import Path

from workbench.base.files import write_atomic
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.steering.sync.remote import Remote, Tree, blob_name
from workbench.store.editing import skill_lock
from workbench.store.run_folders import copy_run, draft_in, erase_run, prepare_raw, remove_tree, run_files
from workbench.store.runs import RunId, runs_under
from workbench.store.wiki.page import read_retractions

_RUN_FILE = re.compile(r"(\d{4}-\d\d-\d\d[^/]*(?:/\d{6}-[^/]+)?)/(.+)")


def remote_runs(folder: str, tree: Tree) -> dict[str, Tree]:
    """Each run's files under a store's `folder`. A path that could lead elsewhere is passed over."""
    runs: dict[str, Tree] = defaultdict(dict)
    for path, blob in tree.items():
        found = path.startswith(f"{folder}/raw/") and _RUN_FILE.fullmatch(path.removeprefix(f"{folder}/raw/"))
        if found and not {"", ".", ".."} & set(re.split(r"[/\\]", path)) and ":" not in found[2][:2]:
            runs[found[1]][found[2]] = blob
    return runs


def retracted_files(page: Place, folder: str, theirs: dict[str, Tree]) -> list[str]:
    wiki = read_retractions(page)
    return [f"{folder}/raw/{run}/{name}" for run, files in theirs.items() if wiki.is_retracted(run) for name in files]


def erase_runs(page: Place, settings: Settings, keys: set[str]) -> list[RunId]:
    """Those that have these keys. A run written by hand has the same key in any skill, so it must be retracted too."""
    wiki = read_retractions(page)
    runs = [run for run in map(RunId, runs_under(str(page.raw))) if run.key in keys and wiki.is_retracted(run)]
    with skill_lock(page, settings):
        for run in runs:
            erase_run(page.raw, run)
    return runs


def pull_runs(remote: Remote, page: Place, settings: Settings, base: dict[str, Tree], theirs: dict[str, Tree]) -> int:
    """Returns how many are new here. Each appears whole."""
    wiki, pulled = read_retractions(page), 0
    for run, files in theirs.items():
        before = base.get(run, {})
        due = {name: blob for name, blob in files.items() if _is_due(page.raw / run / name, before.get(name), blob)}
        if not due or wiki.is_retracted(run):
            continue
        pulled += not (page.raw / run).exists()
        contents, staged = remote.read(due.values()), draft_in(page.raw)
        with skill_lock(page, settings):
            prepare_raw(page.raw)
            try:
                for name, blob in due.items():
                    write_atomic(staged / name, contents[blob], durable=False)
                copy_run(run, staged, page.raw)
            finally:
                remove_tree(staged)
    return pulled


def unsent_files(page: Place, folder: str, theirs: dict[str, Tree]) -> dict[str, dict[str, bytes]]:
    """By run, the files that the remote lacks or has otherwise."""
    wiki = read_retractions(page)
    unsent: dict[str, dict[str, bytes]] = defaultdict(dict)
    for run, at in runs_under(str(page.raw)).items():
        for name in () if wiki.is_retracted(run) else run_files(run, Path(at)):
            content = Path(at, name).read_bytes()
            if blob_name(content) != theirs.get(run, {}).get(name.as_posix()):
                unsent[run][f"{folder}/raw/{run}/{name.as_posix()}"] = content
    return unsent


def _is_due(path: Path, base: str | None, theirs: str) -> bool:
    """It is missing here, or only the remote has changed it."""
    return not path.exists() or (base not in (None, theirs) and blob_name(path.read_bytes()) == base)
