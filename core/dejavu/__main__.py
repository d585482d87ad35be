"""Where the `dejavu` command starts."""

from dejavu._base.allocation import tune_allocation

__all__: list[str] = []


def start() -> None:
    tune_allocation()  # Before the imports, which it speeds up too.
    from dejavu._cli.main import run

    run()


if __name__ == "__main__":
    start()
