"""The theme as Rich styles, for the views that draw their own lines."""

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

from dejavu._sources import SOURCES

#: A hue for each source in turn, with neighbours far apart.
_SOURCE_HUES = (20, 165, 275, 330, 205, 40, 0, 75, 230, 250, 120, 185, 300)


class Palette:
    def __init__(self, theme: Theme) -> None:
        colours = theme.to_color_system().generate()
        self._paper, text, primary, secondary, warning, error, success = (
            Color.parse(colours[name]).with_alpha(1)
            for name in ("background", "foreground", "primary", "secondary", "warning", "error", "success")
        )

        self.bold = Style(bold=True)
        self.page = self._ink(text) + self._wash(text, 0)
        self.text, self.strong = self._ink(text), self._ink(text) + self.bold
        self.muted, self.faint, self.rule = self._ink(text, 0.72), self._ink(text, 0.52), self._ink(text, 0.18)
        self.primary, self.secondary = self._ink(primary), self._ink(secondary)
        self.warning, self.error, self.success = self._ink(warning), self._ink(error), self._ink(success)
        self.key = self.primary + self.bold
        #: Four steps from little to much.
        self.heat = [self._ink(primary, strength) for strength in (0.3, 0.52, 0.75, 1)]

        self.selected, self.selected_idle = self._wash(primary, 0.16), self._wash(text, 0.07)
        self.code, self.text_selection = self._wash(text, 0.05), self._wash(primary, 0.35)
        self.added, self.removed = self._wash(success, 0.12), self._wash(error, 0.12)
        # A changed word drops its syntax colour, which the stronger wash would drown. Bold carries it without colour.
        self.added_word, self.removed_word = (self.strong + self._wash(hue, 0.34) for hue in (success, error))
        # Bold and underline carry a match where there is no colour.
        self.match = self.warning + self._wash(warning, 0.16) + Style(bold=True, underline=True)
        self.current_match = self._ink(self._paper) + self._wash(warning, 1) + Style(bold=True, underline=False)

        #: By the first of these Pygments token types that a token belongs to.
        self.syntax = {
            "Comment": self.faint + Style(italic=True),
            "Keyword": self.secondary,
            "Operator.Word": self.secondary,
            "Literal.String": self.success,
            "Literal.Number": self.warning,
            "Generic.Inserted": self.success,
            "Generic.Deleted": self.error,
        } | dict.fromkeys(("Name.Function", "Name.Class", "Name.Builtin", "Name.Tag", "Name.Decorator"), self.primary)

        lightness = 0.68 if theme.dark else 0.36
        self._sources = {
            name: self._ink(Color.from_hsl(_SOURCE_HUES[at % len(_SOURCE_HUES)] / 360, 0.62, lightness))
            for at, name in enumerate(SOURCES)
        }

    def source(self, name: str) -> Style:
        return self._sources.get(name, self.muted)

    def _ink(self, colour: Color, strength: float = 1) -> Style:
        return Style(color=self._paper.blend(colour, strength).rich_color)

    def _wash(self, colour: Color, strength: float) -> Style:
        return Style(bgcolor=self._paper.blend(colour, strength).rich_color)
