"""Find, read and resume the sessions of your coding agents.

The names in ``__all__`` are the whole public API (see docs/python-api.md). Everything else is private.
"""

__version__ = "0.2.0"
__all__ = [
    "DejavuError",
    "__version__",
    "commands",
    "diff",
    "find",
    "recover",
    "search",
    "show",
    "transcript",
    "update_index",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._api import commands, diff, find, recover, search, show, transcript, update_index
    from dejavu._base.errors import DejavuError
else:
    del TYPE_CHECKING

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that a command pays only for what it runs.
        if name not in __all__:
            raise AttributeError(f"module 'dejavu' has no attribute {name!r}")
        from dejavu import _api

        return getattr(_api, name)

    def __dir__() -> list[str]:
        return __all__
