//! The prompt on a terminal.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use porpoise_storage::output::{WriteError, WriteResult};
use porpoise_syntax::{Piece, Splitter};

use crate::interrupt;
use crate::report::{self, say};
use crate::runner::{Runner, Summary};

const PROMPT: &str = "porpoise> ";

static IS_RUNNING: AtomicBool = AtomicBool::new(false);

/// Runs what is typed until the input ends. The shell goes on after an SQL error or Ctrl-C.
pub fn run(runner: &mut Runner) -> WriteResult {
    runner.on_interrupt(prompt_afresh)?;
    let version = env!("CARGO_PKG_VERSION");
    say(format_args!(
        "Porpoise {version}. End statements with ; and leave with exit or Ctrl-D.\n"
    ));
    let mut splitter = Splitter::default();
    while read_line(&mut splitter)? {
        run_pieces(runner, &mut splitter)?;
    }
    splitter.close();
    run_pieces(runner, &mut splitter)
}

/// Gives the splitter a line. `false` when the user leaves.
fn read_line(splitter: &mut Splitter) -> io::Result<bool> {
    say(if splitter.pending() == 0 {
        PROMPT
    } else {
        "       -> "
    });
    let mut line = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut line)?;
    if interrupt::take() || splitter.pending() == 0 {
        splitter.restart();
    }
    if line.is_empty() {
        say("\n");
    }
    if line.is_empty() || (splitter.pending() == 0 && is_farewell(&line)) {
        return Ok(false);
    }
    splitter.push(&line);
    Ok(true)
}

/// Runs the statements that the last line completed, up to the first that fails.
fn run_pieces(runner: &mut Runner, splitter: &mut Splitter) -> WriteResult {
    let mut has_failed = false;
    loop {
        splitter.dialect = runner.session().dialect();
        let piece = match splitter.next_piece() {
            Ok(Some(_)) if has_failed => continue,
            Ok(Some(piece)) => piece,
            Ok(None) => return Ok(()),
            Err(error) => {
                report::error(&error, None);
                splitter.restart();
                return Ok(());
            }
        };
        IS_RUNNING.store(true, SeqCst);
        let result = run_statements(runner, &piece);
        IS_RUNNING.store(false, SeqCst);
        if interrupt::take() {
            say("\n");
            splitter.restart();
        }
        has_failed = result.is_err();
        match result {
            Err(WriteError::Sql(error)) => report::error(&error, Some(&piece)),
            other => other?,
        }
    }
}

/// The terminal has dropped the line that was being typed, but goes on reading.
fn prompt_afresh() {
    if interrupt::is_pending() && !IS_RUNNING.load(SeqCst) {
        say(format_args!("\n{PROMPT}"));
    }
}

fn run_statements(runner: &mut Runner, piece: &Piece) -> WriteResult {
    let mut statements = piece.statements();
    while !interrupt::is_pending()
        && let Some(statement) = statements.next_in(runner.session().dialect())
    {
        let start = Instant::now();
        let summary = match runner.run(statement)? {
            Summary::Returned(0) => "Empty set".to_owned(),
            Summary::Returned(1) => "1 row in set".to_owned(),
            Summary::Returned(rows) => format!("{rows} rows in set"),
            Summary::Affected(1) => "Query OK, 1 row affected".to_owned(),
            Summary::Affected(rows) => format!("Query OK, {rows} rows affected"),
        };
        let seconds = start.elapsed().as_secs_f64();
        runner.session().warnings().iter().for_each(report::warning);
        say(format_args!("{summary} ({seconds:.2} sec)\n\n"));
    }
    Ok(())
}

fn is_farewell(line: &[u8]) -> bool {
    let line = line.trim_ascii().to_ascii_lowercase();
    matches!(
        line.strip_suffix(b";").unwrap_or(&line),
        b"exit" | b"quit" | br"\q"
    )
}
