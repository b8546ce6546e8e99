//! Expressions and views, which are kept as SQL.
//!
//! Writing parses the text again, since a catalog with a record that cannot be read would not open.

use porpoise_planner::{View, ViewOptions};
use porpoise_syntax::ast::{Account, Query, Refused, Statement};
use porpoise_types::{Collation, Error};
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod expr {
    use porpoise_syntax::ast::Expr;
    use porpoise_syntax::parse_expr;

    use super::*;

    pub fn serialize<S: Serializer>(expr: &Expr, out: S) -> Result<S::Ok, S::Error> {
        let sql = expr.to_string();
        parse_expr(sql.as_bytes()).map_err(S::Error::custom)?;
        out.serialize_str(&sql)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Box<Expr>, D::Error> {
        let parsed = parse_expr(String::deserialize(input)?.as_bytes());
        parsed.map(Box::new).map_err(D::Error::custom)
    }
}

/// A query that the parser refuses is kept as it is, for a version that takes it.
mod query {
    use super::*;

    pub fn serialize<S: Serializer>(
        query: &Result<Query, Refused>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        match query {
            Ok(query) => {
                let sql = query.to_string();
                parse(&sql).map_err(S::Error::custom)?;
                out.serialize_str(&sql)
            }
            Err(refused) => out.serialize_str(&refused.sql),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Result<Query, Refused>, D::Error> {
        let sql = String::deserialize(input)?;
        Ok(parse(&sql).map_err(|error| Refused { sql, error }))
    }

    fn parse(sql: &str) -> Result<Query, Error> {
        match porpoise_syntax::parse(sql.as_bytes())? {
            Statement::Query(query) => Ok(*query),
            _ => Err(Error::internal("a view is no query")),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredView {
    #[serde(with = "query")]
    query: Result<Query, Refused>,
    columns: Vec<String>,
    database: Option<String>,
    #[serde(with = "super::collation")]
    collation: Collation,
    lists_columns: bool,
    algorithm: String,
    /// The user and the host.
    definer: (String, String),
    security: String,
    check_option: Option<String>,
}

impl From<&View> for StoredView {
    fn from(view: &View) -> StoredView {
        let options = view.options.clone();
        StoredView {
            query: view.query.clone(),
            columns: view.columns.clone(),
            database: view.database.clone(),
            collation: view.collation,
            lists_columns: options.lists_columns,
            algorithm: options.algorithm,
            definer: (options.definer.user, options.definer.host),
            security: options.security,
            check_option: options.check_option,
        }
    }
}

impl From<StoredView> for View {
    fn from(stored: StoredView) -> View {
        let (user, host) = stored.definer;
        View {
            query: stored.query,
            columns: stored.columns,
            database: stored.database,
            collation: stored.collation,
            options: ViewOptions {
                lists_columns: stored.lists_columns,
                algorithm: stored.algorithm,
                definer: Account { user, host },
                security: stored.security,
                check_option: stored.check_option,
            },
        }
    }
}
