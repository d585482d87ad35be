"""Code and diffs as styled lines. Nothing here is a widget, and nothing is coloured before it is asked for."""
