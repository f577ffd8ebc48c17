"""Getting ready to try a skill's triggers: its cases, and its place among its rivals."""

from pathlib import Path

from workbench.evals.triggers.eval_set import Case, default_path, measurable_cases
from workbench.evals.triggers.lineup import line_up
from workbench.evals.triggers.probe import Method, Probe
from workbench.index import Index
from workbench.skills.locate import Place


def set_up(index: Index, place: Place, eval_set: Path | None, method: Method, named: bool) -> tuple[Probe, list[Case]]:
    """`named` says that the user named the libraries, whose skills are then the only rivals."""
    method.check()
    cases = measurable_cases(index.cwd / eval_set if eval_set else default_path(place))
    return Probe(line_up(index, place, named), method, index.cwd), cases
