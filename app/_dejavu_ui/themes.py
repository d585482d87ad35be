"""The browser's own two themes. Every colour on the screen derives from the current theme, so Textual's work too."""

from textual.theme import Theme

DARK = Theme(
    name="dejavu-dark",
    primary="#7aa2f7",
    secondary="#bb9af7",
    accent="#e5b567",
    warning="#e5b567",
    error="#f7768e",
    success="#8fce7a",
    foreground="#d5d9e5",
    background="#14161d",
    surface="#1b1e28",
    panel="#272b39",
    dark=True,
    variables={
        "block-cursor-background": "#2d3a5c",
        "block-cursor-foreground": "#eef1f8",
        "block-cursor-blurred-background": "#272b39",
        "input-selection-background": "#7aa2f7 35%",
    },
)
LIGHT = Theme(
    name="dejavu-light",
    primary="#2a5bc7",
    secondary="#7a45c2",
    accent="#9a5b00",
    warning="#9a5b00",
    error="#c22c43",
    success="#26752f",
    foreground="#23272f",
    background="#fcfcfa",
    surface="#f2f2ee",
    panel="#e3e4e2",
    dark=False,
    variables={
        "block-cursor-background": "#d6e1f8",
        "block-cursor-foreground": "#14161d",
        "block-cursor-blurred-background": "#e3e4e2",
        "input-selection-background": "#2a5bc7 25%",
    },
)
