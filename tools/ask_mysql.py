"""Runs each line of its input on MySQL, and prints its record and an empty line.

The test of generated queries talks to MySQL through this. It works in a database of its own, which
is dropped afterwards. The password, if any, is taken from MYSQL_PWD.
"""

import sys

import pymysql

from record_answers import CLIENT_ERRORS, connection_parser, fresh_database, success


def main() -> None:
    with fresh_database(connection_parser(__doc__).parse_args()) as cursor:
        for line in sys.stdin:
            sql = line.rstrip("\n")
            try:
                cursor.execute(sql)
                lines = success(cursor, sql, any_order=False)
            except pymysql.Error as error:
                if error.args[0] in CLIENT_ERRORS:
                    raise
                lines = [f"query error {error.args[0]}", sql]
            print(*lines, "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
