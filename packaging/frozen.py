"""The bundle's entry point. Helper processes start here too, since the bundle is its own `sys.executable`."""

import multiprocessing
import os
import runpy
import sys


def serve_if_helper() -> None:
    """loky has no `freeze_support`, so this answers the command lines that it gives to Python."""
    match sys.argv[1:]:
        case ["-m", "loky.backend.popen_loky_posix" as module, *rest]:
            sys.argv[1:] = rest
            runpy.run_module(module, run_name="__main__")
        case ["--multiprocessing-fork", pipe] if os.name == "nt":
            from loky.backend.popen_loky_win32 import main

            main(int(pipe), os.getppid())
        case [*_, "-c", code] | [*_, "-c", code, "--multiprocessing-fork"] if code.startswith("from loky.backend."):
            exec(code, {})
        case _:
            multiprocessing.freeze_support()
            return
    sys.exit()


if __name__ == "__main__":
    if sys.stdout is None:  # A Windows program without a console
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    serve_if_helper()

    from nbdesk.cli import main

    sys.exit(main())
