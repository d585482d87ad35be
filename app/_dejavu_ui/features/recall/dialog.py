"""A question, and the sessions that answer it. Ranked on this machine, whatever keys there are."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Dialog
from _dejavu_ui.lines import Piece, highlighted, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.rows import RowList
from _dejavu_ui.sessions.query_box import LineInput
from dejavu._base.text.units import centred
from dejavu._features.browser.periods import age_label, seconds_of
from dejavu._features.recall.answers import Answer, answers_to

if TYPE_CHECKING:
    from textual.app import ComposeResult
    from textual.events import Key
    from textual.timer import Timer

_PAUSE_SECONDS = 0.2
_INVITATION = (
    "Ask as you would ask a colleague",
    "For example: why did the deploys keep timing out last week? Not every word has to match, and other forms of a "
    "word count. Nothing leaves this machine.",
)
_NOTHING = ("No session fits", "Try the words that you or the agent would have used.")


class RecallDialog(Dialog[None]):
    DEFAULT_CLASSES = "-wide"
    DEFAULT_CSS = "RecallDialog RowList { height: 1fr; margin-top: 1; }"
    hint = "↑↓ move · ⏎ read · esc close"

    def __init__(self, question: str) -> None:
        super().__init__("Recall")
        self._opening_question = question
        #: The question in the box, and the one that the list answers.
        self._asked = self._answered = ""
        self._opens_when_answered = False
        self._pause: Timer | None = None
        self._box = LineInput("What was the session about?", self._edited)
        self._list: RowList[Answer] = RowList(self._row, lambda: None, self._open)

    def compose_body(self) -> ComposeResult:
        yield self._box
        yield self._list

    def on_mount(self) -> None:
        self._list.show([], 0, _INVITATION)
        self._box.set(self._opening_question)

    def _edited(self, text: str) -> None:
        if text.strip() != self._asked:
            self._asked, self._opens_when_answered = text.strip(), False
            if self._pause:
                self._pause.stop()
            self._pause = self.set_timer(_PAUSE_SECONDS, self._ask)
            if self._asked and not self._list.rows:
                self._list.show([], 0, ["Searching…"])

    def _ask(self) -> None:
        browser, question = browser_of(self), self._asked
        browser.in_background(
            lambda: answers_to(browser.env, question),
            lambda answers: self._take(question, answers or [], _INVITATION if answers is None else _NOTHING),
            lambda error: self._take(question, [], ("The search failed", clean_line(error))),
            group="recall",
        )

    def _take(self, question: str, answers: list[Answer], otherwise: tuple[str, str]) -> None:
        if question == self._asked and self.is_current:
            self._answered = question
            self._list.show(answers, 3, otherwise)
            if self._opens_when_answered:
                self._open()

    def on_key(self, event: Key) -> None:
        self._list.steer(event)

    def on_input_submitted(self) -> None:
        self._open()

    def _open(self) -> None:
        self._opens_when_answered = self._answered != self._asked
        if not self._opens_when_answered and (answer := self._list.selected):
            browser = browser_of(self)
            self.dismiss(None)
            browser.open_session(answer.session, terms=answer.words, position=answer.position)

    def _row(self, answer: Answer, width: int) -> list[list[Piece]]:
        palette, hit = self._list.palette, answer.hit
        title = clean_line(hit.get("title") or hit["openingPrompt"]) or "Untitled"
        age = age_label(seconds_of(answer.session.last_active), browser_of(self).env.clock())
        facts: list[Piece] = [
            (hit["source"], palette.source(hit["source"])),
            (clean_line(hit["project"]), palette.muted),
        ]
        facts += [(age, palette.faint), (clean_line(", ".join(hit["keywords"])), palette.faint)]
        return [
            spread([(title, palette.strong)], [(f"relevance {hit['relevance']:.2f}", palette.success)], width),
            joined(facts, palette.faint),
            highlighted(
                centred(clean_line(answer.passage), answer.words, width)[0], answer.words, palette.muted, palette.match
            ),
        ]
