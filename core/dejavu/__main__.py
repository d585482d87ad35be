"""Where the `dejavu` command starts."""

import gc

__all__: list[str] = []


def start() -> None:
    gc.set_threshold(100_000)  # Imports and commands make many objects and few cycles.
    from dejavu._cli.main import run

    run()


if __name__ == "__main__":
    start()
