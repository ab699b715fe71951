"""`autograder validate`: run the gates, print a summary and write JUnit XML."""

import os
import textwrap
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from xml.etree import ElementTree

import torch

from autograder.grading import pools
from autograder.validation import (
    mutation,
    naming,
    numeric,
    parts,
    release,
    running,
    seeds,
    training,
)
from autograder.validation.findings import Finding
from trainlab.errors import TrainlabError
from trainlab.files import write_atomically

Gate = Callable[[str], Iterator[Finding]]
MEMORY_MB = 3072  # for one gate, with the kernel that it starts


def choose_gates(wanted: Sequence[str], deep: bool, seed_count: int) -> dict[str, Gate]:
    usual: dict[str, Gate] = {
        "release": release.gate,
        "numeric": numeric.gate,
        "parts": parts.gate,
        "nbval": running.nbval_gate,
        "autograde": running.autograde_gate,
    }
    every: dict[str, Gate] = {
        **usual,
        "training": training.gate,
        "naming": naming.gate,
        "seeds": partial(seeds.gate, seeds=seed_count),
        "mutation": mutation.gate,
    }
    if unknown := [name for name in wanted if name not in every]:
        raise TrainlabError(f"There is no gate {unknown[0]!r}. Choose from: {', '.join(every)}.")
    return {name: every[name] for name in wanted} or (every if deep else usual)


def validate(notebooks: Sequence[str], gates: dict[str, Gate], junit: Path) -> bool:
    suites, failures = ElementTree.Element("testsuites"), 0
    # The last notebooks take the longest. Begun last, they would leave the other cores idle.
    runs = list(product(reversed(notebooks), gates))
    os.environ["TQDM_DISABLE"] = "1"  # or the workers' progress bars would litter a CI log
    os.environ["OMP_NUM_THREADS"] = "1"  # each core has a gate already, so more threads only wait
    with ProcessPoolExecutor(pools.capacity(MEMORY_MB), get_context("spawn")) as pool:
        outcomes = pool.map(_run, [(gates[name], notebook) for notebook, name in runs])
        for (notebook, name), (findings, seconds) in zip(runs, outcomes, strict=True):
            failed = sum(bool(finding.problem) for finding in findings)
            failures += failed
            outcome = f"FAILED {failed} of" if failed else "passed"
            print(f"{notebook} {name}: {outcome} {len(findings)} in {seconds:.0f} s", flush=True)
            for finding in findings:
                if text := "\n".join(filter(None, [finding.problem, finding.note])):
                    mark = "✗" if finding.problem else "✓"
                    print(f"  {mark} {finding.subject}\n{textwrap.indent(text, ' ' * 6)}")
            suites.append(_suite(f"{notebook}.{name}", findings, failed, seconds))
    write_atomically(junit, ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True))
    print(f"The course is not valid: {failures} failed." if failures else "The course is valid.")
    return not failures


def _run(task: tuple[Gate, str]) -> tuple[list[Finding], float]:
    """A gate's findings on a notebook, and how many seconds they took."""
    torch.set_num_threads(1)
    (gate, notebook), start = task, time.perf_counter()
    try:
        findings = list(gate(notebook))
    except TrainlabError as error:
        findings = [Finding(notebook, str(error))]
    except Exception as error:  # a slip in the instructor's cases or solutions
        findings = [Finding(notebook, f"{error!r}\n{traceback.format_exc(limit=-2)}")]
    return findings, time.perf_counter() - start


def _suite(name: str, findings: list[Finding], failed: int, seconds: float) -> ElementTree.Element:
    counts = {"tests": str(len(findings)), "failures": str(failed), "time": f"{seconds:.2f}"}
    suite = ElementTree.Element("testsuite", counts, name=name)
    for finding in findings:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=finding.subject)
        if finding.problem:
            message = finding.problem.partition("\n")[0]
            ElementTree.SubElement(case, "failure", message=message).text = finding.problem
        if finding.note:
            ElementTree.SubElement(case, "system-out").text = finding.note
    return suite
