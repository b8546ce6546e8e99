//! The differences that are put down to MySQL. `docs/compatibility.md` lists each among its faults.
//!
//! None applies unless Porpoise gave rows, and none is counted as agreement.

/// Where one of these changes MySQL's answer, it contradicts itself.
pub const OTHER_PLANS: [(&str, &str); 4] = [
    ("without hashing set operations", "hash_set_operations=off"),
    (
        "without merging derived tables",
        "derived_merge=off,derived_condition_pushdown=off",
    ),
    ("without semijoins", "semijoin=off,materialization=off"),
    (
        "with none of these, nor hash joins",
        "derived_merge=off,derived_condition_pushdown=off,semijoin=off,\
      materialization=off,block_nested_loop=off,hash_set_operations=off",
    ),
];

/// The errors with which MySQL loses track of a name, a grouping expression or a table of its own.
/// The generator names only what is in scope and unambiguous.
pub const NEEDLESS_ERRORS: [u16; 9] = [1022, 1052, 1054, 1055, 1060, 1109, 1146, 1247, 1356];

/// What MySQL gets wrong under every plan, and the texts that show the form. They count only in a
/// query that has been shrunk, and so has lost what its difference does not depend on.
pub const FORMS: &[(&str, &[&str])] = &[
    (
        "overflows in a RANGE frame over unsigned values",
        &["error 1690", " RANGE "],
    ),
    (
        "ignores the LIMIT of a union with VALUES",
        &["error 1242", "VALUES"],
    ),
    (
        "loses a column's name under ROLLUP",
        &["expected the columns", "ROLLUP"],
    ),
    ("mixes up a window over ROLLUP", &["window over ROLLUP"]),
    (
        "shows a subquery another group's key",
        &["subquery over ROLLUP"],
    ),
    (
        "computes with another group's key",
        &["computed key over ROLLUP"],
    ),
    (
        "removes duplicates before HAVING and windows",
        &["late DISTINCT"],
    ),
    (
        "misreads INTERSECT or EXCEPT after IN",
        &["INTERSECT or EXCEPT as a list"],
    ),
    ("reads stale values in VALUES", &["varying VALUES"]),
    (
        "reads stale values in a correlated CTE",
        &["correlated CTE"],
    ),
    (
        "reads stale values in a correlated HAVING",
        &["correlated HAVING"],
    ),
    (
        "reads stale values in a correlated window",
        &["correlated window"],
    ),
    (
        "reads stale values in a correlated set operation",
        &["correlated set operation"],
    ),
    (
        "reads stale values in a subquery beside a window",
        &["subquery beside a window"],
    ),
    (
        "loses groups under a window in LATERAL",
        &["LATERAL", "GROUP BY", " OVER "],
    ),
    (
        "missorts GROUP_CONCAT by a constant or repeated key",
        &["GROUP_CONCAT(", "ORDER BY ISNULL("],
    ),
    (
        "compares stale values in a row subquery",
        &[") <=> (SELECT"],
    ),
    (
        "ignores the frame of a lone row",
        &["expected 1 rows", " OVER ", " BETWEEN "],
    ),
    (LOSES_PADDED_ROWS, &["T JOIN", ") <> ("]),
    (LOSES_PADDED_ROWS, &["T JOIN", ") < ("]),
    (LOSES_PADDED_ROWS, &["T JOIN", ") <= ("]),
    (LOSES_PADDED_ROWS, &["T JOIN", ") > ("]),
    (LOSES_PADDED_ROWS, &["T JOIN", ") >= ("]),
    (LOSES_PADDED_ROWS, &["T JOIN", ") NOT IN (("]),
    (LOSES_PADDED_ROWS, &["T JOIN", "FIELD("]),
    (
        "misses NULLs when it looks up a row in a derived table",
        &["row in a derived table"],
    ),
    (
        "drops DISTINCT in EXISTS in spite of an OFFSET",
        &["EXISTS (SELECT DISTINCT", "OFFSET"],
    ),
];

const LOSES_PADDED_ROWS: &str = "takes an outer join for an inner one";
