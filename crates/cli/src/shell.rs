//! The prompt on a terminal.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use porpoise_storage::output::{WriteError, WriteResult};
use porpoise_syntax::Statements;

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
    while let Some(sql) = read_statements(&mut io::stdin().lock(), say)? {
        IS_RUNNING.store(true, SeqCst);
        let result = run_statements(runner, &sql);
        IS_RUNNING.store(false, SeqCst);
        if interrupt::take() {
            say("\n");
        }
        match result {
            Err(WriteError::Sql(error)) => report::error(&error, &sql),
            other => other?,
        }
    }
    Ok(())
}

/// The terminal has dropped the line that was being typed, but goes on reading.
fn prompt_afresh() {
    if interrupt::is_pending() && !IS_RUNNING.load(SeqCst) {
        say(format_args!("\n{PROMPT}"));
    }
}

fn run_statements(runner: &mut Runner, sql: &[u8]) -> WriteResult {
    for statement in Statements::new(sql).take_while(|_| !interrupt::is_pending()) {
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

/// Reads lines until they end a statement. `None` when the user leaves.
fn read_statements(
    input: &mut impl BufRead,
    prompt: fn(&'static str),
) -> io::Result<Option<Vec<u8>>> {
    let mut sql = Vec::new();
    loop {
        let mut start = sql.len();
        prompt(if start == 0 { PROMPT } else { "       -> " });
        let length = input.read_until(b'\n', &mut sql)?;
        if interrupt::take() {
            sql.drain(..start);
            start = 0;
        }
        if length == 0 {
            prompt("\n");
            return Ok((start > 0).then_some(sql));
        }
        if start == 0 && is_farewell(&sql) {
            return Ok(None);
        }
        if (start == 0 || sql[start..].contains(&b';')) && is_complete(&sql) {
            return Ok(Some(sql));
        }
    }
}

fn is_farewell(line: &[u8]) -> bool {
    let line = line.trim_ascii().to_ascii_lowercase();
    matches!(
        line.strip_suffix(b";").unwrap_or(&line),
        b"exit" | b"quit" | br"\q"
    )
}

/// Whether another word would begin a new statement. Asking the parser keeps quotes and comments
/// its business alone.
fn is_complete(sql: &[u8]) -> bool {
    let continued = [sql, b"\nword"].concat();
    Statements::new(&continued).count() > Statements::new(sql).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_read_up_to_a_semicolon_that_ends_a_statement() {
        let entries = [
            "SELECT 1;\n",
            "SELECT 'a;\nb' -- c;\n, 2; # done\n",
            "nonsense\n;\n",
            "SELECT x'zz';\n",
            "\n",
        ];
        let typed = entries.concat() + "QUIT;\nSELECT 2;\n";
        let mut input = typed.as_bytes();
        for entry in entries {
            assert_eq!(
                read_statements(&mut input, |_| ()).unwrap(),
                Some(entry.into())
            );
        }
        assert_eq!(read_statements(&mut input, |_| ()).unwrap(), None);
    }
}
