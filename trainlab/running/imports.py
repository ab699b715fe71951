"""Telling when a library is being imported, which torch does lazily, in the midst of a call."""

import os
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import ModuleType


def announce(tell: Callable[[bool], None]) -> None:
    """From now on, call `tell(True)` as a library's import begins, and `tell(False)` as it ends."""
    load, own_folder = SourceFileLoader.exec_module, os.getcwd() + os.sep
    is_importing = False

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        nonlocal is_importing
        if is_importing or os.path.abspath(loader.path).startswith(own_folder):
            return load(loader, module)
        tell(is_importing := True)
        try:
            load(loader, module)
        finally:
            tell(is_importing := False)

    SourceFileLoader.exec_module = exec_module  # type: ignore[assignment,method-assign]
