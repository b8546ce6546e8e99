"""Times EXPLAIN of very large generated queries, which shows how long they take to plan.

    python3 bench/planning.py target/release/porpoise

Each time is that of the whole command, which also creates two small tables.
"""

import argparse
import statistics
import subprocess
import time

RUNS = 5


def listed(template: str, count: int, separator: str = ", ") -> str:
    """Copies of the template, in which `{n}` counts from 1 and `{before}` from 0."""
    return separator.join(template.format(n=n + 1, before=n) for n in range(count))


SETUP = f"""
    CREATE TABLE t (id INT PRIMARY KEY, a INT, s VARCHAR(20));
    INSERT INTO t VALUES {listed("({n}, {before}, 's{n}')", 1000)};
    CREATE TABLE wide ({listed("c{n} INT", 1000)});
"""

QUERIES = {
    "A join of 40 tables": "SELECT * FROM t t0 "
    + listed("JOIN t t{n} ON t{n}.id = t{before}.a", 39, " "),
    "IN with 100,000 numbers": f"SELECT * FROM t WHERE a IN ({listed('{n}', 100_000)})",
    "IN with 100,000 strings": "SELECT * FROM t WHERE s IN (" + listed("'s{n}'", 100_000) + ")",
    "1,000 UNION branches": listed("SELECT id, s FROM t WHERE a = {n}", 1000, " UNION "),
    "2,000 OR terms": "SELECT * FROM t WHERE " + listed("a = {n} AND s > 's{n}'", 2000, " OR "),
    "1,000 columns, grouped": f"SELECT * FROM wide GROUP BY {listed('c{n}', 1000)}",
}


def seconds(binary: str, query: str) -> float:
    script = f"{SETUP} EXPLAIN {query};".encode()
    started = time.perf_counter()
    subprocess.run([binary], input=script, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the planning of very large queries.")
    parser.add_argument("binary", help="a release build of porpoise")
    binary = parser.parse_args().binary
    for name, query in QUERIES.items():
        median = statistics.median(seconds(binary, query) for _ in range(RUNS))
        print(f"{name:28}{median * 1000:6.0f} ms")


if __name__ == "__main__":
    main()
