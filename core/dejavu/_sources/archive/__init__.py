"""The archive as it lies on disk, and as a store to read sessions from. docs/formats.md describes the format."""
