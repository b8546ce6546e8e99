"""Times TPC-H on Parquet files, on Porpoise and its peers, and checks that their answers agree.

Each time is the best of several runs, after one that warms the file cache and gives the answer.
The ratio is Porpoise's time over that of the fastest peer on the query: under 1, Porpoise wins.
Data and Python packages are kept in PORPOISE_BENCH_CACHE, by default ~/.cache/porpoise-bench.
"""

import argparse
import contextlib
import os
import statistics
import sys
import timeit
from collections.abc import Iterable

import workload
from answers import Rows, difference
from peers import Engine, open_duckdb, open_polars
from server import open_porpoise

# The first to answer is the reference for the others.
ENGINES = {"duckdb": open_duckdb, "polars": open_polars, "porpoise": open_porpoise}

# Seconds by engine, for one query. An engine that failed or disagreed is left out.
Times = dict[str, float]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="TPC-H's scale factor (default: 1)")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for every engine")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of a query (default: 5)")
    parser.add_argument("--only", help="the queries to run, such as q1,q9")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    options = parser.parse_args()
    if min(options.scale, options.threads, options.runs) <= 0:
        parser.error("--scale, --threads and --runs must be positive")
    return options


def choose_queries(only: str | None) -> dict[str, str]:
    queries = workload.queries()
    names = only.split(",") if only else list(queries)
    if unknown := [name for name in names if name not in queries]:
        sys.exit(f"no such query: {', '.join(unknown)}")
    return {name: queries[name] for name in names}


def measure(engines: dict[str, Engine], sql: str, runs: int) -> Times:
    times: Times = {}
    reference: Rows | None = None
    for name, engine in engines.items():
        try:
            run = engine(sql)
            rows = run()
        except Exception as error:  # Each engine has exceptions of its own.
            print(f"{name} failed: {error}", file=sys.stderr)
            continue
        reference = rows if reference is None else reference
        if problem := difference(reference, rows):
            print(f"{name} disagrees: {problem}", file=sys.stderr)
        else:
            times[name] = min(timeit.repeat(run, number=1, repeat=runs))
    return times


def ratio(times: Times, peers: Iterable[str]) -> float | None:
    """Porpoise's time over the best of these peers'."""
    rivals = [times[peer] for peer in peers if peer in times]
    return times["porpoise"] / min(rivals) if rivals and "porpoise" in times else None


def print_row(label: str, cells: Iterable[str]) -> None:
    print(f"{label:6}" + "".join(f"{cell:>12}" for cell in cells))


def print_summary(results: list[Times], peers: list[str]) -> None:
    rivals = {peer: [peer] for peer in peers} | {"the fastest peer": peers}
    for label, group in rivals.items():
        if ratios := [value for times in results if (value := ratio(times, group))]:
            mean = statistics.geometric_mean(ratios)
            print(f"Porpoise / {label}: {mean:.2f} (geometric mean of {len(ratios)} queries)")


def main() -> None:
    options = parse_options()
    queries, folder = choose_queries(options.only), workload.data(options.scale)
    names = [name for name in ENGINES if name in options.engines]
    peers = [name for name in names if name != "porpoise"]
    results = []
    with contextlib.ExitStack() as stack:
        engines = {n: stack.enter_context(ENGINES[n](folder, options.threads)) for n in names}
        print(f"Scale {options.scale:g}, {options.threads} threads, best of {options.runs} runs")
        print_row("query", [*names, "ratio"])
        for query, sql in queries.items():
            times = measure(engines, sql, options.runs)
            cells = [f"{times[name] * 1000:.1f} ms" if name in times else "-" for name in names]
            print_row(query, [*cells, f"{value:.2f}" if (value := ratio(times, peers)) else "-"])
            results.append(times)
    print_summary(results, peers)
    if any(len(times) < len(names) for times in results):
        sys.exit("some answers were missing or disagreed")


if __name__ == "__main__":
    main()
