"""The full-screen browser. Private: `dejavu ui` is its only entry."""

import os

# Results arrive just after the frame that echoes the key, and at Textual's usual 60 would wait out the rest of it.
os.environ.setdefault("TEXTUAL_FPS", "240")
