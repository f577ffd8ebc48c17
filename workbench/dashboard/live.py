"""The dashboard, served. Each action is the call that the command of the same name makes."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from workbench.base.errors import WorkbenchError
from workbench.base.text import clip
from workbench.dashboard.cards import Cards
from workbench.dashboard.page import activity, draw
from workbench.index import Index, healing
from workbench.index.learned import runs_against
from workbench.steering.history import History
from workbench.steering.remembering import Steered
from workbench.steering.retraction import Retraction
from workbench.steering.undoing import Undone
from workbench.web.server import HttpRequest, LocalServer, Response, json_response, page_response

T = TypeVar("T")


class Steering(Protocol):
    """What the page needs of a `Library`."""

    index: Index

    def remember(
        self, text: str, *, skill: str | None, scope: str | None, always: bool | None, replace: str
    ) -> Steered: ...
    def accept(self, id: str) -> Steered: ...
    def retract(self, skill: str) -> Retraction: ...
    def undo(self, token: str) -> Undone: ...
    def lesson(self, skill: str) -> History: ...


class _Posted:
    """A request's JSON object."""

    def __init__(self, request: HttpRequest) -> None:
        self.fields = request.json()
        if not isinstance(self.fields, dict):
            raise WorkbenchError("the request is not a JSON object; reload the page")

    def optional(self, name: str, kind: type[T]) -> T | None:
        value = self.fields.get(name)
        if value is None or isinstance(value, kind):
            return value
        raise WorkbenchError(f"the request's {name} is not valid; reload the page")

    def text(self, name: str) -> str:
        if not (value := self.optional(name, str)):
            raise WorkbenchError(f"the request has no {name}; reload the page")
        return value


class LiveDashboard:
    """A POST gives the `versions` of the wikis that its page shows, and is answered with those that have changed."""

    def __init__(self, library: Steering, named: bool) -> None:
        self.library, self.named = library, named
        self.cards = Cards(library.index, private=True)

    def server(self, port: int) -> LocalServer:
        actions = {"remember": self._remember, "accept": self._accept, "retract": self._retract, "undo": self._undo}
        routes = {f"POST /{name}": self._with_changes(action) for name, action in actions.items()}
        routes |= {"POST /changes": self._with_changes(self._activity), "POST /evidence": self._evidence}
        return LocalServer({"GET /": self._page, **routes}, port)

    def _page(self, _: HttpRequest) -> Response:
        return page_response(draw(self.library.index, self.named, "live").decode())

    def _with_changes(self, action: Callable[[_Posted], dict[str, Any]]) -> Callable[[HttpRequest], Response]:
        def route(request: HttpRequest) -> Response:
            asked, index, remarks = _Posted(request), self.library.index, list[str]()
            versions = asked.optional("versions", dict) or {}
            usual, index.remark = index.remark, remarks.append
            try:
                done = action(asked)
            finally:
                index.remark = usual
            return json_response(done | {"remarks": remarks, "pages": _changed(index, self.cards, versions)})

        return route

    def _activity(self, asked: _Posted) -> dict[str, Any]:
        now = activity(self.library.index, "live")
        return {} if now["version"] == asked.optional("activity", str) else {"activity": now}

    def _remember(self, asked: _Posted) -> dict[str, Any]:
        steered = self.library.remember(
            asked.optional("text", str) or "",
            skill=asked.optional("skill", str),
            scope=asked.optional("scope", str),
            always=asked.optional("always", bool),
            replace=asked.optional("ref", str) or "",
        )
        return _outcome(steered)

    def _accept(self, asked: _Posted) -> dict[str, Any]:
        return _outcome(self.library.accept(asked.text("ref")))

    def _retract(self, asked: _Posted) -> dict[str, Any]:
        if "^" not in (ref := asked.text("ref")):
            raise WorkbenchError("only a lesson can be retracted here; `wb retract` takes a run")
        return {"action": "retracted", "undo": self.library.retract(ref).undo}

    def _undo(self, asked: _Posted) -> dict[str, Any]:
        undone = self.library.undo(asked.text("token"))
        action = "undone" if undone.back or undone.gone else "overtaken"
        return {"action": action, "ref": next((lesson.ref for lesson in undone.back), "")}

    def _evidence(self, request: HttpRequest) -> Response:
        history = self.library.lesson(_Posted(request).text("ref"))
        requests = {one.run: one.request for one in history.evidence}
        against = runs_against(self.library.index, history.id)
        requests |= {run: clip(asked, 200) for run, asked in against.items()}
        wordings = {"earlier": [one.shown for one in history.earlier], "later": [one.shown for one in history.later]}
        return json_response({"requests": requests, "against": list(against), **wordings})


@healing
def _changed(index: Index, cards: Cards, versions: dict[str, object]) -> list[dict[str, Any]]:
    return cards.changed(versions)


def _outcome(steered: Steered) -> dict[str, Any]:
    return {"action": steered.action, "ref": steered.ref, "undo": steered.undo}
