//! Where INTO OUTFILE may stand. `#` marks its place.

use porpoise_syntax::ast::Statement;

use crate::{error, query, statement};

fn with_into(sql: &str) -> String {
    sql.replace('#', "into outfile 'x.csv'")
}

#[test]
fn into_leaves_the_query_as_it_was() {
    for sql in [
        "select a # from t where (select 1) order by a limit 1",
        "select a from t order by a limit 1 #",
        "select 1 # order by 1",
        "(select 1 #)",
        "((select 1)) #",
        "(select a # from t) order by 1 limit 1",
        "select 1 union select 2 #",
        "select 1 union select a # from (select 1 a union select 2) t",
        "select 1 union (select 2 #)",
        "with c as (select 1) select * # from c",
        "values row(1) #",
        "table t #",
    ] {
        let expected = Statement::Export {
            query: Box::new(query(&sql.replace('#', ""))),
            path: "x.csv".to_owned(),
        };
        assert_eq!(statement(&with_into(sql)), expected, "{sql}");
    }
}

#[test]
fn into_is_refused_elsewhere() {
    for (sql, number) in [
        ("select 1 # #", 3953),
        ("(select 1 #) #", 3953),
        ("select 1 # union select 1", 3954),
        ("(select 1 #) union select 1", 3954),
        ("select 1 union select 1 # from dual union select 1", 3954),
        ("select (select 1 #)", 3954),
        ("select * from (select 1 #) x", 3954),
        ("with c as (select 1 #) select * from c", 3954),
        ("create view v as select 1 #", 1350),
        ("select 1 from dual # order by 1", 1064),
        ("select 1 into outfile x'41'", 1064),
        ("select 1 # fields terminated by ','", 1235),
        ("select 1 into dumpfile 'x'", 1235),
    ] {
        assert_eq!(error(&with_into(sql)).code().number, number, "{sql}");
    }
}
