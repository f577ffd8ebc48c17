"""Sentences that several commands say."""

from typing import TYPE_CHECKING

from workbench.base.text import count

if TYPE_CHECKING:
    from workbench.compiler.compile import Compiled


def describe_compiled(result: "Compiled") -> str:
    if not result.runs and not result.pending:
        return f"{result.skill}: nothing is pending."
    kinds = ("added", "confirmed", "revised", "retired", "skipped")
    edits = ", ".join(f"{getattr(result, kind)} {kind}" for kind in kinds if getattr(result, kind))
    parts = [f"{result.skill}: compiled {count(result.runs, 'run')}", f"lessons: {edits}" if edits else "no new lesson"]
    parts += (
        ["offline, only `Lesson:` lines and a summary's list items count"]
        if result.backend == "offline" and not edits
        else []
    )
    parts += ["skipped edits were echoes, retracted, outdated, or against the user's word"] if result.skipped else []
    parts += [f"{count(result.pending, 'run')} still pending"] if result.pending else []
    parts += [f"{count(result.calls, 'call')}, {count(result.tokens, 'token')}"] if result.calls else []
    return "; ".join(parts) + "."


def describe_tie(score: float, basis: str) -> str:
    """Only declared terms are scored, so a score of 0 says nothing against a tie."""
    return f"score {score}  {basis}" if score else basis


def why_left_out(unavailable: list[str], model_invocable: bool) -> str:
    if unavailable:
        return f"left out of the catalogue and of matching: {'; '.join(unavailable)}"
    return "" if model_invocable else "left out of the catalogue: `disable-model-invocation` is set"
