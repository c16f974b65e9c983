"""The command line: the only code that prints or exits."""

import gc
import pkgutil
import sys
from importlib import import_module

from fixer.cli import commands
from fixer.cli.app import app

for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    # Large listings make millions of objects and no cycles, which the default threshold would rescan endlessly.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="fixer")
