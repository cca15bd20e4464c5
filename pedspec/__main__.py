"""The `pedspec` program, which is also `python -m pedspec`."""

import atexit
import gc


def run() -> None:
    # Searching freshly imported modules for garbage, while they load and again at exit, is a fifth of `validate`.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from pedspec.cli import main

    main(prog_name="pedspec")


if __name__ == "__main__":
    run()
