"""What evals need of an agent: trials in a temporary project. Only the default agent can be put on trial."""

from workbench.agents.claude_code.rivals import custom_commands, first_of_each, installed_in, listed_name, switched_on
from workbench.agents.claude_code.stream import program
from workbench.agents.claude_code.task_trial import TaskTrial, task_settings
from workbench.agents.claude_code.trial import CustomCommand, Installed, is_configuration, trial
from workbench.agents.claude_code.trigger_trial import NAME_ONLY, TriggerTrials

__all__ = ['CustomCommand', 'Installed', 'NAME_ONLY', 'TaskTrial', 'TriggerTrials', 'custom_commands', 'first_of_each', 'installed_in', 'is_configuration', 'listed_name', 'program', 'switched_on', 'task_settings', 'trial']
