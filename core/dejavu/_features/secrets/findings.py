"""`secrets`: the credentials in the whole history, grouped by value."""

from __future__ import annotations

from dataclasses import dataclass, field

from dejavu._base.batches import in_batches
from dejavu._base.credentials.naming import parts_to_remove, preview
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, UnreadableError
from dejavu._base.model import Session
from dejavu._base.results import SkippedStore, omit_empty
from dejavu._base.text.finder import Finder
from dejavu._base.text.needles import Needles
from dejavu._features.scrub.backups import is_backup
from dejavu._features.scrub.inventory import AMONG_SETTINGS, take_inventory
from dejavu._features.scrub.pack_edits import PACK
from dejavu._features.scrub.sweep import SweptFile, file_size
from dejavu._features.secrets.excluded import ExcludedFiles
from dejavu._features.secrets.locations import Location, locate_batch, masked_context, passwords_among
from dejavu._features.secrets.results import ReportedSecret, SecretPlace, SecretsReport
from dejavu._features.secrets.scan import FileSecrets, FoundSecret, scan_batch
from dejavu._index.stores import existing_stores
from dejavu._search.filters import Filters
from dejavu._sessions.cards import reference
from dejavu._sources.database import split_locator
from dejavu._sources.discovery import reader_of
from dejavu._sources.excluded import exclusions_of

SCANNING = "Scanning for secrets"
LOCATING = "Locating them"
_MIN_FINGERPRINT_CHARS = 6


@dataclass
class Finding:
    fingerprint: str
    seen: FoundSecret
    #: As in the JSON, with the session where it is one.
    locations: list[tuple[SecretPlace, Session | None]] = field(default_factory=list)

    @property
    def preview(self) -> str:
        return preview(self.seen.kind, self.seen.value)

    @property
    def patterns(self) -> list[str]:
        """They hold the credential, so they are never shown."""
        return parts_to_remove(self.seen.kind, self.seen.value)

    @property
    def last_seen(self) -> str:
        return max(location.get("timestamp", "") for location, _ in self.locations)

    def as_json(self) -> ReportedSecret:
        places = [location for location, _ in self.locations]
        return {"kind": self.seen.kind, "fingerprint": self.fingerprint, "preview": self.preview, "locations": places}


@dataclass
class SecretFindings:
    #: The most recently seen first.
    findings: list[Finding]
    files: int
    skipped: list[SkippedStore]

    def as_json(self) -> SecretsReport:
        findings = [finding.as_json() for finding in self.findings]
        return {"findings": findings, "scannedFiles": self.files, "skippedStores": self.skipped}

    def named(self, fingerprint: str) -> Finding:
        start = fingerprint.strip().lower()
        found = [
            finding
            for finding in self.findings
            if len(start) >= _MIN_FINGERPRINT_CHARS and finding.fingerprint.startswith(start)
        ]
        if len(found) != 1:
            raise DejavuError(f"{len(found) or 'no'} findings have that fingerprint: `dejavu secrets` lists them")
        return found[0]


def find_in_history(env: Environment, filters: Filters, isolated: bool = False) -> SecretFindings:
    """`isolated` is as for a scrub's sweep."""
    inventory = take_inventory(env, sources=filters.sources)
    # A login among an agent's settings is where it belongs.
    holders = {
        holder.path: (scrubber, holder)
        for scrubber, holder in inventory.files.values()
        if not is_backup(holder.path) and holder.reason != AMONG_SETTINGS
    }
    files = [SweptFile.by(scrubber, path, Finder([])) for path, (scrubber, _) in holders.items()]
    scanned: dict[str, FileSecrets] = {}
    for _, results in in_batches(env, SCANNING, scan_batch, files, lambda file: file_size(file.path), isolated):
        scanned |= results
    held: dict[str, dict[str, FoundSecret]] = {}
    units = {}
    for path in filter(scanned.__contains__, holders):
        scrubber, holder = holders[path]
        units[unit := holder.part_of or path] = scrubber.store.source, holder.form
        held.setdefault(unit, {}).update(scanned[path].secrets)
    sessions = _sessions_in(env, filters.sources, {unit for unit, secrets in held.items() if secrets})
    exclusions = exclusions_of(env)
    for session in (session for within in sessions.values() for session in within):
        session.store.exclusions = exclusions
    work = [(session, held[path]) for path, within in sessions.items() for session in within]
    located: dict[str, tuple[Session, list[Location]]] = {}
    for _, answers in in_batches(env, LOCATING, locate_batch, work, lambda item: file_size(item[0].locator)):
        located |= {session.locator: (session, locations) for session, locations in answers}

    grouping = _Grouping(env, filters, ExcludedFiles(env, exclusions) if exclusions else None)
    elsewhere = {key for path, secrets in held.items() if units[path][1] != PACK for key in secrets}
    for path, secrets in held.items():
        source, form = units[path]
        within = [located[session.locator] for session in sessions.get(path, ())]
        if form == PACK and not within:  # Its original is still there, but may have lost some of the text.
            secrets = {key: seen for key, seen in secrets.items() if key not in elsewhere}
        grouping.add(path, source, secrets, within)
    skipped = [holders[path][0].store.problem(result.error, path) for path, result in scanned.items() if result.error]
    skipped += [
        {"source": source, "path": path, "error": error} for path, (source, error) in inventory.problems.items()
    ]
    return SecretFindings(grouping.finish(), len(files), skipped)


def _sessions_in(env: Environment, sources: list[str], paths: set[str]) -> dict[str, list[Session]]:
    """The sessions in each of the transcripts and databases."""
    found: dict[str, list[Session]] = {}
    for store in existing_stores(env, sources) if paths else ():
        try:
            locators = reader_of(store).list_sessions(store, [])
        except (OSError, UnreadableError):
            continue
        for locator in locators:
            path = split_locator(locator)[0] if locator.startswith(f"{store.source}://") else locator
            if path in paths:
                found.setdefault(path, []).append(Session(store, locator))
    return found


class _Grouping:
    def __init__(self, env: Environment, filters: Filters, excluded: ExcludedFiles | None) -> None:
        self._excluded = excluded
        #: The fingerprints that an excluded session or call holds. Their copies in side files are not shown either.
        self._hidden: set[str] = set()
        self._env = env
        self._filters = filters
        self._findings: dict[str, Finding] = {}
        #: What only side files and bookkeeping hold: fingerprint, credential, location.
        self._unshown: list[tuple[str, FoundSecret, SecretPlace]] = []

    def add(
        self, path: str, source: str, secrets: dict[str, FoundSecret], within: list[tuple[Session, list[Location]]]
    ) -> None:
        unplaced = dict(secrets)
        passwords = passwords_among(secrets.values())
        for session, locations in within:
            if self._excluded and self._excluded.holds(session.locator):
                self._hidden.update(secrets if session.locator == path else (it.fingerprint for it in locations))
                continue
            if session.is_screened:  # The file's bytes do not tell whose the rest is.
                self._hidden.update(secrets if session.locator == path else (it.fingerprint for it in locations))
                locations = [location for location in locations if not location.is_excluded]
            elif session.locator == path:  # All that the file holds is this session's, shown in an event or not.
                shown = {location.fingerprint for location in locations}
                others = (key for key in secrets if key not in shown)
                locations += [
                    Location(key, None, "", session.updated, _around(secrets[key], passwords)) for key in others
                ]
            for location in locations:
                unplaced.pop(location.fingerprint, None)
                if self._filters.admits(session) and self._filters.covers(location.timestamp):
                    self._add(
                        location.fingerprint, secrets[location.fingerprint], self._described(session, location), session
                    )
        for key, seen in unplaced.items():
            self._unshown.append(
                (key, seen, {"source": source, "path": path, "context": _around(secrets[key], passwords)})
            )

    def _described(self, session: Session, location: Location) -> SecretPlace:
        place: SecretPlace = {
            **reference(self._env, session),
            "event": location.event or 0,
            "kind": location.kind,
            "timestamp": location.timestamp,
            "context": location.context,
        }
        if location.event is None:
            del place["event"]
        return omit_empty(place, "kind", "timestamp")

    def _add(self, key: str, seen: FoundSecret, location: SecretPlace, session: Session | None) -> None:
        self._findings.setdefault(key, Finding(key, seen)).locations.append((location, session))

    def finish(self) -> list[Finding]:
        filters = self._filters
        is_narrowed = bool(filters.project or filters.since or filters.until or filters.selection)
        for key, seen, location in self._unshown:
            if key in self._hidden or (self._excluded and self._excluded.holds(location["path"])):
                continue
            if key in self._findings or not is_narrowed:
                self._add(key, seen, location, None)
        return sorted(
            self._findings.values(), key=lambda finding: (finding.last_seen, finding.fingerprint), reverse=True
        )


def _around(seen: FoundSecret, passwords: Needles) -> str:
    return masked_context(seen.surroundings, seen, passwords)
