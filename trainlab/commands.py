"""What the two command lines share."""

import sys

import typer

from trainlab import paths, startup
from trainlab.errors import TrainlabError


def application(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def run(app: typer.Typer) -> None:
    """Run `app`. A problem that the user can mend ends it with one sentence and status 2."""
    startup.quicken()
    paths.put_scripts_on_path()
    # On Windows, a pipe or a file would otherwise get an encoding that has neither ✓ nor ✗.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except TrainlabError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}." if error.filename else error, file=sys.stderr)
        sys.exit(2)
