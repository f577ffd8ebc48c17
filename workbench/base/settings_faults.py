"""Going on with a config.toml that has mistakes in it.

The good lines hold. What a bad line was meant to say is unknown, so the setting that it may be about takes the value
that does least: nothing is recorded, sent or told that the user may have meant to forbid.
"""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from workbench.base.files import FileFault
from workbench.base.settings import SettingFault, Settings, checked

_NO_CAPTURE = {"capture": False, "capture_on_skills": (), "capture_on_projects": ()}
_NO_INJECTION = {"inject": False, "inject_on_skills": (), "inject_on_projects": ()}
_NO_MODEL = {"background_backend": "offline"}
# By how a setting's name starts: what stands in for it, and what that means. Any other setting keeps its default.
_CAUTION: dict[str, tuple[dict[str, Any], str]] = {
    "capture": (_NO_CAPTURE, "nothing is recorded"),
    "inject": (_NO_INJECTION, "hooks give no lessons"),
    "backend": ({"backend": "offline"}, "no model is called"),
    "background": (_NO_MODEL, "no model is called in the background"),
    "daily_calls": (_NO_MODEL, "no model is called in the background"),
    "model": (_NO_MODEL, "no model is called in the background"),
    "review": ({"review": True}, "new lessons wait for review"),
    "share_runs": ({"share_runs": False}, "git ignores new runs"),
    "strict": ({"strict": True}, "only faultless skills are offered"),
}
LIKENESS = 0.8


class Salvage:
    """The `values` to go on with, and the `faults`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.faults: list[SettingFault] = []
        self._good: dict[str, Any] = {}
        self._cautious: dict[str, Any] = {}

    @property
    def values(self) -> dict[str, Any]:
        return self._good | self._cautious

    def read(self, text: str) -> None:
        try:
            for key, value in tomllib.loads(text).items():
                self._take(key, value)
        except (tomllib.TOMLDecodeError, RecursionError):
            self._read_lines(text)

    def give_up(self, error: FileFault) -> None:
        """The file cannot be read at all."""
        self._cautious = {key: value for values, _ in _CAUTION.values() for key, value in values.items()}
        line = re.search(r"line (\d+)", error.fault)
        effect = "nothing is recorded, told or sent to a model"
        self.faults.append(SettingFault(str(error), effect, "", int(line[1]) if line else 1, stops_capture=True))

    def _read_lines(self, text: str) -> None:
        """A statement is a line, with those that follow it up to the next key or heading."""
        line = 1
        for statement in re.split(r"""(?m)^(?=[ \t]*(?:["']?[\w.-]+["']?[ \t]*[=:＝：]|\[))""", text):
            try:
                for key, value in tomllib.loads(statement).items():
                    self._take(key, value, line)
            except (tomllib.TOMLDecodeError, RecursionError):
                start = re.match(r"""[ \t"']*([\w-]+)""", statement)
                key, is_one_line = start[1] if start else "", "\n" not in statement.strip()
                self._refuse(f"is not valid TOML (line {line}); mend that line", key, line, is_one_line)
            line += statement.count("\n")

    def _take(self, written: str, value: Any, line: int = 0) -> None:
        key = written.lower()
        if key in self._good:
            self._refuse(f"is not valid TOML: `{key}` is set twice; keep one", key, line)
            return
        try:
            self._good[key] = checked(self.path, key, value)
        except FileFault as error:
            self._refuse(error.fault, written, line, is_single=not isinstance(value, dict))

    def _refuse(self, fault: str, written: str, line: int, is_single: bool = True) -> None:
        """Whatever is not plainly about one other setting may have been meant to turn capture off."""
        near = get_close_matches(written.lower().replace("-", "_"), Settings._field_defaults, n=1, cutoff=LIKENESS)
        meant = [*near, "capture"] if not (near and is_single) else near
        cautions = [caution for start, caution in _CAUTION.items() if any(key.startswith(start) for key in meant)]
        for values, _ in cautions:
            self._cautious |= values
        effect = " and ".join(effect for _, effect in cautions) or "it is passed over"
        stops_capture = any(values is _NO_CAPTURE for values, _ in cautions)
        self.faults.append(SettingFault(f"{self.path}: {fault}", effect, written, line, stops_capture))
