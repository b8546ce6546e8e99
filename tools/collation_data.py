"""Regenerates crates/types/src/text/data/ from what a MySQL 8.4 server answers.

    python3 tools/collation_data.py mysql -h 127.0.0.1 -u root

The arguments are the command that starts MySQL's client. `weights.rs`, `simple.rs` and
`case.rs`, in crates/types/src/text/, describe the formats.
"""

import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "crates/types/src/text/data"
CODE_POINTS = 0x110000
BASIC_PLANE = 0x10000
PAGE_SIZE = 256

EXPANSION = 0x8000
HANGUL = 0xFA00
UNWEIGHED = 0xFA01
TANGUT = 0xFB00
IMPLICIT_BASES = (0xFB40, 0xFB80, 0xFBC0)

UTF8_RULES = ("bin", "general_ci", "unicode_ci", "unicode_520_ci")
COLLATIONS = [
    *(f"utf8mb4_0900_{rule}" for rule in ("ai_ci", "as_ci", "as_cs", "bin")),
    *(f"{charset}_{rule}" for charset in ("utf8mb4", "utf8mb3") for rule in UTF8_RULES),
    *(f"latin1_{rule}" for rule in ("swedish_ci", "general_ci", "general_cs", "bin")),
    *(f"ascii_{rule}" for rule in ("general_ci", "bin")),
]

# The files, by the collation that they are taken from. The other collations share them.
LEVEL_FILES = {
    "utf8mb4_0900_as_cs": ("0900_primary", "0900_secondary", "0900_tertiary"),
    "utf8mb4_unicode_ci": ("400",),
    "utf8mb4_unicode_520_ci": ("520",),
}
SIMPLE_FILES = {
    "utf8mb4_general_ci": "general_ci",
    **{name: name for name in COLLATIONS if name.startswith("latin1")},
}
CASE_FILES = {
    "utf8mb4_0900_ai_ci": "0900",
    "utf8mb4_unicode_520_ci": "520",
    "utf8mb4_general_ci": "general",
    "latin1_swedish_ci": "latin1",
}

Weights = dict[int, tuple[int, ...]]
Cases = list[tuple[int, int, int]]


def ask(client: list[str], query: str) -> Iterator[list[str]]:
    """Yields the rows of a query's result."""
    command = [*client, "--batch", "--skip-column-names", "--execute", query]
    for line in subprocess.check_output(command, text=True).splitlines():
        yield line.split("\t")


def characters(collation: str) -> str:
    """Returns a WITH clause that gives each character `c` of a collation, and its code point."""
    charset = collation.partition("_")[0]
    return f"""
        WITH RECURSIVE byte(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255),
        point(n) AS (
            SELECT plane.n << 16 | page.n << 8 | cell.n FROM byte plane, byte page, byte cell
            WHERE plane.n <= {16 if charset == "utf8mb4" else 0}),
        converted(n, c) AS (
            SELECT n, CONVERT(CHAR(n USING utf32) USING {charset}) COLLATE {collation}
            FROM point WHERE n NOT BETWEEN 55296 AND 57343),
        characters AS (SELECT * FROM converted WHERE n = 63 OR HEX(c) <> '3F')"""


def read_weight_strings(client: list[str], collation: str) -> dict[int, bytes]:
    """Returns what WEIGHT_STRING gives for every character."""
    query = f"{characters(collation)} SELECT n, HEX(WEIGHT_STRING(c)) FROM characters"
    return {int(point): bytes.fromhex(digits) for point, digits in ask(client, query)}


def split_weights(strings: dict[int, bytes], collation: str) -> Weights:
    """Returns the weights of every character, with a zero between levels."""
    width, code = (2, "H") if collation.startswith("utf8") else (1, "B")
    return {
        point: struct.unpack(f">{len(string) // width}{code}", string)
        for point, string in strings.items()
    }


def read_cases(client: list[str], collation: str) -> Cases:
    """Returns each character that has another case, with its upper and lower forms."""
    # The dots leave room for a form that is longer than the character.
    upper, lower = (
        f"HEX(CONVERT({change}(CONCAT(c, '....')) USING utf32))" for change in ("UPPER", "LOWER")
    )
    query = f"""{characters(collation)}
        SELECT n, {upper}, {lower} FROM characters WHERE {upper} <> {lower} ORDER BY n"""
    return [(int(n), int(up[:8], 16), int(low[:8], 16)) for n, up, low in ask(client, query)]


def level(weights: Weights, number: int) -> Weights:
    """Returns the weights of one level, counted from 0."""

    def part(own: tuple[int, ...]) -> tuple[int, ...]:
        rest = (*own, 0, 0, 0)
        for _ in range(number):
            rest = rest[rest.index(0) + 1 :]
        return rest[: rest.index(0)]

    return {point: part(own) for point, own in weights.items()}


def formula(point: int, weights: Weights) -> int | None:
    """Returns the entry for a formula that yields this character's weights, if any."""
    candidates: dict[int, tuple[int, ...]] = {
        base: (base + (point >> 15), point & 0x7FFF | 0x8000) for base in IMPLICIT_BASES
    }
    candidates[TANGUT] = (TANGUT, (point - 0x17000) | 0x8000)
    if point >= BASIC_PLANE:
        candidates[UNWEIGHED] = (0xFFFD,)
    if 0xAC00 <= point <= 0xD7AF:
        lead, rest = divmod(point - 0xAC00, 21 * 28)
        vowel, tail = divmod(rest, 28)
        jamo = [0x1100 + lead, 0x1161 + vowel] + ([0x11A7 + tail] if tail else [])
        candidates[HANGUL] = tuple(weights[letter][0] for letter in jamo)
    return next((e for e, given in candidates.items() if given == weights[point]), None)


def level_table(weights: Weights) -> bytes:
    """Packs the weights as a page index, the distinct pages and the expansions."""
    expansions: list[int] = []
    offsets: dict[tuple[int, ...], int] = {}

    def entry(point: int) -> int:
        own = weights.get(point)
        if not own:
            return 0
        if len(own) == 1 and own[0] < EXPANSION:
            return own[0]
        if computed := formula(point, weights):
            return computed
        if own not in offsets:
            offsets[own] = len(expansions)
            expansions.extend((*own, 0))
        if len(own) > 8 or EXPANSION + offsets[own] >= HANGUL:
            sys.exit(f"the weights of U+{point:04X} do not fit the format")
        return EXPANSION + offsets[own]

    pages: dict[tuple[int, ...], int] = {}
    index = bytearray()
    for start in range(0, CODE_POINTS, PAGE_SIZE):
        page = tuple(map(entry, range(start, start + PAGE_SIZE)))
        index.append(pages.setdefault(page, len(pages)))
    words = [len(pages), *(word for page in pages for word in page), *expansions]
    return bytes(index) + struct.pack(f"<{len(words)}H", *words)


def simple_table(weights: Weights) -> bytes:
    """Packs one weight for each character, leaving out pages where that is the code point."""
    index = bytearray()
    words: list[int] = []
    for start in range(0, BASIC_PLANE, PAGE_SIZE):
        points = list(range(start, start + PAGE_SIZE))
        page = [weights.get(point, (point,))[0] for point in points]
        if page != points:
            words.extend(page)
        index.append(len(words) // PAGE_SIZE if page != points else 0)
    return bytes(index) + struct.pack(f"<{len(words)}H", *words)


def digest(groups: Iterable[Iterable[int]]) -> int:
    """Returns a checksum of groups of numbers, as the tests in `recorded.rs` compute it."""
    total = 0
    for group in groups:
        for number in group:
            total = (total * 31 + number + 1) & 0xFFFFFFFF
        total = total * 31 & 0xFFFFFFFF
    return total


def write_collation(client: list[str], collation: str) -> str:
    """Writes the files that are taken from a collation, and returns its line of digests."""
    strings, cases = read_weight_strings(client, collation), read_cases(client, collation)
    has_table = collation in LEVEL_FILES or collation in SIMPLE_FILES
    weights = split_weights(strings, collation) if has_table else {}
    for number, name in enumerate(LEVEL_FILES.get(collation, ())):
        (DATA / f"unicode_{name}.bin").write_bytes(level_table(level(weights, number)))
    if collation in SIMPLE_FILES:
        (DATA / f"{SIMPLE_FILES[collation]}.bin").write_bytes(simple_table(weights))
    if collation in CASE_FILES:
        table = b"".join(struct.pack("<III", *case) for case in cases)
        (DATA / f"case_{CASE_FILES[collation]}.bin").write_bytes(table)
    return f"{collation} {digest(strings[point] for point in sorted(strings))} {digest(cases)}\n"


def collation_names(client: list[str]) -> str:
    """Lists every collation's name and number, one on a line."""
    rows = ask(client, "SELECT collation_name, id FROM information_schema.collations")
    return "".join(sorted(f"{name} {number}\n" for name, number in rows))


def main() -> None:
    """Writes every data file."""
    client = sys.argv[1:]
    if not client:
        sys.exit(__doc__)
    digests = [write_collation(client, collation) for collation in COLLATIONS]
    (DATA / "digests.txt").write_text("".join(digests))
    (DATA / "collations.txt").write_text(collation_names(client))


if __name__ == "__main__":
    main()
