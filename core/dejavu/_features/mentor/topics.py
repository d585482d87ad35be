"""Which Concept a question is about."""

from __future__ import annotations

import re
import sqlite3

from dejavu._base.errors import DejavuError
from dejavu._base.text.matching import word_set
from dejavu._facts.failures import programs
from dejavu._features.mentor.opening import NOTHING_YET
from dejavu._features.mentor.store import storable

#: Programs and Concepts that are everyday words too. They name a topic only when nothing else does.
EVERYDAY_WORDS = word_set("go make just c shell black mix bundle gem node swift")
_STEM_CHARS = 5
_FILLER = word_set(
    "about after again before between could does doing error errors every fails failing from handling have keeps "
    "should that their there these this what when where which while with would"
)
_LISTED = 12


def names(text: str, name: str) -> bool:
    """Whether the text holds the name as whole words, in any case, with spaces or hyphens between them."""
    pattern = r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", name)))
    return bool(re.search(rf"(?<![\w+#]){pattern}(?![\w+#])", text, re.I))


def stems(text: str) -> set[str]:
    """The starts of a text's longer words, so that `asyncio` meets `async` and `recursive` meets `recursion`."""
    words = re.findall(r"[^\W\d_]{4,}", text.casefold())
    return {word.removesuffix("s")[:_STEM_CHARS] for word in words if word not in _FILLER}


def concept_names(connection: sqlite3.Connection) -> list[str]:
    """The most practised first."""
    query = "SELECT name FROM concepts ORDER BY (SELECT count(*) FROM touched WHERE concept = name) DESC, name"
    return [name for (name,) in connection.execute(query)]


def exact_topic(connection: sqlite3.Connection, name: str) -> str:
    concepts = concept_names(connection)
    wanted = storable(name).strip().casefold()
    if wanted not in concepts:
        raise unknown_topic(connection, f"unknown topic {name!r}")
    return wanted


def unknown_topic(connection: sqlite3.Connection, problem: str) -> DejavuError:
    concepts = concept_names(connection)
    if not concepts:
        return DejavuError(f"{problem}. {NOTHING_YET}")
    more = ", …" if len(concepts) > _LISTED else ""
    return DejavuError(f"{problem}. Known topics: {', '.join(concepts[:_LISTED])}{more}")


def named_topic(connection: sqlite3.Connection, question: str) -> str:
    """The Concept that the question names, or one of whose programs or files it names; else ""."""
    concepts = concept_names(connection)
    aliases = {**programs.CONCEPT_OF_PROGRAM, "golang": "go", **{concept: concept for concept in concepts}}
    named = [alias for alias, concept in aliases.items() if concept in concepts and names(question, alias)]
    if plain := [alias for alias in named if alias not in EVERYDAY_WORDS or alias == question.lower()]:
        return aliases[max(plain, key=lambda alias: (alias in concepts, len(alias)))]
    for ending in re.findall(r"\w\.([a-z]+)\b", question):
        if programs.CONCEPT_OF_ENDING.get(ending) in concepts:
            return programs.CONCEPT_OF_ENDING[ending]
    for alias in named:
        as_a_name = rf"\b(?:(?:in|my|with|about|the) {alias}|{alias} (?:test|build|run|vet|mod|code|error))"
        if re.search(as_a_name, question, re.I):
            return aliases[alias]
    return ""


def infer_topic(connection: sqlite3.Connection, question: str, of_known_error: str = "") -> str:
    """By a known error, by name, or by the words of its name and Mistakes; else ""."""
    concepts = concept_names(connection)
    if of_known_error and question.lower() not in concepts:
        return of_known_error
    if named := named_topic(connection, question):
        return named
    asked = stems(question)
    shared = dict.fromkeys(concepts, 0)
    for concept, description in connection.execute("SELECT concept, description FROM mistakes"):
        shared[concept] = max(shared[concept], len(asked & stems(description)))
    # A Concept without a Mistake has nothing to answer with, so it is the last resort.
    scores = {concept: 2 * len(asked & stems(concept)) + shared[concept] for concept in concepts}
    erring = {concept for (concept,) in connection.execute("SELECT concept FROM mistakes")}
    concepts = [concept for concept in concepts if concept in erring and scores[concept] >= 2] or concepts
    best = max(concepts, key=scores.__getitem__, default="")
    return best if best and scores[best] >= 2 else ""
