"""New sessions for OpenCode, through its own export and import."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from contextlib import suppress
from functools import cached_property

from dejavu._base.briefs import delete_briefs, save_brief
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Event, Json, Session
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import tail
from dejavu._sources.agents.opencode import OpenCode
from dejavu._sources.agents.opencode.changes import session_tables
from dejavu._sources.agents.opencode.exports import (
    NO_TOKENS,
    Ids,
    forked_messages,
    message_id,
    v1_messages,
    v2_messages,
)
from dejavu._sources.agents.opencode.tables import FORK_OF
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.copying import CannotCutError, Copier, TimedMessage
from dejavu._sources.decoding import parsed_if_json

_SECONDS = 300
_ERROR_CHARS = 300
#: No plugin, and no download, has a part in this.
_QUIET = dict.fromkeys(("OPENCODE_PURE", "OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH"), "1")
_LATEST_PROMPTS = """SELECT json_extract(data, '$.model') FROM message
    WHERE json_extract(data, '$.model.modelID') != '' ORDER BY rowid DESC LIMIT 1"""


class OpenCodeCopier(Copier):
    def carry(self, messages: list[TimedMessage]) -> str:
        ids = Ids(self.now)
        if self._is_v1:
            return self._import(ids, {}, list(v1_messages(messages, ids, self.folder, self._model())))
        return self._import(ids, {}, list(v2_messages(messages, ids)))

    def fork(self, session: Session, before: Event | None) -> str:
        export = fields_of(parsed_if_json(self._run(*self._verb("export"), session.id)))
        ref = (before and before.ref) or {}
        dropped = text_of(ref.get("messageId") or ref.get("sessionMessageId"))
        ids = Ids(self.now)
        messages = forked_messages(export, dropped, ids)
        if not messages or (before and dropped not in map(message_id, items_of(export["messages"]))):
            raise CannotCutError("OpenCode's export lacks some of this session")
        settings = {key: value for key, value in fields_of(export.get("info")).items() if key in ("agent", "model")}
        return self._import(ids, {**settings, "metadata": {FORK_OF: session.id}}, messages)

    @cached_property
    def _version(self) -> str:
        return self._run("--version").strip().rpartition(" ")[2].removeprefix("v")

    @property
    def _is_v1(self) -> bool:
        return self._version.startswith("1.")

    def _verb(self, name: str) -> list[str]:
        if self._is_v1:
            return ["session", name] if name == "delete" else [name]
        return ["session", name, "--standalone"]  # Or it would start its service, which stays.

    def _model(self) -> Json:
        """Version 1 goes on with the model of the last prompt: so the configured one, else the one last used."""
        config = fields_of(parsed_if_json(self._run("debug", "config")))
        provider, _, model = text_of(config.get("model")).partition("/")
        if model:
            return {"providerID": provider, "modelID": model}
        with suppress(DejavuError), ReadOnlyDatabase(self.store.path) as database:
            for (latest,) in database.execute(_LATEST_PROMPTS):
                return fields_of(parsed_if_json(latest))
        self.env.warn("OpenCode has no model chosen yet: pick one on its screen, or give --model")
        return {"providerID": "", "modelID": ""}

    def _import(self, ids: Ids, settings: Json, messages: list[Json]) -> str:
        info = {"id": ids.session, "projectID": "global", "title": self.title, "cost": 0, "tokens": NO_TOKENS}
        info |= {"time": {"created": self.now, "updated": self.now}, **settings}
        if self._is_v1:
            info |= {"slug": ids.session[-8:], "directory": self.folder, "version": self._version}
        else:
            info["location"] = {"directory": self.folder}
        # Among the briefs it is private, and if we are killed it expires and a scrub reaches it.
        draft = save_brief(self.env, json.dumps({"info": info, "messages": messages}, ensure_ascii=False))
        try:
            self._run(*self._verb("import"), draft)
        except DejavuError as error:
            self._take_back(ids.session, error)
            raise
        finally:
            delete_briefs(os.path.dirname(draft))
        if not (locator := self._locator(ids.session)):
            raise DejavuError(
                f"OpenCode reported no error, but its session {ids.session} is in no database that we read"
            )
        return locator

    def _take_back(self, name: str, failure: DejavuError) -> None:
        """Version 1 imports row by row."""
        with suppress(DejavuError):
            if self._locator(name):
                self._run(*self._verb("delete"), name)
        if self._locator(name):
            raise DejavuError(f"{failure}; remove the part that it imported with `opencode session delete {name}`")

    def _locator(self, name: str) -> str:
        """Each release channel has a database of its own, and only OpenCode knows which it used."""
        source = OpenCode()
        for store in (self.store, *source.stores(self.env)):
            with suppress(DejavuError), ReadOnlyDatabase(store.path) as database:
                for table in session_tables(database):
                    if database.execute(f"SELECT 1 FROM {table} WHERE id = ?", (name,)).fetchone():
                        return source.locator(store.path, name)
        return ""

    def _run(self, *words: str) -> str:
        """Its output. Into a pipe it may cut that short, and would die of one that closes when we are killed."""
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            try:
                # In a session of its own, an import finishes even if we are interrupted.
                process = subprocess.Popen(
                    [self.program, *words],
                    cwd=self.folder,
                    env=self.variables | _QUIET,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
                code = process.wait(_SECONDS)
            except OSError as error:
                raise DejavuError(f"cannot start {self.program}: {reason(error)}") from error
            except subprocess.TimeoutExpired:
                process.terminate()
                code = process.wait() or 1
            out.seek(0)
            err.seek(0)
            if code:
                why = tail(one_line(err.read().decode(errors="replace")), _ERROR_CHARS) or f"exit code {code}"
                raise DejavuError(f"`opencode {' '.join(words[:2])}` failed: {why}")
            return out.read().decode(errors="replace")
