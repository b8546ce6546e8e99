"""TPC-H's queries and Parquet files."""

import os
import shutil
import subprocess
from pathlib import Path


def queries() -> dict[str, str]:
    """The queries in MySQL's dialect, named q1 to q22."""
    command = ["cargo", "run", "--quiet", "--package", "porpoise-sqltest", "--", "queries"]
    lines = subprocess.check_output(command, text=True).splitlines()
    return {f"q{number}": sql for number, sql in enumerate(lines, 1)}


def data(scale: float) -> Path:
    """The folder that holds a Parquet file for each table. It is generated on first use."""
    folder = Path(os.environ["PORPOISE_BENCH_CACHE"]).resolve() / f"tpch-{scale:g}"
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}-partial")
        shutil.rmtree(partial, ignore_errors=True)
        generate = ["tpchgen-cli", "parquet", "-s", str(scale), "--output-dir", str(partial)]
        subprocess.run(generate, check=True)
        partial.rename(folder)
    return folder
