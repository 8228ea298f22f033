"""`python -m sandbox.chaos`."""

import sys

from sandbox.chaos.command import main

if __name__ == "__main__":
    sys.exit(main())
