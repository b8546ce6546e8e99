//! Statements: which one is next, and the short ones.

mod create_table;
mod insert;
mod schema;
mod set;

use porpoise_types::Result;

use super::Parser;
use super::query::Outfile;
use crate::ast::{Show, ShowFilter, Statement};
use crate::lexer::TokenKind;

/// The first words of MySQL's other statements.
const UNSUPPORTED: &[&str] = &[
    "ALTER TABLE",
    "ALTER",
    "ANALYZE",
    "BINLOG",
    "CACHE INDEX",
    "CALL",
    "CHANGE",
    "CHECK",
    "CHECKSUM",
    "CLONE",
    "DEALLOCATE",
    "DELETE",
    "DO",
    "EXECUTE",
    "FLUSH",
    "GET",
    "GRANT",
    "HANDLER",
    "HELP",
    "IMPORT",
    "INSTALL",
    "KILL",
    "LOAD DATA",
    "LOAD",
    "LOCK",
    "OPTIMIZE",
    "PREPARE",
    "PURGE",
    "RELEASE SAVEPOINT",
    "RENAME",
    "REPAIR",
    "REPLACE",
    "RESET",
    "RESIGNAL",
    "RESTART",
    "REVOKE",
    "SAVEPOINT",
    "SHUTDOWN",
    "SIGNAL",
    "START GROUP_REPLICATION",
    "START REPLICA",
    "STOP",
    "TRUNCATE",
    "UNINSTALL",
    "UNLOCK",
    "UPDATE",
    "XA",
];

/// What else may follow SHOW.
const UNSUPPORTED_SHOWS: &[&str] = &[
    "BINARY",
    "BINLOG",
    "CHAR SET",
    "CHARACTER SET",
    "CHARSET",
    "COLLATION",
    "COLUMNS",
    "COUNT",
    "CREATE DATABASE",
    "CREATE TABLE",
    "CREATE VIEW",
    "CREATE",
    "ENGINE",
    "ENGINES",
    "ERRORS",
    "EVENTS",
    "EXTENDED",
    "FIELDS",
    "FULL COLUMNS",
    "FULL FIELDS",
    "FULL PROCESSLIST",
    "FULL TRIGGERS",
    "FUNCTION",
    "GLOBAL STATUS",
    "GLOBAL VARIABLES",
    "GRANTS",
    "INDEX",
    "INDEXES",
    "KEYS",
    "LOCAL STATUS",
    "LOCAL VARIABLES",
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
    "SESSION VARIABLES",
    "STATUS",
    "STORAGE ENGINES",
    "TABLE STATUS",
    "TRIGGERS",
    "VARIABLES",
    "WARNINGS LIMIT",
];

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<Statement> {
        if self.at_query() || self.at_any(&["(", "VALUES"]) {
            self.query_statement()
        } else if self.eat("INSERT") {
            self.insert().map(Statement::Insert)
        } else if self.eat_any(&["EXPLAIN", "DESCRIBE", "DESC"]) {
            self.explain()
        } else if self.eat("CREATE") {
            self.create()
        } else if self.eat("DROP") {
            self.drop()
        } else if self.eat("USE") {
            self.ident().map(Statement::Use)
        } else if self.eat("SET") {
            self.assignments().map(Statement::Set)
        } else if self.eat("SHOW") {
            self.show().map(Statement::Show)
        } else {
            self.refuse("", UNSUPPORTED)?;
            self.transaction_control()
        }
    }

    fn query_statement(&mut self) -> Result<Statement> {
        let (query, outfile) = self.query_and_outfile()?;
        let query = Box::new(query);
        Ok(match outfile {
            Some(Outfile { path, .. }) => Statement::Export { query, path },
            None => Statement::Query(query),
        })
    }

    fn explain(&mut self) -> Result<Statement> {
        let analyze = self.eat("ANALYZE");
        if self.eat("FORMAT =") {
            let format = self.ident_or_string()?.name.to_ascii_uppercase();
            if format != "TREE" {
                return Err(self.unsupported(&format!("EXPLAIN FORMAT={format}")));
            }
        }
        let others = ["INSERT", "REPLACE", "UPDATE", "DELETE", "INTO", "FOR"];
        self.refuse("EXPLAIN", &others)?;
        if self.at_ident() {
            return Err(self.unsupported("DESCRIBE of a table"));
        }
        let query = Box::new(self.query_and_outfile()?.0);
        Ok(Statement::Explain { analyze, query })
    }

    fn transaction_control(&mut self) -> Result<Statement> {
        if self.eat_any(&["BEGIN WORK", "BEGIN"]) {
            return Ok(Statement::Begin);
        }
        if self.eat("START TRANSACTION") {
            self.eat("READ WRITE");
            let modes = [
                "READ ONLY",
                "WITH CONSISTENT SNAPSHOT",
                ", WITH CONSISTENT SNAPSHOT",
            ];
            self.refuse("START TRANSACTION", &modes)?;
            return Ok(Statement::Begin);
        }
        let (statement, verb) = if self.eat("COMMIT") {
            (Statement::Commit, "COMMIT")
        } else if self.eat("ROLLBACK") {
            (Statement::Rollback, "ROLLBACK")
        } else {
            return Err(self.expected("a statement"));
        };
        self.eat("WORK");
        self.eat("AND NO CHAIN");
        self.eat("NO RELEASE");
        self.refuse(verb, &["AND CHAIN", "RELEASE", "TO"])?;
        Ok(statement)
    }

    fn show(&mut self) -> Result<Show> {
        self.refuse("SHOW", UNSUPPORTED_SHOWS)?;
        if self.eat("WARNINGS") {
            return Ok(Show::Warnings);
        }
        if self.eat_any(&["DATABASES", "SCHEMAS"]) {
            let filter = self.show_filter()?;
            return Ok(Show::Databases { filter });
        }
        let full = self.eat("FULL");
        if !self.eat("TABLES") {
            return Err(self.expected("DATABASES, TABLES or WARNINGS"));
        }
        let names_database = self.eat_any(&["FROM", "IN"]);
        Ok(Show::Tables {
            full,
            database: names_database.then(|| self.ident()).transpose()?,
            filter: self.show_filter()?,
        })
    }

    fn show_filter(&mut self) -> Result<Option<ShowFilter>> {
        if let Some(pattern) = self.after("LIKE", Self::string)? {
            return Ok(Some(ShowFilter::Like(pattern)));
        }
        Ok(self.after("WHERE", Self::expr)?.map(ShowFilter::Where))
    }

    /// Skips `[=] value`, where the value is one word, string or number.
    fn skip_option_value(&mut self) -> Result<()> {
        self.eat("=");
        let is_value = matches!(self.peek().kind, TokenKind::String | TokenKind::Number);
        if !(is_value || self.at_ident() || self.at("DEFAULT")) {
            return Err(self.expected("the option's value"));
        }
        self.advance();
        Ok(())
    }
}
