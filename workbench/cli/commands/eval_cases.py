"""`wb eval cases`: drafting and editing a trigger set."""

from typing import Annotated

from workbench.base.errors import WorkbenchError
from workbench.base.text import count
from workbench.cli.eval_options import EvalSet, Named, SkillPath
from workbench.cli.output import call_approver, emit, remark, say
from workbench.cli.spec import BackendOption, Json, ModelName, Option
from workbench.evals.subject import skill_on_trial
from workbench.evals.triggers.drafting import Drafted, draft, sources_for
from workbench.evals.triggers.editor import editor
from workbench.evals.triggers.eval_set import own_path
from workbench.library import Library
from workbench.models import choose_model


def eval_cases_command(
    library: Library,
    skill: Named = None,
    skill_path: SkillPath = None,
    eval_set: EvalSet = None,
    size: Annotated[int, Option("Fill the set up to this many cases; 0 only opens the editor.", "N", "--count")] = 20,
    share: Annotated[bool, Option("Put archived requests in the set itself, where git sees them.")] = False,
    backend: BackendOption = None,
    model: ModelName = None,
    no_edit: Annotated[bool, Option("Only draft. --json implies this.")] = False,
    no_browser: Annotated[bool, Option("Print the editor's address without opening a browser.")] = False,
    port: Annotated[int, Option("The port to try first. By default, any.", "N")] = 0,
    as_json: Json = False,
) -> None:
    """Draft a skill's trigger cases from archived requests and a model, and edit them in the browser.

    Examples:
    wb eval cases weekly-report
    wb eval cases weekly-report --count 30 --no-edit
    """
    place = skill_on_trial(library.index, skill, skill_path)
    path = library.cwd / eval_set if eval_set else own_path(place)
    editing = not (no_edit or as_json)
    if size or not editing:
        own, neighbours = sources_for(library.index, place)
        writer = choose_model(library.settings, backend, model)
        drafted = draft(path, own, neighbours, size, writer, share or library.settings.share_runs, call_approver(True))
        if not (drafted.cases or editing):
            raise WorkbenchError(
                "there is no usable archived request and no model to draft from; write cases in the editor"
            )
        (emit if as_json else _print_drafted)(drafted)
        if drafted.missing and not as_json:
            reason = "the model wrote too few new ones" if writer else "no model was used"
            remark(f"The set is {count(drafted.missing, 'case')} short, because {reason}.")
    if editing:
        with editor(place.id, path, port) as server:
            say(server.url)
            remark("Edit the cases at that address. Done on the page, or Ctrl-C here, ends the editor.")
            server.run(open_browser=not no_browser)


def _print_drafted(drafted: Drafted) -> None:
    positives, total = sum(case["should_trigger"] is True for case in drafted.cases), len(drafted.cases)
    say(f"{drafted.path}: {count(total, 'case')}, of which {positives} should trigger.")
    say(
        f"New: {drafted.from_runs} from its runs, {drafted.from_neighbours} from its neighbours' runs, "
        f"{drafted.from_model} from a model."
    )
    if drafted.private_path:
        say(f"Those that quote archived requests are kept out of git, in {drafted.private_path}.")
