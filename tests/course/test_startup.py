"""What the commands import, which is most of their time."""

import sys

from tests.support import run

EXPORT = """
import sys
from autograder.cli import main
try:
    main()
finally:
    print(*(name for name, module in sys.modules.items() if module))
"""


def test_reading_the_record_imports_no_slow_package_that_it_does_not_need(course):
    imported = set(run(sys.executable, "-c", EXPORT, "export", cwd=course).stdout.split())
    assert "nbgrader" in imported and not imported & {"torch", "alembic", "rfc3987_syntax"}
