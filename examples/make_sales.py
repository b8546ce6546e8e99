"""Writes sales.parquet, a year of invented sales, beside this script. Needs pyarrow."""

import random
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 500
FIRST_DAY = date(2025, 1, 1)

# Each city as various people typed it. MySQL's default collation takes the spellings as equal.
CITIES = [
    ["Zürich", "zurich", "ZURICH"],
    ["São Paulo", "Sao Paulo", "sao paulo"],
    ["Montréal", "Montreal", "MONTRÉAL"],
    ["Kraków", "krakow"],
    ["Oslo", "OSLO"],
]
PRICES = {"coffee": "4.20", "tea": "3.10", "cocoa": "3.85", "croissant": "2.45", "cake": "5.90"}

SCHEMA = pa.schema(
    [
        ("sold_on", pa.date32()),
        ("city", pa.string()),
        ("product", pa.string()),
        ("quantity", pa.int32()),
        ("price", pa.decimal128(8, 2)),
    ]
)


def main() -> None:
    draw = random.Random(1)
    sales = []
    for row in range(ROWS):
        spellings = draw.choice(CITIES)
        product = draw.choice(list(PRICES))
        sales.append(
            {
                "sold_on": FIRST_DAY + timedelta(days=row * 365 // ROWS),
                # A group is shown as its first row spells it, so the early rows are careful.
                "city": spellings[0] if row < ROWS // 10 else draw.choice(spellings),
                "product": product,
                "quantity": draw.randint(1, 12),
                "price": Decimal(PRICES[product]),
            }
        )
    table = pa.Table.from_pylist(sales, SCHEMA)
    pq.write_table(table, Path(__file__).with_name("sales.parquet"), store_schema=False)


if __name__ == "__main__":
    main()
