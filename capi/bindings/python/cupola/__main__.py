"""`python -m cupola` and the `cupola` script, which both become the command that comes with the package."""

import os
import signal
import sys

from cupola._loader import binaries


def main() -> None:
    places = [folder / "cupola" for folder in binaries("src/cli")]
    command = next((place for place in places if place.is_file()), None)
    if command is None:
        looked = "".join(f"\n  {place}" for place in places)
        sys.exit(f"cupola: this package was built without the command. Looked at:{looked}")
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command, ["cupola", *sys.argv[1:]])


if __name__ == "__main__":
    main()
