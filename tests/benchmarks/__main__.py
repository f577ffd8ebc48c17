"""Every figure in docs/benchmarks.md: `python -m tests.benchmarks [history] [ranking] [speed] [redaction] [helps]`."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

for name in sys.argv[1:] or ("history", "ranking", "speed", "redaction", "helps"):
    print(f"## {name}\n", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        import_module(f"tests.benchmarks.{name}").main(Path(scratch))
