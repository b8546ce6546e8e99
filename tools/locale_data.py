"""Regenerates the locales of FORMAT from what a MySQL 8.4 server answers.

    python3 tools/locale_data.py mysql -h 127.0.0.1 -u root

The arguments are the command that starts MySQL's client. `locale.rs`, beside the file that this
writes, describes the format.
"""

import itertools
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from collation_data import ask

DATA = Path(__file__).resolve().parent.parent / "crates/functions/src/scalar/string/locales.txt"
SAMPLE = "1111111111111111.1"


def locale_names(client: list[str]) -> Iterator[str]:
    """Yields every locale. The server has no list of them, but numbers them from 0."""
    for number in itertools.count():
        try:
            [[name]] = ask(client, f"SET lc_time_names = {number}; SELECT @@lc_time_names")
        except subprocess.CalledProcessError:
            return
        yield name


def describe(client: list[str], name: str) -> str:
    """Returns a locale's line, read off the way it writes a long number."""
    [[digits]] = ask(client, f"SELECT HEX(FORMAT({SAMPLE}, 1, '{name}'))")
    written = bytes.fromhex(digits).decode("ascii")
    whole, point = written[:-2], written[-2]
    separators = set(whole) - {"1"}
    if not separators:
        return f"{name} {ord(point)}\n"
    [separator] = separators
    *earlier, last = (len(group) for group in re.findall("1+", whole)[1:])
    [size] = set(earlier)
    return f"{name} {ord(point)} {ord(separator)} {last} {size}\n"


def main() -> None:
    """Writes the file."""
    client = sys.argv[1:]
    if not client:
        sys.exit(__doc__)
    lines = sorted(describe(client, name) for name in locale_names(client))
    if not lines:
        sys.exit("the server named no locale")
    DATA.write_text("".join(lines))


if __name__ == "__main__":
    main()
