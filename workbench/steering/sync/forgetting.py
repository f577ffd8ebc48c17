"""Taking what was erased out of the history of the remote, and of this machine's copy of it."""

from workbench.base.files import text_or_nothing, write_atomic
from workbench.base.secrets import redact
from workbench.index import Index
from workbench.steering.sync.remote import GitFailed, Remote, Tree
from workbench.store.ledgers import ERASURES


def forget_history(index: Index, remote: Remote, head: str) -> None:
    """`head` has nothing that was erased. Its history is clean too if it began after every erasure."""
    if not (erasures := ERASURES.read(index.settings)):
        return
    state = remote.folder.parent
    if not erasures <= erasures_in(remote, remote.tree(remote.beginning(head))):
        try:
            head = remote.replace_history(head)
        except GitFailed as error:
            advice = "Sync to a new repository and delete this one, or mend the cause and run `wb sync`"
            index.remark(f"{still_held(index, remote.address)}, since a forced push failed: {error}. {advice}")
            return
        write_atomic(state / "base", head)
        index.remark(
            f"{redact(remote.address)} now has one commit of wb's, without what was erased; each other machine erases "
            "its copy at its next `wb sync`. Other branches and clones remain, and a host may keep dropped commits."
        )
    if text_or_nothing(state / "pruned") != (beginning := remote.beginning(head)):
        if not remote.forget_all_but(head):
            index.remark(f"{remote.address} holds other work too, so its dropped commits stay until a `git gc` there")
        write_atomic(state / "pruned", beginning)


def erasures_in(remote: Remote, tree: Tree) -> set[str]:
    listed = remote.read([tree[ERASURES.path]]).values() if ERASURES.path in tree else ()
    return {line for content in listed for line in content.decode("utf-8", "replace").splitlines()}


def still_held(index: Index, address: str) -> str:
    return f"What was erased is still in the history of {redact(address)} and of {index.settings.home / 'sync'}"
