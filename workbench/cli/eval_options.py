"""Arguments and options that several `wb eval` commands take."""

from pathlib import Path
from typing import Annotated

from workbench.cli.spec import Argument, Option

Named = Annotated[str | None, Argument("A skill's id, declared name or folder.", "[SKILL]")]
SkillPath = Annotated[Path | None, Option("In place of SKILL, a skill folder that need not be in a library.", "DIR")]
Workers = Annotated[int, Option("How many to run at once.", "N")]

# Of trigger trials.
EvalSet = Annotated[Path | None, Option("The cases. By default, evals/triggers.json in the skill.", "FILE")]
Runs = Annotated[int, Option("Trials of each query.", "N")]
Threshold = Annotated[float, Option("The share of its trials at which a query counts as triggered.", "SHARE")]
Timeout = Annotated[float, Option("After this long, a trial is an error.", "SECONDS")]
Turns = Annotated[int, Option("The turns that the model gets to call the skill.", "N")]
TrialModel = Annotated[str | None, Option("The model on trial. By default, the one that Claude Code uses.", "NAME")]

# Of a workspace.
CandidateName = Annotated[
    str | None, Option("The candidate's configuration folder, if its name does not tell.", "NAME")
]
BaselineName = Annotated[str | None, Option("The baseline's configuration folder, if its name does not tell.", "NAME")]
