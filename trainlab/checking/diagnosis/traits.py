"""Notes on wrong numbers that follow no relation: a trait of the right result that they lack."""

from collections.abc import Callable

import numpy as np

from trainlab.checking.diagnosis.evidence import TRIED, Evidence, Pair
from trainlab.checking.diagnosis.relations import close

NEAR = 0.02
Trait = Callable[[np.ndarray], bool]


def _lines_reach(total: float, axis: int, change: Callable[..., np.ndarray] = np.asarray) -> Trait:
    return lambda x: x.ndim == 2 and np.allclose(change(x).sum(axis), total, atol=2e-3)


# Each completes "The right result …".
TRAITS: dict[str, Trait] = {
    "has rows that sum to 1": _lines_reach(1, 1),
    "has rows that sum to 0": _lines_reach(0, 1),
    "has rows whose exponentials sum to 1": _lines_reach(1, 1, np.exp),
    "has columns with a mean of 0": _lines_reach(0, 0),
    "has columns with a mean square of 1": lambda x: (
        x.ndim == 2 and np.allclose(np.square(x).mean(0), 1, atol=2e-3)
    ),
    "is symmetric": lambda x: x.ndim == 2 and x.shape == x.T.shape and np.allclose(x, x.T),
}


def note(evidence: Evidence) -> str:
    pairs = [pair for pair in evidence.like_the_first if np.isfinite(pair.yours).all()]
    if not pairs or pairs[0].trial != evidence.first:
        return ""
    wrong = [pair for pair in pairs if pair.wrong.any()]
    lead = pairs[0]
    return _near(wrong) or _repeated(lead) or _unmixed(lead) or _lacking(lead) or _range(pairs)


def _near(wrong: list[Pair]) -> str:
    near = [abs(pair.yours - pair.due).max() <= NEAR * abs(pair.due).max() for pair in wrong]
    if near[0] and 2 * sum(near) > len(near) and (sum(near) > 1 or wrong[0].wrong.sum() > 2):
        return (
            f"In the example your {wrong[0].part} is within {NEAR:.0%} of the right one. So small "
            "a gap has many causes, among them a rounded constant, an approximation, a misplaced "
            "epsilon, and N − 1 in place of N."
        )
    return ""


def _repeated(pair: Pair) -> str:
    for axis, lines in enumerate(("rows", "columns")) if pair.due.ndim == 2 else ():
        if np.ptp(pair.yours, axis).max() < 1e-7 < 1e-3 < np.ptp(pair.due, axis).max():
            return (
                f"In the example all the {lines} of your {pair.part} are equal, and the right "
                "ones differ. Is one of them, or a reduction over them, used for all?"
            )
    return ""


def _unmixed(pair: Pair) -> str:
    """Columns that are only scaled and shifted, where a matrix should combine them."""

    def follows(result: np.ndarray, x: np.ndarray) -> bool:
        a, b = result - result.mean(0), x - x.mean(0)
        return np.allclose(a, b * (a * b).sum(0) / (b * b).sum(0), atol=1e-4 * abs(a).max())

    for name, x in reversed(pair.alongside.items()):
        if x.ndim == 2 and len(x) > 3 and x.shape[1] > 1 and follows(pair.yours, x):
            basis = np.c_[x, np.ones(len(x))]
            mixed = basis @ np.linalg.lstsq(basis, pair.due)[0]
            if len(x) > basis.shape[1] and close(mixed, pair.due) and not follows(pair.due, x):
                return (
                    f"In the example each column of your {pair.part} is that column of `{name}`, "
                    "scaled and shifted, whereas the right one combines the columns. Is there a "
                    "`*` where a matrix product, `@`, belongs, or is a product missing?"
                )
    return ""


def _lacking(pair: Pair) -> str:
    for words, has in TRAITS.items() if pair.due.size > 3 else ():
        if has(pair.due) and not has(pair.yours):
            note = f"In the example the right {pair.part} {words}, unlike yours."
            if has(pair.yours.T):
                note += " Yours has that along the other axis: does a step use the wrong one?"
            return note
    return ""


def _range(pairs: list[Pair]) -> str:
    lead = pairs[0]
    least, most = min(p.due.min() for p in pairs), max(p.due.max() for p in pairs)
    if len(pairs) > 2 and least >= 0 > lead.yours.min() + 1e-3:
        return f"{TRIED}, the right {lead.part} is never negative. Yours can be."
    if len(pairs) > 2 and 0.9 < most <= 1 < lead.yours.max() - 1e-3:
        return f"{TRIED}, the right {lead.part} is never above 1. Yours can be."
    return ""
