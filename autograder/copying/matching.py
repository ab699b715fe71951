"""Grouping texts that have too much in common, in time that grows linearly with their number."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from autograder.copying.phrases import Phrase, Text, runs

CANDIDATES = 3  # the texts that each one is compared with
LISTED = 20  # a phrase that more groups than this use is no help in finding candidates


@dataclass(frozen=True)
class Rule:
    """Two texts match if they share `least` tokens and `share` of either, or one long `run`."""

    least: int
    share: float
    run: int

    def shared(self, one: Text, other: Text, stock: AbstractSet[Phrase]) -> int:
        """How many tokens they share outside the `stock` phrases, or 0 if they do not match."""
        common = (one.phrase_set & other.phrase_set) - stock
        covered = [text.covered(common) for text in (one, other)]
        if (count := min(map(len, covered))) < self.least:
            return 0
        is_most = any(
            len(part) >= self.share * len(text.covered(text.phrase_set - stock))
            for text, part in zip((one, other), covered, strict=True)
        )
        is_long = all(max(map(len, runs(part))) >= self.run for part in covered)
        return count if is_most or is_long else 0


@dataclass(frozen=True)
class Group:
    first: int  # positions among the texts
    others: dict[int, int]  # each with the number of tokens that it shares with the first


def matches(texts: Sequence[Text], given: AbstractSet[Phrase], rule: Rule) -> list[Group]:
    """The groups of texts that match.

    Phrases that are `given` are no evidence, nor are stock phrases, which many texts use. In
    finding those, a group counts as one text, so a text that many have copied still stands out.
    """
    groups = _groups(texts, given, rule)
    uses = Counter(phrase for group in groups for phrase in texts[group.first].phrase_set)
    stock = {phrase for phrase, count in uses.items() if count > 3 + len(groups) // 100}
    return [group for group in _groups(texts, stock.union(given), rule) if group.others]


def _groups(texts: Sequence[Text], stock: AbstractSet[Phrase], rule: Rule) -> list[Group]:
    """Each text joins a group whose first text it matches, or else starts one."""
    groups: dict[int, Group] = {}
    users: dict[Phrase, list[int]] = defaultdict(list)
    for position, text in enumerate(texts):
        own = [phrase for phrase in dict.fromkeys(text.phrases) if phrase not in stock]
        votes = Counter(first for p in own if len(users[p]) <= LISTED for first in users[p])
        for first, _ in votes.most_common(CANDIDATES):
            if count := rule.shared(text, texts[first], stock):
                groups[first].others[position] = count
                break
        else:
            groups[position] = Group(position, {})
            for phrase in own:
                users[phrase].append(position)
    return list(groups.values())
