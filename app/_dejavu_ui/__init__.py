"""The full-screen browser. Private: `dejavu ui` is its only entry."""
