"""The words that stand in for each other in memory. A month later, a session's `directory` is recalled as a folder."""

from __future__ import annotations

from functools import cache, lru_cache

from Stemmer import Stemmer

from dejavu._search.terms import Term

#: Each group is what programmers call one thing. A word may be in several.
_SYNONYMS = """
    add create introduce, remove delete drop strip purge, rename rebrand, move relocate migrate, replace swap switch,
    fix repair mend resolve, change edit modify tweak adjust, update upgrade bump, downgrade pin,
    revert undo rollback rewind restore, refactor restructure reorganize overhaul rewrite rework,
    simplify cleanup tidy declutter, split break separate extract, merge combine consolidate unify,
    duplicate repeated redundant dedupe deduplicate, shorten condense trim truncate cut concise terse shrink,
    implement build, design plan proposal spec, roadmap milestone backlog, explore overview tour,
    investigate debug diagnose triage troubleshoot, review audit critique inspect, check verify validate confirm,
    research study feasibility, explain describe clarify, compare diff comparison, suggest recommend advice hint,
    feedback comment complaint finding, summary recap digest, guide tutorial walkthrough onboarding,
    docs documentation readme manual, changelog notes, wording copy text phrasing, typo spelling,
    bug issue problem defect, error failure exception, fail broken broke red, crash die panic,
    hang freeze stuck stall deadlock, flaky intermittent unreliable, warning alert notice, missing absent lost,
    wrong incorrect invalid bad, stale outdated obsolete legacy old, unused dead leftover, empty blank,
    slow sluggish performance latency lag, fast quick speed optimize, big large huge oversized, small tiny,
    memory ram oom heap, limit cap maximum quota threshold, timeout deadline expire, retry backoff, throttle ratelimit,
    parallel concurrent simultaneous, batch chunk piece, queue worker job, schedule cron periodic, cache memoize,
    start launch boot startup, stop cancel abort kill bail, reject refuse deny block prevent forbid,
    allow permit approve, enable activate, disable deactivate, skip ignore exclude, hide conceal collapse,
    show display render appear, list enumerate, sort order rank, filter narrow, search find lookup, count total tally,
    choose pick select, detect discover recognize, generate produce, convert transform, parse extract,
    save store persist, load read fetch, download pull clone, upload push send, sync mirror replicate, export dump,
    install setup bootstrap, config configuration settings preferences, option flag argument parameter,
    default fallback, automatic auto, deploy ship publish release, ci pipeline workflow actions, lint linter formatter,
    test spec, e2e integration, mock stub fake, benchmark measure profile, log logging trace output,
    dependency library package module, plugin extension addon, tool utility, command cli, terminal console shell,
    repo repository project codebase, folder directory, path location, branch worktree, pr pull, version release,
    step stage phase, mode variant, type kind category, name title label heading, id identifier slug,
    login auth authentication signin, credential password secret token, permission access privilege,
    security vulnerability harden exploit, sanitize escape, redact mask censor, certificate cert tls ssl,
    hash checksum digest sha, database db sqlite postgres sql, schema model, record row entry, field column property,
    server backend host, api endpoint route, url link address, request call, response reply answer,
    network connection, email mail, notification toast, chat conversation transcript, prompt instruction,
    agent assistant bot, ai llm model, provider vendor, score grade rating, evaluate assess judge, metric statistics,
    cost price pricing billing, payment checkout, user account customer, author writer, team organization,
    ui interface frontend, page screen view, homepage home landing front, layout arrangement, style css look appearance,
    theme palette colour color, dark night, font typography typeface, spacing padding margin gap, align center,
    width wide, image picture photo screenshot, icon logo favicon, chart graph plot diagram, card tile, badge chip pill,
    modal dialog popup overlay, tooltip hover, dropdown menu selector, navigation navbar nav menu, header top banner,
    footer bottom, sidebar panel drawer, button control toggle, form input, click tap press, scroll sticky,
    mobile phone responsive, animation transition, spinner loading progress, pagination paging, shortcut hotkey,
    accessibility a11y aria, translation i18n language locale multilingual, post article blog, tag topic, feed rss,
    date time timestamp, example sample demo, template boilerplate scaffold, editor ide, markdown md mdx,
    container docker, laptop local, production prod live"""


@lru_cache
def synonyms_of(stem: str) -> list[Term]:
    return [Term(word) for word in dict.fromkeys(_words_by_stem().get(stem, ()))]


@cache
def _words_by_stem() -> dict[str, list[str]]:
    stems_of = Stemmer("english", 0).stemWords
    synonyms: dict[str, list[str]] = {}
    for group in map(str.split, _SYNONYMS.split(",")):
        for word, stem in zip(group, stems_of(group), strict=True):
            synonyms.setdefault(stem, []).extend(other for other in group if other != word)
    return synonyms
