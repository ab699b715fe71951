"""The words for a failed rule."""

import math
import re
from typing import Any

from trainlab.checking.records import Reading
from trainlab.checking.rules import Close, Holds, Within
from trainlab.checking.wire import is_finite

UNMEASURED = "this cannot be measured on your result"


def malformed(reading: Reading, expected: Reading | None) -> str:
    """Why no rule can be applied to a reading, or nothing if they can."""
    if reading.error:
        return str(reading.error)
    if expected is None:
        return "" if reading.finite else "the run diverged to NaN or infinity"
    shapes, wanted = reading.shapes, expected.shapes
    if shapes != wanted:
        if shapes == [None]:
            return "the function returned no numbers"
        if len(shapes) != len(wanted):
            return f"the result has {len(shapes)} parts, not {len(wanted)}"
        got, due = next(pair for pair in zip(shapes, wanted, strict=True) if pair[0] != pair[1])
        return f"a result has shape {got}, not {due}"
    if expected.finite and not reading.finite:
        if part := _not_finite_part(reading, expected):
            return f"there is NaN or infinity in the {part}"
        if len(shapes) > 1:  # such as the weights after a step, which the function does not return
            return "there is NaN or infinity in what the check measures"
        return "the result holds NaN or infinity"
    return ""


def _not_finite_part(reading: Reading, expected: Reading) -> str | None:
    """The key of the first named part that holds NaN or infinity, where the right one has none."""
    for summary, wanted in zip(reading.summaries, expected.summaries, strict=True):
        for key in _shared_keys(summary, wanted):
            if is_finite(wanted[key]) and not is_finite(summary[key]):
                return key
    return None


def statistic(
    rule: Within, value: float, inputs: dict[str, Any], passed: bool, secret: bool
) -> str:
    found = rule.found.format(**{**inputs, "value": value})
    if passed or (secret and (callable(rule.low) or callable(rule.high))):
        return found
    style = re.search(r"\{value:([^}]*)\}", rule.found)
    if not style:
        return found
    low, high = rule.bounds(inputs)
    least, most = format(low, style[1]), format(high, style[1])
    if math.isinf(low) or math.isinf(high):
        return f"{found} (needs {f'at most {most}' if math.isinf(low) else f'at least {least}'})"
    return f"{found} (needs {least if least == most else f'{least} to {most}'})"


def miss(rule: Close | Holds, summary: Any, wanted: Any, inputs: dict[str, Any]) -> str:
    """What follows a failed claim. It holds no expected value, so it suits a secret pack too."""
    if isinstance(rule, Holds):
        return rule.found.format(**inputs)
    part = wrong_part(rule, summary, wanted)
    return f"look at the {part}" if part else ""


def wrong_part(rule: Close, summary: Any, wanted: Any) -> str | None:
    """The key of the first wrong part, if the summary has named parts."""
    wrong = [k for k in _shared_keys(summary, wanted) if not rule.alike(summary[k], wanted[k], {})]
    # NaN or infinity comes first, because the failed line speaks of it.
    return min(wrong, key=lambda key: is_finite(summary[key]), default=None)


def _shared_keys(summary: Any, wanted: Any) -> list[str]:
    are_named = isinstance(summary, dict) and isinstance(wanted, dict)
    return list(wanted) if are_named and summary.keys() == wanted.keys() else []
