"""`autograder site`: gather the pages, have Sphinx build them, and search the result."""

import html
import shutil
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from autograder.authoring.releasing import released
from autograder.plan.choices import Plan
from autograder.site import front_pages, manual, secrecy, solved_runs
from autograder.site.lesson_pages import Page, lesson_page
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically
from trainlab.notebook.masters import Master

FOLDER = "site"
OURS = ".trainlab-site"  # marks a folder that a later build may replace
EXTENSIONS = ["myst_parser", "sphinx.ext.mathjax", "sphinx-mathjax-offline"]
SETTINGS: dict[str, Any] = {
    "extensions": [*EXTENSIONS, "sphinx.ext.githubpages"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 4,
    "suppress_warnings": ["myst.header", "misc.highlighting_failure"],
    "html_theme": "furo",
    "html_static_path": [str(Path(__file__).parent / "static")],
    "html_css_files": ["site.css"],
    "html_js_files": ["site.js"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
    "highlight_language": "none",
}


def is_site(folder: Path) -> bool:
    return (folder / OURS).exists()


def publish(sources: Mapping[str, NotebookNode], plan: Plan, target: Path, cache: Path) -> None:
    """Write the site of these source notebooks to `target`. `cache` keeps their solved runs."""
    if not all(map(find_spec, ["furo", "myst_parser", "sphinx-mathjax-offline"])):
        raise TrainlabError(
            "The web edition needs Sphinx. In a clone, run `python3 install.py site`. "
            "Otherwise install Trainlab again, with its extra `site`."
        )
    if target.exists() and any(target.iterdir()) and not is_site(target):
        raise TrainlabError(f"{target} holds other files: choose an empty folder with --to.")
    masters = [Master(name, released(source)) for name, source in sources.items()]
    pages = [
        lesson_page(
            front_pages.page_name(master),
            master.cells,
            solved_runs.outputs(master, sources[master.name], cache),
        )
        for master in masters
    ]
    pages += [front_pages.home(plan, masters, pages), front_pages.syllabus(plan, masters)]
    # Where a course splits a lesson, its number leads to the first of those assignments.
    addresses = {m.lesson[:2]: f"{front_pages.page_name(m)}.html" for m in reversed(masters)}
    with tempfile.TemporaryDirectory() as scratch:
        title = plan.title or "Trainlab"
        built = _build([*pages, *manual.pages()], title, addresses, Path(scratch))
        _require_no_answer(built, sources)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(built, target, dirs_exist_ok=True)


def _require_no_answer(built: Path, sources: Mapping[str, NotebookNode]) -> None:
    public = secrecy.site_texts(built)
    for name, source in sources.items():
        for secret, ways in secrecy.search(name, source, public):
            if ways:
                raise TrainlabError(f"No site was written, to protect `{secret}`. {ways[0]}")


def _build(pages: list[Page], title: str, addresses: Mapping[str, str], scratch: Path) -> Path:
    from sphinx.application import Sphinx

    from autograder.site.formulas import split_formulas
    from autograder.site.linking import link_mentions

    source, built = scratch / "source", scratch / "html"
    for page in pages:
        write_atomically(source / f"{page.name}.md", page.text)
        for address, content in page.pictures.items():
            write_atomically(built / address, content)
    settings = {**SETTINGS, "project": title, "html_title": html.escape(title)}
    sphinx = Sphinx(source, None, built, scratch / "trees", "html", settings, status=None)
    sphinx.connect("doctree-resolved", lambda _, page, __: link_mentions(page, addresses))
    sphinx.connect("doctree-resolved", lambda _, page, __: split_formulas(page))
    sphinx.build()
    (
        built / "objects.inv"
    ).unlink()  # compressed, so the search could not read it; nothing needs it
    (built / OURS).touch()
    return built
