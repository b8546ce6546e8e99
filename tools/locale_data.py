"""Regenerates the locales of FORMAT and `lc_time_names` from what a MySQL 8.4 server answers.

    python3 tools/locale_data.py mysql -h 127.0.0.1 -u root

The arguments are the command that starts MySQL's client. `locale.rs`, beside each file that this
writes, describes its format.
"""

import itertools
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from collation_data import ask

CRATES = Path(__file__).resolve().parent.parent / "crates"
NUMBERS = CRATES / "functions/src/scalar/string/locales.txt"
TIME_NAMES = CRATES / "types/src/temporal/locales.tsv"
SAMPLE = "1111111111111111.1"

MONTHS = [f"2024-{month:02}-01" for month in range(1, 13)]
# 1 January 2024 was a Monday.
DAYS = [f"2024-01-{day:02}" for day in range(1, 8)]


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


def time_names(client: list[str], name: str) -> str:
    """Returns a locale's line of the long and short names of months and days."""
    calls = ", ".join(
        f"HEX(DATE_FORMAT('{date}', '%{letter}'))"
        for dates, letters in ((MONTHS, "Mb"), (DAYS, "Wa"))
        for letter in letters
        for date in dates
    )
    [row] = ask(client, f"SET NAMES utf8mb4, lc_time_names = '{name}'; SELECT {calls}")
    return "\t".join([name, *(bytes.fromhex(digits).decode() for digits in row)]) + "\n"


def main() -> None:
    """Writes both files."""
    client = sys.argv[1:]
    if not client:
        sys.exit(__doc__)
    names = list(locale_names(client))
    if not names:
        sys.exit("the server named no locale")
    NUMBERS.write_text("".join(sorted(describe(client, name) for name in names)))
    TIME_NAMES.write_text("".join(time_names(client, name) for name in names), encoding="utf-8")


if __name__ == "__main__":
    main()
