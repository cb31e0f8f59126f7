"""The `zoomloc` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command line."""
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["zoomloc", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
