"""How long each stage of a workload's queries runs on one thread, with no other able to help, and
how long it holds locks that the workers share."""

import collections
import os
import re
import time
from pathlib import Path

from pymysql.cursors import Cursor

from engine import Setup
from server import fetch, loaded_porpoise
from servers import Server

STAGES = {
    "Scan": "scans",
    "Hash aggregate": "aggregations",
    "Early aggregate": "aggregations",
    "Hash": "joins",
    "Sort": "sorts",
    "Top": "sorts",
    "Window": "windows",
    "Shortlist": "windows",
    "": "others",
}
CORES = 64
# What it is taken to cost that a lock comes from another core's cache.
HANDOVER_SECONDS = 100e-9
FIGURES = r"-> (?:Probe: |Build: )?(.*) serial=([\d.]+)ms locks=(\d+) locked=([\d.]+)ms"


def cpu_seconds(server: Server) -> float:
    assert server.process
    user, system = (
        Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    )
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def serial_seconds(cursor: Cursor, sql: str) -> dict[str, float]:
    started = time.perf_counter()
    fetch(cursor, f"EXPLAIN {sql}")
    stages = collections.defaultdict(float, planning=time.perf_counter() - started)
    plan = "\n".join(str(row[0]) for row in fetch(cursor, f"EXPLAIN ANALYZE {sql}"))
    for title, serial, locks, locked in re.findall(FIGURES, plan):
        stage = next(stage for start, stage in STAGES.items() if title.startswith(start))
        stages[stage] += float(serial) / 1000
        stages["locked"] += float(locked) / 1000
        stages["handovers"] += int(locks) * HANDOVER_SECONDS
    return stages


def report(setup: Setup, queries: dict[str, str]) -> None:
    columns = ["planning", *dict.fromkeys(STAGES.values())]
    others = ["locked", "handovers", "processor"]
    totals: dict[str, float] = collections.defaultdict(float)
    print(
        "Serial ms by stage, all processor ms, and the speed-up that they leave to", CORES, "cores"
    )
    print(f"{'query':18}", *(f"{title:>12}" for title in [*columns, *others, "speed-up"]))

    def print_row(name: str, seconds: dict[str, float]) -> None:
        serial, whole = sum(seconds[it] for it in columns), seconds["processor"]
        # Other cores work while one holds a lock. At worst all the locks are one, and never free.
        locked = seconds["locked"] + seconds["handovers"]
        speed_up = whole / (serial + max((whole - serial) / CORES, locked))
        cells = [seconds[it] * 1000 for it in [*columns, *others]]
        print(f"{name:18}", *(f"{cell:12.1f}" for cell in [*cells, speed_up]))

    with loaded_porpoise(setup) as (server, cursor):
        for name, sql in queries.items():
            # A column enters the cache when it is read again.
            for _ in range(2):
                fetch(cursor, sql)
            before = cpu_seconds(server)
            seconds = serial_seconds(cursor, sql)
            seconds["processor"] = cpu_seconds(server) - before
            print_row(name, seconds)
            for stage, spent in seconds.items():
                totals[stage] += spent
    print_row("total", totals)
