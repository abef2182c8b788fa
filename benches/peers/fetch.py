"""Unpacks a Debian package of data into the cache, unless it is there."""

import argparse
import sys

from harness import Shortfall, debian_package


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package")
    try:
        debian_package(parser.parse_args().package)
    except Shortfall as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
