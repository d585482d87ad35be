"""Memory settings for a process that is ours alone."""

import gc


def tune_allocation() -> None:
    gc.set_threshold(100_000)  # Imports, decoding and commands make many objects and few cycles.
    # glibc keeps only about twice as much freed memory as the largest allocation that it has seen freed. Without this
    # one, a scan asks the system anew for each block of text, which takes a third of its time.
    bytes(2 << 20)
