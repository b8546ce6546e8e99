//! Running SQL text and printing its results.

use std::io::{self, BufWriter};
use std::sync::Arc;
use std::time::Instant;

use porpoise_session::{Outcome, Session};
use porpoise_storage::output::{Format, WriteError, WriteResult};
use porpoise_syntax::Piece;
use porpoise_syntax::ast::Statement;
use porpoise_types::{Code, Error, Result};

use crate::output::Output;
use crate::progress::{Progress, WHOLE};
use crate::script::{Parsed, Script};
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

    /// Runs statements up to the first that fails, whose piece it leaves in `failed`.
    pub fn run_script(
        &mut self,
        mut script: Script,
        failed: &mut Option<Arc<Piece>>,
    ) -> WriteResult {
        self.on_interrupt(interrupt::exit_soon)?;
        let started = Instant::now();
        let result = script.try_for_each(|parsed| {
            let Parsed {
                piece,
                statements,
                share,
                awaited,
            } = parsed?;
            let mut statements = statements
                .into_iter()
                .take_while(|_| !interrupt::is_pending());
            let result = statements.try_for_each(|statement| {
                match share.clone() {
                    Some(share) => self.progress.start(started, share),
                    None => self.progress.start(Instant::now(), WHOLE),
                }
                self.run_in_script(statement, share.is_some())
            });
            result.inspect_err(|_| *failed = Some(piece))?;
            if let Some(reader) = awaited {
                // A reader that is gone has left an error to come.
                let _ = reader.send(self.session.dialect());
            }
            Ok(())
        });
        self.progress.stop();
        result
    }

    /// Like the mysql client it keeps quiet about warnings, except those that say Porpoise did
    /// less than MySQL would have.
    fn run_in_script(&mut self, parsed: Result<Statement>, keeps_bar: bool) -> WriteResult {
        self.execute(parsed)?;
        let mut gaps = self.session.warnings();
        gaps.retain(|warning| warning.code() == Code::NOT_SUPPORTED);
        if !keeps_bar || !gaps.is_empty() {
            self.progress.stop();
        }
        gaps.iter().for_each(report::warning);
        Ok(())
    }

    /// Runs what the parser made of one statement.
    pub fn run(&mut self, parsed: Result<Statement>) -> WriteResult<Summary> {
        self.progress.start(Instant::now(), WHOLE);
        let summary = self.execute(parsed);
        self.progress.stop();
        summary
    }

    fn execute(&mut self, parsed: Result<Statement>) -> WriteResult<Summary> {
        let statement = parsed.inspect_err(|error| self.session.record_error(error))?;
        self.print(&statement)
            .map_err(|error| match (error, &statement) {
                // Its place is in the prepared text, and not in the script.
                (WriteError::Sql(error), Statement::Prepared(_)) => {
                    Error::new(error.code(), error.message()).into()
                }
                (error, _) => error,
            })
    }

    fn print(&mut self, statement: &Statement) -> WriteResult<Summary> {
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
