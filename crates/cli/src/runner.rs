//! Running SQL text and printing its results.

use std::io::{self, BufWriter};

use porpoise_session::{Outcome, Session};
use porpoise_storage::output::{Format, WriteResult};
use porpoise_syntax::Statements;
use porpoise_syntax::ast::Statement;
use porpoise_types::{Code, Error, Result};

use crate::output::Output;
use crate::progress::Progress;
use crate::{interrupt, report};

const BUFFER_BYTES: usize = 64 << 10;

/// What a statement did.
pub enum Summary {
    Returned(u64),
    Affected(u64),
}

pub struct Runner {
    session: Session,
    format: Format,
    out: BufWriter<Output>,
    progress: Progress,
    has_printed: bool,
}

impl Runner {
    pub fn new(session: Session, format: Option<Format>) -> WriteResult<Runner> {
        let progress = Progress::new(session.monitor().clone());
        let out = Output::new(progress.clone())?;
        let format = match (format, out.is_terminal()) {
            (Some(Format::Parquet), true) => {
                let message = "Parquet is not for a terminal; redirect the output to a file";
                return Err(Error::new(Code::WRONG_USAGE, message).into());
            }
            (Some(format), _) => format,
            (None, true) => Format::Table,
            (None, false) => Format::Tsv,
        };
        Ok(Runner {
            session,
            format,
            out: BufWriter::with_capacity(BUFFER_BYTES, out),
            progress,
            has_printed: false,
        })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Makes Ctrl-C cancel the running statement, erase its bar and call `then`.
    pub fn on_interrupt(&self, then: fn()) -> io::Result<()> {
        let progress = self.progress.clone();
        interrupt::listen(self.session.monitor().clone(), move || {
            progress.stop();
            then();
        })
    }

    /// Runs statements up to the first that fails.
    ///
    /// Like the mysql client it keeps quiet about warnings, except those that say Porpoise did
    /// less than MySQL would have.
    pub fn run_script(&mut self, sql: &[u8]) -> WriteResult {
        self.on_interrupt(interrupt::exit_soon)?;
        for statement in Statements::new(sql).take_while(|_| !interrupt::is_pending()) {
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
        self.progress.start();
        let summary = self.execute(&statement);
        self.progress.stop();
        summary
    }

    fn execute(&mut self, statement: &Statement) -> WriteResult<Summary> {
        match self.session.execute(statement)? {
            Outcome::Done { affected_rows, .. } => Ok(Summary::Affected(affected_rows)),
            Outcome::Rows(_) if self.has_printed && self.format == Format::Parquet => {
                let message = "A Parquet file holds one result; write others with INTO OUTFILE";
                Err(Error::new(Code::WRONG_USAGE, message).into())
            }
            Outcome::Rows(rows) => {
                self.has_printed = true;
                Ok(Summary::Returned(rows.write(self.format, &mut self.out)?))
            }
        }
    }
}
