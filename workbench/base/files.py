"""Reading and replacing users' files: UTF-8 only, bounded, and whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from workbench.base import sharing
from workbench.base.errors import WorkbenchError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

MIB = 1 << 20
MAX_WIKI = 32 * MIB
BOM = "\ufeff"
StrPath = str | os.PathLike[str]


class FileFault(WorkbenchError):
    """A file that exists but cannot be used. `fault` is the message without the path."""

    def __init__(self, path: StrPath, fault: str) -> None:
        super().__init__(f"{path}: {fault}")
        self.path, self.fault = os.fspath(path), fault


def as_path(*parts: StrPath) -> Path:
    """For the modules that hooks load. They work on strings, since importing pathlib costs a third of a bare start."""
    from pathlib import Path

    return Path(*parts)


def size_text(size: int) -> str:
    return f"{size // MIB} MiB" if size % MIB == 0 else f"{size:,} bytes"


def decode(data: bytes, source: StrPath, limit: int = MIB) -> str:
    if len(data) > limit:
        raise FileFault(source, f"is over the limit of {size_text(limit)}; shorten or split it")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileFault(source, f"is not UTF-8 (line {line}); save it as UTF-8") from None


def read_exact(path: StrPath, limit: int = MIB) -> str:
    """The text with its BOM and line endings, for splicing. A missing file raises FileNotFoundError."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise FileFault(path, "is not a regular file; replace it with one")
        with open(path, "rb") as file:
            # The size of the file that was opened: a longer one may have replaced the one that was looked at.
            return decode(file.read(min(os.fstat(file.fileno()).st_size, limit) + 1), path, limit)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise FileFault(path, f"cannot be read ({error.strerror})") from None
    except ValueError:
        raise FileFault(path, "is not a name that a file can have") from None


def plain(text: str) -> str:
    """The text without a BOM and with `\\n` line endings."""
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: StrPath, limit: int = MIB) -> str:
    """The text as a clean file would give it. A missing file raises FileNotFoundError."""
    return plain(read_exact(path, limit))


def newline_of(text: str) -> str:
    """The line ending to use when adding lines to `text`."""
    return "\r\n" if "\r\n" in text else "\n"


def write_atomic(path: StrPath, content: str | bytes, *, durable: bool = True) -> None:
    """Replace a file whole, keeping its permissions. A symlink stays one, and its target is replaced.

    `durable` waits for the disk. Leave it off for what can be made again.
    """
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise FileFault(path, "is not a regular file; name another")
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name[:40]}.{os.urandom(4).hex()}.wb-tmp")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        sharing.replace(draft, target)
    except OSError as error:
        raise FileFault(path, f"could not be written ({error.strerror}); it is unchanged") from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


def holds(path: StrPath, content: bytes) -> bool:
    """Whether there is a file with exactly these bytes."""
    try:
        return os.path.getsize(path) == len(content) and os.path.isfile(path) and as_path(path).read_bytes() == content
    except OSError:
        return False


def write_if_changed(path: StrPath, content: str) -> bool:
    """Write a generated file unless it is already so. Says whether it wrote."""
    if holds(path, content.encode("utf-8")):
        return False
    write_atomic(path, content, durable=False)
    return True


def absolute(path: StrPath, cwd: Path) -> Path:
    """A path as the user gave it, perhaps with `~`, seen from `cwd`. Links stay as they are."""
    return as_path(os.path.abspath(cwd / os.path.expanduser(path)))


def is_inside(path: StrPath, folder: StrPath) -> bool:
    """Whether `path` is `folder` or lies under it, once symlinks are followed."""
    return is_under(os.path.realpath(path), os.path.realpath(folder))


def is_under(path: str, folder: str) -> bool:
    """The same by their names alone, for paths that are already normalised."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


@contextmanager
def locked(path: Path, timeout: float = 120) -> Iterator[None]:
    """Hold a lock that ends with the process, so none is ever stale."""
    from workbench.base.locks import try_lock

    with try_lock(path, timeout) as is_held:
        if not is_held:
            raise WorkbenchError(f"{path} is held by another wb process; try again when it ends")
        yield


def shipped(name: str) -> Path:
    """A folder that ships with wb (`examples`, `skill-creator`, `eval-viewer`), in a wheel or a checkout."""
    package = as_path(__file__).parent.parent
    return packaged if (packaged := package / "shipped" / name).is_dir() else package.parent / name


def text_or_nothing(path: Path) -> str:
    """Nothing, for a file that is missing or cannot be used."""
    try:
        return read_exact(path, MAX_WIKI)
    except (FileNotFoundError, FileFault):
        return ""
