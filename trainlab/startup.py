"""Making a short-lived process start and end sooner. Imports are most of what a command costs."""

import atexit
import gc
import sys


def quicken() -> None:
    """Call this before the large imports, and only in a process of Trainlab's own."""
    # nbformat imports jsonschema, which imports this optional package if it can. That takes longer
    # than all of nbgrader, to check web addresses in a form that no notebook's schema uses.
    # Python refuses to import a module that is listed as None.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Imports make a million objects that are never garbage. By default, Python would search them
    # for cycles many times over, and again at exit.
    gc.set_threshold(50_000)
    atexit.register(_skip_the_last_collection)


def _skip_the_last_collection() -> None:
    if "triton" not in sys.modules:  # which comes with CUDA, and lists all that is left as leaks
        gc.freeze()
