"""The command line: the only code that prints or exits."""

from fixer.cli.process import tuned


def main() -> None:
    with tuned():
        from fixer.cli.commands import app

        app(prog_name="fixer")
