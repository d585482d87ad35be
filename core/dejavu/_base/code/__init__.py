"""Code and diffs, whatever draws them: their tokens, hunks and changed words."""
