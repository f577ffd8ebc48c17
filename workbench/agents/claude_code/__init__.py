"""Claude Code."""

from workbench.agents import replies
from workbench.agents.claude_code import payloads
from workbench.agents.events import Event, Heard
from workbench.agents.protocol import Agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from pathlib import Path

    from workbench.agents.hook_file import HookFile, OwnPlugin, Scope
    from workbench.agents.protocol import Fields
    from workbench.base.checks import Check
    from workbench.base.files import StrPath
    from workbench.base.settings import Settings
    from workbench.skills.roots import Root


class ClaudeCode(Agent):
    name, title, program = "claude-code", "Claude Code", "claude"
    conversation_variable = "CLAUDE_CODE_SESSION_ID"
    hook_variables = (payloads.PROJECT, payloads.PID)
    has_forks = True
    scopes = ("user", "project", "local")

    def hear(self, payload: "Fields", hook: str) -> Heard | None:
        return payloads.hear(payload)

    def reply(self, heard: Heard, context: str, notice: str) -> str:
        return replies.reply(heard, context, notice)

    def provider(self, heard: Heard | None) -> str:
        from os import environ

        from workbench.agents.claude_code.provider import provider

        return provider(environ)

    def is_watched(self) -> bool:
        return payloads.is_watched()

    def skill_folders(self, cwd: "StrPath") -> "list[Root]":
        from workbench.agents.claude_code import folders

        return folders.skill_folders(cwd)

    def scattered_skills(self, cwd: str, home: str, search: bool) -> "list[Root]":
        from workbench.agents.claude_code.scattered import found_before

        if search:
            from workbench.agents.claude_code.searching import search_from

            search_from(cwd, home)
        return found_before(cwd, home)

    def has_new_command(self, name: str, cwd: str, home: str) -> bool:
        from workbench.agents.claude_code.scattered import is_unlinked

        return is_unlinked(name, cwd, home)

    def skills_home(self, scope: "Scope", cwd: "Path") -> "Path":
        from pathlib import Path

        from workbench.agents.claude_code import folders

        return Path(folders.settings_path(scope, cwd)).with_name("skills")

    def plugin_of(self, skill_folder: "Path") -> str:
        from workbench.agents.claude_code import folders

        return folders.plugin_of(skill_folder)

    def fill_in(self, instructions: str, skill_folder: str, request: str) -> str:
        return super().fill_in(instructions.replace("${CLAUDE_SKILL_DIR}", skill_folder), skill_folder, request)

    def hook_file(self, scope: "Scope", cwd: "Path") -> "HookFile":
        from workbench.agents.claude_code import hooks

        return hooks.hook_file(scope, cwd)

    def plugin(self, cwd: "Path") -> "OwnPlugin | None":
        from workbench.agents.claude_code.own_plugin import plugin

        return plugin(cwd)

    def rehearsal(self, conversation: str, cwd: "Path", skill: str, folder: str) -> "list[tuple[str, Fields]]":
        from workbench.agents.claude_code import hooks

        return hooks.rehearsal(conversation, cwd, skill)

    def refusal(self) -> str:
        from workbench.agents.claude_code import hooks

        return hooks.refusal()

    def after_connecting(self, settings: "Settings", scope: "Scope", cwd: "Path") -> list[str]:
        from workbench.agents.claude_code import hooks

        return list(hooks.after_connecting(settings, scope, cwd))

    def after_disconnecting(self, settings: "Settings") -> None:
        from workbench.agents.claude_code import login

        login.token_file(settings).unlink(missing_ok=True)

    def checks(self, settings: "Settings", cwd: "Path", is_connected: bool) -> "Iterable[Check]":
        from workbench.agents.claude_code import hooks

        return hooks.checks(settings, cwd, is_connected)

    def transcripts(self, folder: "Path | None" = None) -> "list[Path]":
        from workbench.agents.claude_code import transcript

        return transcript.transcripts(folder)

    def is_transcript(self, path: "Path") -> bool:
        from workbench.agents.claude_code import transcript

        return transcript.is_transcript(path)

    def events_in(self, transcript: "Path", from_prompt: str = "") -> "Iterator[Event]":
        from workbench.agents.claude_code.transcript import events_in

        return events_in(transcript, from_prompt)

    def taken_back(self, transcript: "Path") -> set[str]:
        from workbench.agents.claude_code import branches

        return branches.taken_back(transcript).prompt_ids

    def prompt_in(self, transcript: "Path", prompt_id: str) -> str:
        from workbench.agents.claude_code.transcript import prompt_in

        return prompt_in(transcript, prompt_id)


AGENT = ClaudeCode()
