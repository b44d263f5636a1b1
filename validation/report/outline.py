"""What a report says, and in which order. The terminal and the page both follow this."""

import re
from collections import Counter

from validation.claims import (
    CONCLUSION,
    GROUPS,
    MISPRINT,
    NOT_CHECKABLE,
    NOT_REPRODUCED,
    NUMBER,
    REPRODUCED,
    Claim,
)

PARTS = {
    "I": "Paper I, arXiv:2604.18686: correlators from a network",
    "II": "Paper II, arXiv:2108.01403: networks as a field theory",
    "ours": "Our own methods",
}
SECTIONS = {  # of paper I
    1: "The main claims",
    2: "The method",
    3: "Spectral bias",
    4: "Smoothness",
    5: "Generalised free fields",
    6: "Witten diagrams",
    7: "Minimal models",
    8: "The Ising models",
    9: "Wilson-Fisher",
    10: "N = 4 super-Yang-Mills",
    11: "Thermal two-point functions",
    12: "From the line to the plane",
}
OUTCOMES = {  # what a row can come to, and what that means
    REPRODUCED: "it holds, within the stated tolerance",
    MISPRINT: "a slip in the text, which a small correction mends",
    NUMBER: "a printed value that we do not get",
    CONCLUSION: "a statement that does not hold",
    NOT_CHECKABLE: "there is nothing to compare with",
}


def outcome(claim: Claim) -> str:
    """A key of OUTCOMES. A failure that nobody has sorted yet counts as the gravest kind."""
    if claim.verdict == NOT_REPRODUCED:
        return claim.fault or CONCLUSION
    return claim.verdict


def chapter(claim: Claim) -> str:
    """The heading that a row stands under, within its part."""
    if claim.paper_label == "I":
        number = _numbers(claim)[0]
        return f"{number}. {SECTIONS[number]}"
    return GROUPS.get(claim.group, claim.group)


def in_reading_order(claims: list[Claim]) -> list[Claim]:
    """Paper I goes by its sections, and the rest by group."""

    def place(claim: Claim) -> tuple[int, list[int], int]:
        part = list(PARTS).index(claim.paper_label)
        group = list(GROUPS).index(claim.group) if claim.group in GROUPS else 0
        return part, _numbers(claim) if claim.paper_label == "I" else [], group

    return sorted(claims, key=place)


def in_summary(claims: list[Claim], part: str) -> list[Claim]:
    """The rows of a part that have a headline, and the paper's other conclusions that fail."""
    rows = [claim for claim in claims if claim.paper_label == part]
    told = {claim.finding for claim in rows if claim.headline}

    def is_news(claim: Claim) -> bool:
        return outcome(claim) == CONCLUSION and part != "ours" and claim.finding not in told

    return [claim for claim in rows if claim.headline or is_news(claim)]


def counts(claims: list[Claim]) -> dict[str, list[int]]:
    """For each part, how many rows came to each of OUTCOMES. Stored rows are counted apart."""
    tallies: dict[str, Counter[str]] = {}
    for claim in claims:
        name = "Ours" if claim.paper_label == "ours" else f"Paper {claim.paper_label}"
        name += ", from stored runs" if claim.stored else ", computed now"
        tallies.setdefault(name, Counter())[outcome(claim)] += 1
    return {name: [tally[each] for each in OUTCOMES] for name, tally in tallies.items()}


def last_word(claims: list[Claim]) -> str:
    """Whether the run passes."""
    changed = sum(not claim.as_recorded for claim in claims)
    if changed:
        return f"FAILED: {changed} of {len(claims)} rows differ from the record."
    return f"All {len(claims)} rows are as recorded: each holds, or fails for a known reason."


def _numbers(claim: Claim) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", claim.section)]
