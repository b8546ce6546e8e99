"""Porpoise, built for release and reached through its server on loopback."""

import contextlib
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pymysql
from pymysql.cursors import Cursor

from answers import Rows
from peers import Engine

HOST = "127.0.0.1"
STARTUP_SECONDS = 30


def build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--package", "porpoise-cli"], check=True)
    return Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "release/porpoise"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def connect(server: subprocess.Popen[bytes], port: int, password: str) -> Cursor:
    deadline = time.monotonic() + STARTUP_SECONDS
    while True:
        try:
            return pymysql.connect(
                host=HOST, port=port, user="root", password=password, autocommit=True
            ).cursor()
        except pymysql.OperationalError:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def fetch(cursor: Cursor, sql: str) -> Rows:
    cursor.execute(sql)
    return cursor.fetchall()


@contextlib.contextmanager
def open_porpoise(folder: Path, threads: int) -> Iterator[Engine]:
    port, password = free_port(), secrets.token_hex(16)
    command = [str(build()), "serve", "--host", HOST, "--port", str(port)]
    command += ["--files", str(folder), "--threads", str(threads)]
    with subprocess.Popen(command, env=os.environ | {"PORPOISE_PASSWORD": password}) as server:
        try:
            cursor = connect(server, port, password)
            cursor.execute("USE main")
            for path in folder.glob("*.parquet"):
                cursor.execute(f"CREATE VIEW {path.stem} AS SELECT * FROM '{path.name}'")
            yield lambda sql: lambda: fetch(cursor, sql)
        finally:
            server.kill()
