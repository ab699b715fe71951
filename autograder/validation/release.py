"""The gate on the kit and the web edition: they are fresh, and give no answer away."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from autograder.authoring import building, leaks
from autograder.authoring.composing import source_notebook
from autograder.shipping.packaging import student_files
from autograder.site import manual, secrecy
from autograder.site.publishing import FOLDER, is_site
from autograder.validation.findings import Finding


def gate(notebook: str) -> Iterator[Finding]:
    stale = [path.name for path, _ in building.stale(notebook)]
    yield Finding(
        "freshness", f"{' and '.join(stale)}: stale, run `autograder build`" * bool(stale)
    )
    public = _public_texts(Path(FOLDER).resolve())
    for name, ways in secrecy.search(notebook, source_notebook(notebook), public):
        yield Finding(f"{name}: not given away", "\n".join(ways))


@cache
def _public_texts(site: Path) -> dict[str, leaks.Text]:
    """The kit and the manual, of which a site is made, and the site itself if it is built."""
    guides = {f"manual/{name}.md": path.read_bytes() for name, path in manual.files().items()}
    built = secrecy.site_texts(site) if is_site(site) else {}
    return leaks.searchable(student_files() | guides) | built
