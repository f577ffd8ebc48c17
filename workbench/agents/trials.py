"""What evals need of an agent: trials in a temporary project. Only the default agent can be put on trial."""

from workbench.agents.claude_code.rivals import custom_commands, first_of_each, installed_in, listed_name, switched_on
from workbench.agents.claude_code.stream import program
from workbench.agents.claude_code.task_trial import TaskTrial, task_settings
from workbench.agents.claude_code.trial import CONFIGURATION, CustomCommand, Installed, trial
from workbench.agents.claude_code.trigger_trial import NAME_ONLY, TriggerTrials

__all__ = [
    "CONFIGURATION",
    "NAME_ONLY",
    "CustomCommand",
    "Installed",
    "TaskTrial",
    "TriggerTrials",
    "custom_commands",
    "first_of_each",
    "installed_in",
    "listed_name",
    "program",
    "switched_on",
    "task_settings",
    "trial",
]
