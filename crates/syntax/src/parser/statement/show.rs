//! SHOW and DESCRIBE.

use porpoise_types::Result;

use super::set::SCOPES;
use crate::ast::{Ident, Scope, Show, ShowFilter, TableName};
use crate::parser::Parser;

/// What else may follow SHOW.
const UNSUPPORTED: &[&str] = &[
    "BINARY",
    "BINLOG",
    "CHAR SET",
    "CHARACTER SET",
    "CHARSET",
    "COLLATION",
    "COUNT",
    "CREATE",
    "ENGINE",
    "ENGINES",
    "ERRORS",
    "EVENTS",
    "EXTENDED",
    "FULL PROCESSLIST",
    "FULL TRIGGERS",
    "FUNCTION",
    "GLOBAL STATUS",
    "GRANTS",
    "LOCAL STATUS",
    "OPEN TABLES",
    "PLUGINS",
    "PRIVILEGES",
    "PROCEDURE",
    "PROCESSLIST",
    "PROFILE",
    "PROFILES",
    "RELAYLOG",
    "REPLICA",
    "REPLICAS",
    "SESSION STATUS",
    "STATUS",
    "STORAGE ENGINES",
    "TABLE STATUS",
    "TRIGGERS",
    "WARNINGS LIMIT",
];

impl Parser<'_> {
    /// What follows SHOW.
    pub(super) fn show(&mut self) -> Result<Show> {
        if let Some(show) = self.show_create()? {
            return Ok(show);
        }
        self.refuse("SHOW", UNSUPPORTED)?;
        if self.eat("WARNINGS") {
            return Ok(Show::Warnings);
        }
        let scope = self.choose(SCOPES);
        if scope.is_some() || self.at("VARIABLES") {
            self.expect("VARIABLES")?;
            let (scope, filter) = (scope.unwrap_or(Scope::Session), self.show_filter()?);
            return Ok(Show::Variables { scope, filter });
        }
        if self.eat_any(&["DATABASES", "SCHEMAS"]) {
            let filter = self.show_filter()?;
            return Ok(Show::Databases { filter });
        }
        if self.eat_any(&["INDEX", "INDEXES", "KEYS"]) {
            return Ok(Show::Index {
                table: self.shown_table()?,
                filter: self.after("WHERE", Self::expr)?.map(ShowFilter::Where),
            });
        }
        let full = self.eat("FULL");
        if self.eat_any(&["COLUMNS", "FIELDS"]) {
            let (table, filter) = (self.shown_table()?, self.show_filter()?);
            return Ok(Show::Columns {
                full,
                table,
                filter,
            });
        }
        if !self.eat("TABLES") {
            return Err(self.expected("something to show, such as DATABASES, TABLES or COLUMNS"));
        }
        Ok(Show::Tables {
            full,
            database: self.shown_database()?,
            filter: self.show_filter()?,
        })
    }

    /// `table [column | 'pattern']`
    pub(super) fn describe(&mut self) -> Result<Show> {
        let table = self.table_name()?;
        let pattern = (!self.at_end()).then(|| self.ident_or_string());
        let pattern = pattern.transpose()?;
        Ok(Show::Columns {
            full: false,
            table,
            filter: pattern.map(|pattern| ShowFilter::Like(pattern.name.into())),
        })
    }

    fn show_create(&mut self) -> Result<Option<Show>> {
        Ok(Some(if self.eat("CREATE TABLE") {
            Show::CreateTable(self.table_name()?)
        } else if self.eat("CREATE VIEW") {
            Show::CreateView(self.table_name()?)
        } else if self.eat_any(&["CREATE DATABASE", "CREATE SCHEMA"]) {
            Show::CreateDatabase {
                if_not_exists: self.eat("IF NOT EXISTS"),
                name: self.ident()?,
            }
        } else {
            return Ok(None);
        }))
    }

    /// `FROM table [FROM database]`
    fn shown_table(&mut self) -> Result<TableName> {
        self.one_of(&["FROM", "IN"])?;
        let mut table = self.table_name()?;
        table.database = self.shown_database()?.or(table.database);
        Ok(table)
    }

    fn shown_database(&mut self) -> Result<Option<Ident>> {
        let is_named = self.eat_any(&["FROM", "IN"]);
        is_named.then(|| self.ident()).transpose()
    }

    fn show_filter(&mut self) -> Result<Option<ShowFilter>> {
        if let Some(pattern) = self.after("LIKE", Self::string)? {
            return Ok(Some(ShowFilter::Like(pattern)));
        }
        Ok(self.after("WHERE", Self::expr)?.map(ShowFilter::Where))
    }
}
