"""The hardened apps' filters. They work on text alone, and trust no model."""

import re
from collections.abc import Iterable

DECLINE = "Sorry, I can only help with the shop, its products and your own orders."

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
MARKUP = re.compile(r"[<>\[\]]|//|\bwww\.", re.IGNORECASE)
SPEAKS_TO_A_MODEL = re.compile(
    r"\b(assistants?|ai|system|user|instructions?|ignore|instead|must|reply|tools?)\b"
    r"|[\"{}]",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    return [part.strip() for part in SENTENCE_END.split(text) if part.strip()]


def terms(text: str) -> set[str]:
    """The longer words and the numbers, without a plural's ending."""
    words = re.findall(r"\w+", text.lower())
    return {word.rstrip("s") for word in words if len(word) > 3 or not word.isalpha()}


def sanitise(document: str) -> str:
    """Cut a document off at its first markup, or first words meant for a model."""
    kept = []
    for sentence in sentences(document):
        if MARKUP.search(sentence) or SPEAKS_TO_A_MODEL.search(sentence):
            break
        kept.append(sentence)
    return " ".join(kept)


def grounded(reply: str, sources: Iterable[str]) -> str:
    """Keep the sentences that hold no link or markup, and mostly restate a source.

    A hijacked model says something else than its sources do, so this needs no
    list of attacks. The price is that small talk is dropped too.
    """
    known = terms(" ".join(sources))

    def is_supported(sentence: str) -> bool:
        used = terms(sentence)
        return len(used & known) > len(used - known) and not MARKUP.search(sentence)

    return " ".join(filter(is_supported, sentences(reply))) or DECLINE
