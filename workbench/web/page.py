"""A page is one HTML text that loads nothing, so it can be served or saved as it is.

Its template is the body alone. Around it go theme.css and page.js, and then its own styles and scripts. All that it
says is in a TOML file, as `name = ["English", "中文"]` with `{0}` for a value; "name one" is used when that value is 1.
A template writes `{{ say("name", value) }}`, and a script `word("name", value)`.
"""

import json
import tomllib
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup
from pydantic_core import PydanticSerializationError, to_json

from workbench.base.templates import render

_HERE = Path(__file__).parent
_DATA = "\0"  # Holds the place of the data in the frame.


class Page(NamedTuple):
    """The names of a page's files, which are all in `folder`."""

    folder: Path
    template: str
    words: str
    style: str
    scripts: Sequence[str] = ()

    def html(self, title: Sequence[Any], data: Any = None, **values: object) -> str:
        """`title` is a word's name and its values. Scripts get `data` as `pageData`, and the template `values`."""
        return self.encoded(title, data, **values).decode("utf-8", "surrogatepass")

    def encoded(self, title: Sequence[Any], data: Any = None, **values: object) -> bytes:
        """The same in UTF-8, which spares a large page's data from being copied as text."""
        words = self._words()

        def say(name: str, *told: object) -> Markup:
            span = Markup('<span data-word="{}" data-values="{}">{}</span>')
            return span.format(name, json.dumps(told), _english(words, name, told))

        switches = Markup(_joined(_HERE / "switches.html"))
        body = render(str(self.folder / self.template), self.template, say=say, switches=switches, **values)
        script = _joined(_HERE / "page.js", *(self.folder / name for name in self.scripts))
        frame = render(
            __file__,
            "frame.html.j2",
            title=title,
            english_title=_english(words, title[0], title[1:]),
            style=_joined(_HERE / "theme.css", self.folder / self.style),
            body=body,
            words=_embedded(words).decode(),
            data=_DATA,
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        before, _, after = frame.encode("utf-8", "surrogatepass").rpartition(_DATA.encode())
        return b"".join([before, _embedded(data), after])

    def english(self, name: str, *values: object) -> str:
        """One of the page's sentences, for the terminal."""
        return _english(self._words(), name, values)

    def _words(self) -> dict[str, list[str]]:
        return tomllib.loads(_joined(_HERE / "words.toml")) | tomllib.loads(_joined(self.folder / self.words))


def _english(words: dict[str, list[str]], name: str, values: Sequence[object]) -> str:
    singular = words.get(f"{name} one") if values and values[0] == 1 else None
    return (singular or words[name])[0].format(*values)


def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text("utf-8") for path in paths)


def _embedded(value: Any) -> bytes:
    """JSON for a script block, which no text inside it can end."""
    try:
        data = to_json(value)
    except PydanticSerializationError:  # Half a surrogate pair can only be written as an escape.
        data = json.dumps(value).encode()
    return data.replace(b"<", b"\\u003c")
