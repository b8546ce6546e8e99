//! Transactions, savepoints and table locks.

use porpoise_types::Result;

use super::TABLES;
use crate::ast::{Assignment, Scope, Statement, TableLock};
use crate::parser::Parser;

const ACCESS_MODES: &[(&str, bool)] = &[("READ ONLY", true), ("READ WRITE", false)];

const ISOLATION_LEVELS: &[(&str, &str)] = &[
    ("ISOLATION LEVEL READ UNCOMMITTED", "READ-UNCOMMITTED"),
    ("ISOLATION LEVEL READ COMMITTED", "READ-COMMITTED"),
    ("ISOLATION LEVEL REPEATABLE READ", "REPEATABLE-READ"),
    ("ISOLATION LEVEL SERIALIZABLE", "SERIALIZABLE"),
];

impl Parser<'_> {
    pub(super) fn transaction_control(&mut self) -> Result<Statement> {
        Ok(if self.eat_any(&["BEGIN WORK", "BEGIN"]) {
            Statement::Begin {
                read_only: None,
                snapshot: false,
            }
        } else if self.eat("START TRANSACTION") {
            self.start_transaction()?
        } else if self.eat_any(&["COMMIT WORK", "COMMIT"]) {
            Statement::Commit {
                chain: self.ends_in_chain("COMMIT")?,
            }
        } else if self.eat_any(&["ROLLBACK WORK", "ROLLBACK"]) {
            self.rollback()?
        } else if self.eat("SAVEPOINT") {
            Statement::Savepoint(self.ident()?)
        } else if self.eat("RELEASE SAVEPOINT") {
            Statement::Release(self.ident()?)
        } else if self.eat("LOCK") {
            self.one_of(TABLES)?;
            Statement::LockTables(self.list(Self::table_lock)?)
        } else if self.eat("UNLOCK") {
            self.one_of(TABLES)?;
            Statement::UnlockTables
        } else {
            return Err(self.expected("a statement"));
        })
    }

    fn start_transaction(&mut self) -> Result<Statement> {
        let (mut read_only, mut snapshot) = (None, false);
        if !self.at_end() {
            self.list(|parser| {
                if read_only.is_none()
                    && let Some(mode) = parser.choose(ACCESS_MODES)
                {
                    read_only = Some(mode);
                    return Ok(());
                }
                snapshot = true;
                parser.expect("WITH CONSISTENT SNAPSHOT")
            })?;
        }
        Ok(Statement::Begin {
            read_only,
            snapshot,
        })
    }

    fn rollback(&mut self) -> Result<Statement> {
        if self.eat_any(&["TO SAVEPOINT", "TO"]) {
            return self.ident().map(Statement::RollbackTo);
        }
        Ok(Statement::Rollback {
            chain: self.ends_in_chain("ROLLBACK")?,
        })
    }

    fn ends_in_chain(&mut self, verb: &str) -> Result<bool> {
        let chain = !self.eat("AND NO CHAIN") && self.eat("AND CHAIN");
        self.eat("NO RELEASE");
        self.refuse(verb, &["RELEASE"])?;
        Ok(chain)
    }

    fn table_lock(&mut self) -> Result<TableLock> {
        Ok(TableLock {
            table: self.table_name()?,
            alias: self.optional_alias()?,
            write: self
                .one_of(&["READ LOCAL", "READ", "LOW_PRIORITY WRITE", "WRITE"])?
                .ends_with("WRITE"),
        })
    }

    /// What follows SET TRANSACTION.
    pub(super) fn set_transaction(&mut self, scope: Option<Scope>) -> Result<Assignment> {
        let (mut isolation, mut read_only) = (None, None);
        self.list(|parser| {
            if isolation.is_none()
                && let Some(level) = parser.choose(ISOLATION_LEVELS)
            {
                isolation = Some(level);
            } else if read_only.is_none()
                && let Some(mode) = parser.choose(ACCESS_MODES)
            {
                read_only = Some(mode);
            } else {
                return Err(parser.expected("an isolation level, READ ONLY or READ WRITE"));
            }
            Ok(())
        })?;
        Ok(Assignment::Transaction {
            scope,
            isolation,
            read_only,
        })
    }
}
