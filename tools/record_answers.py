"""Records MySQL 8.4's answers into the project's .slt files, in place.

    python3 tools/record_answers.py --port 3306 tests/sql/joins.slt tests/tpch.slt

Needs PyMySQL. The password, if any, is taken from MYSQL_PWD. Each file runs in a database of its
own, which is dropped afterwards. tests/README.md describes the format.
"""

import argparse
import contextlib
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import pymysql
from pymysql.constants import FIELD_TYPE
from pymysql.cursors import Cursor

ROOT = Path(__file__).resolve().parent.parent
TPCH = ROOT / "tests/tpch.slt"
TPCH_TITLE = "# TPC-H at scale factor 0.01. Written in full by tools/record_answers.py."
DIVIDER = "----"
BINARY_CHARSET = 63
CLIENT_ERRORS = range(2000, 3000)

FAMILIES = {
    "I": "TINY SHORT INT24 LONG LONGLONG YEAR",
    "D": "NEWDECIMAL",
    "R": "FLOAT DOUBLE",
    "C": "DATE DATETIME TIMESTAMP TIME",
    "J": "JSON",
}
LETTERS = {
    getattr(FIELD_TYPE, name): letter
    for letter, names in FAMILIES.items()
    for name in names.split()
}


class Field(Protocol):
    """What the server says about a result column."""

    type_code: int
    charsetnr: int


class RecordError(Exception):
    """MySQL failed where the record expects success, or the other way round."""


def escape(match: re.Match[str]) -> str:
    return f"\\x{ord(match[0]) & 0xFF:02x}"


def cell(value: bytes | None) -> str:
    """The text of a value, as `cell` in crates/sqltest/src/answer.rs gives it."""
    if value is None:
        return "NULL"
    text = value.decode(errors="surrogateescape")
    awkward = r"[\x00-\x1f\x7f\\\udc80-\udcff]| \Z|\A(?=(NULL|\(empty\))\Z)."
    return re.sub(awkward, escape, text) or "(empty)"


def family(field: Field, values: list[bytes | None]) -> str:
    if all(value is None for value in values):
        return "?"
    return LETTERS.get(field.type_code, "B" if field.charsetnr == BINARY_CHARSET else "T")


def answer(cursor: Cursor, heading: str, sql: str) -> list[str]:
    """Runs a statement, and gives the lines of its record."""
    kind, *marks = heading.split()
    try:
        cursor.execute(sql)
    except pymysql.Error as error:
        if "error" not in marks or error.args[0] in CLIENT_ERRORS:
            raise RecordError(f"{sql}\n  failed: {error}") from error
        return [f"{kind} error {error.args[0]}", sql]
    if "error" in marks:
        raise RecordError(f"{sql}\n  did not fail")
    return success(cursor, sql, any_order="rowsort" in marks)


def success(cursor: Cursor, sql: str, any_order: bool) -> list[str]:
    """The lines of the record of the statement that has just run."""
    if cursor.description is None:
        return ["statement ok", sql]

    # The public description of a column lacks its character set.
    fields = vars(cursor)["_result"].fields
    values = cursor.fetchall()
    types = "".join(family(field, [row[n] for row in values]) for n, field in enumerate(fields))
    names = "\t".join(cell(field.name.encode()) for field in fields)
    rows = ["\t".join(map(cell, row)) for row in values]
    if any_order:
        return [f"query {types} rowsort", sql, DIVIDER, names, *sorted(rows)]
    return [f"query {types}", sql, DIVIDER, names, *rows]


def record(cursor: Cursor, script: str) -> tuple[str, list[RecordError]]:
    """Gives the script with fresh answers. A record that goes wrong is left as it was."""
    blocks, errors = [], []
    for block in re.split(r"\n{2,}", script.strip("\n")):
        lines = block.split("\n")
        start = next((n for n, line in enumerate(lines) if not line.startswith("#")), None)
        if start is not None:
            end = lines.index(DIVIDER) if DIVIDER in lines else len(lines)
            try:
                lines[start:] = answer(cursor, lines[start], "\n".join(lines[start + 1 : end]))
            except RecordError as error:
                errors.append(error)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n", errors


def tpch_sql(part: str) -> list[str]:
    command = ["cargo", "run", "--quiet", "--package", "porpoise-sqltest", "--", part]
    return subprocess.check_output(command, cwd=ROOT, text=True).splitlines()


def load_tpch(cursor: Cursor) -> str:
    """Fills the tables, and gives the script of the queries."""
    for statement in tpch_sql("tables"):
        cursor.execute(statement)
    records = (f"# Q{n}\nquery\n{sql}" for n, sql in enumerate(tpch_sql("test-queries"), 1))
    return "\n\n".join([TPCH_TITLE, *records])


@contextlib.contextmanager
def fresh_database(options: argparse.Namespace) -> Iterator[Cursor]:
    """A cursor that hands back each value as the bytes that the server sent."""
    connection = pymysql.connect(
        host=options.host,
        port=options.port,
        user=options.user,
        password=os.environ.get("MYSQL_PWD", ""),
        charset="utf8mb4",
        use_unicode=False,
        conv={},
        autocommit=True,
        init_command="SET time_zone = '+00:00'",
    )
    name = f"record_{secrets.token_hex(6)}"
    with connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} COLLATE utf8mb4_0900_ai_ci")
        try:
            cursor.execute(f"USE {name}")
            yield cursor
        finally:
            cursor.execute(f"DROP DATABASE {name}")


def connection_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--user", default="root")
    return parser


def main() -> None:
    parser = connection_parser(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()

    failed = False
    for path in options.files:
        with fresh_database(options) as cursor:
            script = load_tpch(cursor) if path.resolve() == TPCH else path.read_text("utf-8")
            script, errors = record(cursor, script)
        path.write_text(script, "utf-8")
        for error in errors:
            print(f"{path}: {error}", file=sys.stderr)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
