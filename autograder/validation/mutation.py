"""The deep gate on the cases' strength: cosmic-ray's mutants of the solutions must be rejected.

A surviving mutant counts against the cases, unless `solutions/equivalents/TOPIC.toml` gives its
changed line and the reason why it is still a correct answer. For an open-ended exercise, where
whatever passes the tests is right, the key "*" stands for every line.
"""

import multiprocessing
import re
import resource
import sys
import tomllib
from collections.abc import Callable, Iterator

import psutil

from autograder.authoring.lessons import SOLUTIONS
from autograder.authoring.packing import make_packs
from autograder.validation.findings import Finding
from autograder.validation.numeric import SECRET_SEED
from solutions import catalogue
from solutions.catalogue import Answer
from trainlab.checking import registry
from trainlab.checking.local import verdict_for
from trainlab.errors import TrainlabError
from trainlab.paths import topic

LEAST_REJECTED = 0.98
ANY_LINE = "*"
CPU_SECONDS = 60
SPARE_BYTES = 2**31
# These make a TypeError of any float arithmetic, and would only flatter the count.
TRIVIAL = re.compile(r"ReplaceBinaryOperator_\w+_(Bit|[LR]Shift)|_Is(Not)?$|_Invert$")


def gate(notebook: str) -> Iterator[Finding]:
    known, checks = catalogue.load(notebook), registry.checks(notebook)
    public = make_packs(notebook, with_mistakes=False)
    secret = make_packs(notebook, SECRET_SEED, with_mistakes=False)
    listing = SOLUTIONS / "equivalents" / f"{topic(notebook)}.toml"
    equivalents = tomllib.loads(listing.read_text("utf-8-sig")) if listing.exists() else {}

    def accepted(reference: Answer, source: str) -> bool:
        namespace = dict(vars(sys.modules[reference.function.__module__]))
        exec(source, namespace)
        graded = [check for check in checks.values() if reference.exercise in check.needs]
        return all(verdict_for(c, checks, namespace, public, secret).passed for c in graded)

    rejected, excused, survivors = 0, 0, []
    unused = {(name, line) for name, lines in equivalents.items() for line in lines}
    for name, reference in known.references.items():
        accepted(reference, reference.source())  # warms up what each fork would load again
        for line, source in mutants(reference.source()):
            survives = _holds_in_a_fork(accepted, reference, source)
            if not survives:
                rejected += 1
            elif keys := {line, ANY_LINE} & equivalents.get(name, {}).keys():
                excused += 1
                unused -= {(name, key) for key in keys}
            else:
                survivors.append(f"{name} survives with: {line}")
    total = rejected + len(survivors)
    summary = f"{rejected} of {total} mutants rejected; {excused} more are listed as still right"
    stale = [f"{name} has no survivor for its listed line: {line}" for name, line in sorted(unused)]
    report = "\n".join([summary, *survivors, *stale])
    enough = rejected >= LEAST_REJECTED * total
    yield Finding("mutants", note=report) if enough else Finding("mutants", report)


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each mutant of the part of `source` that a student writes: its changed line, and its text."""
    try:
        from cosmic_ray import ast, mutating, plugins
    except ImportError:
        raise TrainlabError("Mutation needs cosmic-ray: run `python3 install.py deep`.") from None

    lines, nodes = source.splitlines(), list(ast.ast_nodes(ast.get_ast(source)))
    solution = _solution_rows(lines)
    for name in plugins.operator_names():
        kind = plugins.get_operator(name)
        if kind.arguments() or TRIVIAL.search(name):
            continue
        positions = [start for node in nodes for start, _ in kind().mutation_positions(node)]
        for occurrence, (row, _) in enumerate(positions):
            if row in solution and (mutant := mutating.mutate_code(source, kind(), occurrence)):
                yield mutant.splitlines()[row - 1].partition("  #")[0].strip(), mutant


def _solution_rows(lines: list[str]) -> set[int]:
    """The numbers of the lines between solution markers, of which a class has a pair in each
    method. A program to mend has no markers, since the student may change any line."""
    begins, ends = (
        [row for row, line in enumerate(lines, 1) if f"{word} SOLUTION" in line]
        for word in ("BEGIN", "END")
    )
    spans = list(zip(begins, ends, strict=True)) or [(1, len(lines) + 1)]
    return {row for begin, end in spans for row in range(begin, end)}


def _holds_in_a_fork(test: Callable[..., bool], *arguments: object) -> bool:
    """A mutant may loop for ever or ask for all the memory, and either is a rejection."""

    def child() -> None:
        room = psutil.Process().memory_info().vms + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (room, room))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        sys.stderr = None
        sys.exit(0 if test(*arguments) else 1)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode == 0
