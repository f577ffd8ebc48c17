"""Some models think aloud before they answer, between tags such as `<think>`. That is no part of the answer."""

from collections.abc import Callable

_TAGS = ("<think>", "<thinking>", "<thought>", "<reasoning>")


class ThoughtFilter:
    """Passes on a text that comes piece by piece, without the thoughts that it opens with."""

    def __init__(self, hear: Callable[[str], None]) -> None:
        self._hear = hear
        self._held = ""
        self._closing_tag = ""
        self._is_answering = False

    def add(self, piece: str) -> None:
        if self._is_answering:
            self._hear(piece)
            return
        self._held = (self._held + piece).lstrip()
        if self._closing_tag:
            _, closed, rest = self._held.partition(self._closing_tag)
            self._held = "" if closed else self._held[-len(self._closing_tag) :]
            if closed:
                self._closing_tag = ""
                self.add(rest)
        elif tag := next((tag for tag in _TAGS if self._held.startswith(tag)), None):
            self._closing_tag = tag.replace("<", "</")
            self.add("")
        elif not any(tag.startswith(self._held) for tag in _TAGS):
            self.end()

    def end(self) -> None:
        if not self._is_answering and not self._closing_tag:
            self._is_answering = True
            self._hear(self._held)


def without_thoughts(text: str) -> str:
    pieces: list[str] = []
    spoken = ThoughtFilter(pieces.append)
    spoken.add(text)
    spoken.end()
    return "".join(pieces)
