"""Agent skills that learn from their runs. `Library` is the way in."""

TYPE_CHECKING = False  # Importing typing for this would slow every hook.
if TYPE_CHECKING:
    from workbench.base.errors import WorkbenchError
    from workbench.library import Library
    from workbench.skills.store import SkillStore

__all__ = ["Library", "SkillStore", "WorkbenchError"]
_MODULES = {"Library": "library", "SkillStore": "skills.store", "WorkbenchError": "base.errors"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"workbench.{_MODULES[name]}"), name)
