"""The page on which a trigger set is edited. Every change is saved, but never over one made elsewhere."""

import json
from pathlib import Path
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.text import digest
from workbench.evals.documents import fields
from workbench.evals.triggers.eval_set import Case, contradicted, parse_cases, private_path, read_cases, save_cases
from workbench.evals.triggers.offered import Offered
from workbench.web.page import Page
from workbench.web.server import HttpRequest, LocalServer, Response, json_response, page_response

PAGE = Page(Path(__file__).parent, "editor.html.j2", "words.toml", "page.css", ["editor.js"])


def editor(name: str, path: Path, port: int = 0) -> LocalServer:
    """A server that is listening, and stops when the page says that it is done."""
    Offered(path).add(read_cases(path))
    private = private_path(path).relative_to(path.parent)
    page = PAGE.html(("casesTitle", name), name=name, path=str(path), private=str(private))
    routes = {
        "GET /": lambda _: page_response(page),
        "GET /cases": lambda _: _load(path),
        "POST /cases": lambda request: _save(path, request),
        "POST /done": lambda _: json_response({}, last=True),
    }
    return LocalServer(routes, port)


def _load(path: Path) -> Response:
    """A case's other keys travel as text, so that the browser cannot round a long number in them."""
    cases = read_cases(path)
    rows = [case._asdict() | {"more": json.dumps(dict(case.more))} for case in cases]
    return json_response(_standing(cases) | {"cases": rows})


def _save(path: Path, request: HttpRequest) -> Response:
    sent = fields(request.json())
    if sent.get("revision") != _revision(read_cases(path)):
        raise WorkbenchError(f"{path.name} was changed elsewhere; copy what you typed, and reload the page")
    try:
        rows: list[dict[str, Any]] = list(sent["cases"])
        entries = [json.loads(r["more"]) | {"query": r["query"], "should_trigger": r["should_trigger"]} for r in rows]
        cases = [
            case._replace(private=bool(r["private"])) for case, r in zip(parse_cases(entries, path), rows, strict=True)
        ]
    except (LookupError, TypeError, ValueError):
        raise WorkbenchError("the request is not a list of cases; reload the page") from None
    save_cases(path, cases)
    return json_response(_standing(read_cases(path)))


def _standing(cases: list[Case]) -> dict[str, Any]:
    return {"revision": _revision(cases), "contradicted": contradicted(cases)}


def _revision(cases: list[Case]) -> str:
    return digest(json.dumps(cases), 16)
