//! Databases and connections.

use std::fmt;
use std::sync::Arc;

use porpoise_session::{FileAccess, Options, Outcome, Session};

use crate::stack::with_large_stack;
use crate::{Error, QueryResult};

/// A set of tables and the engine that queries them. Clones are cheap, and share everything.
#[derive(Clone)]
pub struct Database {
    // Fields drop in order, so the handle in `last` outlives every other.
    handle: porpoise_session::Database,
    last: Arc<LastHandle>,
}

/// One session, with its own current database and variables. It keeps its [`Database`] alive.
pub struct Connection {
    session: Session,
    _last: Arc<LastHandle>,
}

/// Frees the database on a large stack, since its views hold deep syntax trees.
struct LastHandle(Option<porpoise_session::Database>);

impl Database {
    /// Opens an empty database whose tables last until it is dropped. Queries run on all cores,
    /// and may read and create any file that the process can.
    pub fn in_memory() -> Result<Database, Error> {
        Database::open(None)
    }

    /// Like [`in_memory`](Self::in_memory), but tables, queries and their results share this many
    /// bytes instead of most of the machine's.
    pub fn with_memory_limit(bytes: usize) -> Result<Database, Error> {
        Database::open(Some(bytes))
    }

    fn open(memory_limit: Option<usize>) -> Result<Database, Error> {
        let options = Options {
            memory_limit,
            files: FileAccess::Any,
            ..Options::default()
        };
        let handle = porpoise_session::Database::open(options).map_err(Error)?;
        let last = Arc::new(LastHandle(Some(handle.clone())));
        Ok(Database { handle, last })
    }

    /// A new connection, whose current database is `main`.
    pub fn connect(&self) -> Connection {
        Connection {
            session: self.handle.session(),
            _last: self.last.clone(),
        }
    }
}

impl Connection {
    /// Runs one statement, and gives the number of rows that it affected. A query runs to its
    /// end, and counts as affecting none.
    pub fn execute(&mut self, sql: &str) -> Result<u64, Error> {
        self.run(sql, |outcome| match outcome {
            Outcome::Done { affected_rows, .. } => Ok(affected_rows),
            Outcome::Rows(mut result) => {
                while result.next_chunk()?.is_some() {}
                Ok(0)
            }
        })
    }

    /// Runs one statement, and gives its rows. One that is not a query has no columns or rows.
    pub fn query(&mut self, sql: &str) -> Result<QueryResult, Error> {
        self.run(sql, |outcome| match outcome {
            Outcome::Done { .. } => Ok(QueryResult::default()),
            Outcome::Rows(result) => QueryResult::read(result),
        })
    }

    fn run<T: Send>(
        &mut self,
        sql: &str,
        finish: fn(Outcome) -> porpoise_types::Result<T>,
    ) -> Result<T, Error> {
        let work = || {
            let parsed = porpoise_syntax::parse_in(self.session.dialect(), sql.as_bytes());
            let statement = parsed.inspect_err(|error| self.session.record_error(error))?;
            finish(self.session.execute(&statement)?)
        };
        with_large_stack(work).map_err(Error)
    }
}

impl Drop for LastHandle {
    fn drop(&mut self) {
        // If no thread can be had, the handle drops here instead.
        let _ = with_large_stack(|| {
            self.0 = None;
            Ok(())
        });
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").finish_non_exhaustive()
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").finish_non_exhaustive()
    }
}
