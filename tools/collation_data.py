"""Regenerates crates/types/src/text/data/ from what a MySQL 8.4 server answers.

    python3 tools/collation_data.py mysql -h 127.0.0.1 -u root

The arguments are the command that starts MySQL's client. `weights.rs` and `case.rs`,
in crates/types/src/text/, describe the formats.
"""

import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "crates/types/src/text/data"
CODE_POINTS = 0x110000
PAGE_SIZE = 256

EXPANSION = 0x8000
HANGUL = 0xFA00
TANGUT = 0xFB00
IMPLICIT_BASES = (0xFB40, 0xFB80, 0xFBC0)

CHARACTERS = """
    WITH RECURSIVE byte(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255),
    point(n) AS (
        SELECT plane.n << 16 | page.n << 8 | cell.n
        FROM byte plane, byte page, byte cell WHERE plane.n <= 16),
    characters(n, c) AS (
        SELECT n, CONVERT(CHAR(n USING utf32) USING utf8mb4)
        FROM point WHERE n NOT BETWEEN 55296 AND 57343)
"""

Weights = dict[int, tuple[int, ...]]


def ask(client: list[str], query: str) -> Iterator[list[str]]:
    """Yields the rows of a query's result."""
    command = [*client, "--batch", "--skip-column-names", "--execute", query]
    for line in subprocess.check_output(command, text=True).splitlines():
        yield line.split("\t")


def read_weights(client: list[str]) -> Weights:
    """Returns the weights of every character."""
    query = f"""{CHARACTERS}
        SELECT n, HEX(WEIGHT_STRING(c COLLATE utf8mb4_0900_ai_ci)) FROM characters"""
    return {
        int(point): struct.unpack(f">{len(digits) // 4}H", bytes.fromhex(digits))
        for point, digits in ask(client, query)
    }


def formula(point: int, weights: Weights) -> int | None:
    """Returns the entry for a formula that yields this character's weights, if any."""
    candidates: dict[int, tuple[int, ...]] = {
        base: (base + (point >> 15), point & 0x7FFF | 0x8000) for base in IMPLICIT_BASES
    }
    candidates[TANGUT] = (TANGUT, (point - 0x17000) | 0x8000)
    if 0xAC00 <= point <= 0xD7AF:
        lead, rest = divmod(point - 0xAC00, 21 * 28)
        vowel, tail = divmod(rest, 28)
        jamo = [0x1100 + lead, 0x1161 + vowel] + ([0x11A7 + tail] if tail else [])
        candidates[HANGUL] = tuple(weights[letter][0] for letter in jamo)
    return next((e for e, given in candidates.items() if given == weights[point]), None)


def weight_table(weights: Weights) -> bytes:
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
        if len(own) > 8 or 0 in own or EXPANSION + offsets[own] >= HANGUL:
            sys.exit(f"the weights of U+{point:04X} do not fit the format")
        return EXPANSION + offsets[own]

    pages: dict[tuple[int, ...], int] = {}
    index = bytearray()
    for start in range(0, CODE_POINTS, PAGE_SIZE):
        page = tuple(map(entry, range(start, start + PAGE_SIZE)))
        index.append(pages.setdefault(page, len(pages)))
    words = [len(pages), *(word for page in pages for word in page), *expansions]
    return bytes(index) + struct.pack(f"<{len(words)}H", *words)


def case_table(client: list[str], collation: str) -> bytes:
    """Packs each character that has another case with its upper and lower forms."""
    # The dots leave room for a form that is longer than the character.
    text = f"CONCAT(c, '....') COLLATE {collation}"
    upper, lower = (f"HEX(CONVERT({f}({text}) USING utf32))" for f in ("UPPER", "LOWER"))
    query = f"""{CHARACTERS}
        SELECT n, {upper}, {lower} FROM characters WHERE {upper} <> {lower} ORDER BY n"""
    return b"".join(
        struct.pack("<III", int(point), *(int(form[:8], 16) for form in forms))
        for point, *forms in ask(client, query)
    )


def collation_names(client: list[str]) -> str:
    """Lists every collation, one on a line."""
    rows = ask(client, "SELECT collation_name FROM information_schema.collations")
    return "".join(sorted(f"{name}\n" for (name,) in rows))


def main() -> None:
    """Writes every data file."""
    client = sys.argv[1:]
    if not client:
        sys.exit(__doc__)
    (DATA / "weights.bin").write_bytes(weight_table(read_weights(client)))
    (DATA / "case_0900.bin").write_bytes(case_table(client, "utf8mb4_0900_ai_ci"))
    (DATA / "case_bin.bin").write_bytes(case_table(client, "utf8mb4_bin"))
    (DATA / "collations.txt").write_text(collation_names(client))


if __name__ == "__main__":
    main()
