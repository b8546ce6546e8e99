"""The engines that Porpoise is timed against. They run in this process."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import sqlglot

from answers import Rows

Run = Callable[[], Rows]
# Takes a query in MySQL's dialect. Whatever it does before the run is not timed.
Engine = Callable[[str], Run]


def translate(sql: str) -> str:
    tree = sqlglot.parse_one(sql, read="mysql")
    # The data has no NULLs, so do not make the peers sort them in MySQL's place.
    for key in tree.find_all(sqlglot.exp.Ordered):
        key.set("nulls_first", False)
    return str(tree.sql("duckdb"))


def peer(execute: Callable[[str], Rows]) -> Engine:
    def prepare(sql: str) -> Run:
        translated = translate(sql)
        return lambda: execute(translated)

    return prepare


@contextlib.contextmanager
def open_duckdb(folder: Path, threads: int) -> Iterator[Engine]:
    with duckdb.connect(config={"threads": threads}) as database:
        database.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
        for path in folder.glob("*.parquet"):
            database.read_parquet(str(path)).create_view(path.stem)
        yield peer(lambda sql: database.execute(sql).fetchall())


@contextlib.contextmanager
def open_polars(folder: Path, threads: int) -> Iterator[Engine]:
    # Polars sizes its thread pool when it is imported.
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    tables = {path.stem: polars.scan_parquet(path) for path in folder.glob("*.parquet")}
    context = polars.SQLContext(tables)
    yield peer(lambda sql: context.execute(sql).collect().rows())
