"""Cursor. This package follows its documentation, and has not been run with Cursor itself."""

from workbench.agents.packaged import PackagedAgent


class Cursor(PackagedAgent):
    name, title, program = "cursor", "Cursor", "cursor"
    home_folder = project_folder = ".cursor"
    conversation_variable, names_conversation = "CURSOR_AGENT", False
    approval = (
        "These hooks follow Cursor's documentation, and have not been run with Cursor itself. "
        "No model is sent its runs until you name one with --backend."
    )

    def is_watched(self) -> bool:
        """It shows no notices, so they are kept for an agent that does."""
        return False

    def is_installed(self) -> bool:
        from shutil import which

        return any(map(which, (self.program, "cursor-agent")))


AGENT = Cursor()
