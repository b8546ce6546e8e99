//! Running SQL text and printing its results.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use porpoise_session::{Outcome, ResultSet, Session};
use porpoise_storage::output::{Format, WriteResult};
use porpoise_syntax::Statements;
use porpoise_syntax::ast::Statement;
use porpoise_types::{Code, Field, Result};

use crate::report;

const BUFFER_BYTES: usize = 64 << 10;

/// What a statement did.
pub enum Summary {
    Returned(usize),
    Affected(u64),
}

pub struct Runner {
    session: Session,
    format: Format,
    out: BufWriter<StdoutLock<'static>>,
}

impl Runner {
    pub fn new(session: Session, format: Option<Format>) -> Runner {
        let out = io::stdout().lock();
        let default = if out.is_terminal() {
            Format::Table
        } else {
            Format::Tsv
        };
        Runner {
            session,
            format: format.unwrap_or(default),
            out: BufWriter::with_capacity(BUFFER_BYTES, out),
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Runs statements up to the first that fails.
    ///
    /// Like the mysql client it keeps quiet about warnings, except those that say Porpoise did
    /// less than MySQL would have.
    pub fn run_script(&mut self, sql: &[u8]) -> WriteResult {
        for statement in Statements::new(sql) {
            self.run(statement)?;
            let warnings = self.session.warnings();
            let gaps = warnings.iter().filter(|w| w.code() == Code::NOT_SUPPORTED);
            gaps.for_each(report::warning);
        }
        Ok(())
    }

    /// Runs what the parser made of one statement.
    pub fn run(&mut self, parsed: Result<Statement>) -> WriteResult<Summary> {
        let statement = parsed.inspect_err(|error| self.session.record_error(error))?;
        match self.session.execute(&statement)? {
            Outcome::Done { affected_rows, .. } => Ok(Summary::Affected(affected_rows)),
            Outcome::Rows(rows) => {
                let printed = self.print(rows);
                let flushed = self.out.flush();
                let count = printed?;
                flushed?;
                Ok(Summary::Returned(count))
            }
        }
    }

    fn print(&mut self, mut rows: ResultSet) -> WriteResult<usize> {
        let columns = rows.columns().iter();
        let fields: Vec<Field> = columns.map(|column| column.field.clone()).collect();
        let settings = rows.settings().clone();
        // Some errors come only with the first rows, and should not follow a header.
        let mut next = rows.next_chunk()?;
        let mut writer = self.format.writer(&fields, &settings, &mut self.out)?;
        let mut count = 0;
        while let Some(chunk) = next {
            count += chunk.rows();
            writer.write(&chunk)?;
            next = rows.next_chunk()?;
        }
        writer.finish()?;
        Ok(count)
    }
}
