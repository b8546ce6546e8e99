//! The `porpoise` command: runs SQL from an option, a script or a prompt, or serves clients.

mod allocator;
mod args;
mod interrupt;
mod output;
mod progress;
mod report;
mod runner;
mod script;
mod serve;
mod shell;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use clap::Parser;

use porpoise_session::{FileAccess, STACK_BYTES};
use porpoise_storage::output::{WriteError, WriteResult};
use porpoise_syntax::Piece;
use porpoise_types::{Code, Error};

use args::{Cli, Command};
use runner::Runner;
use script::Script;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> io::Result<ExitCode> {
    let cli = Cli::parse();
    // With a handler, a write past `ulimit -f` fails instead of ending the process.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
    // The main thread's stack is too small for the deepest statements.
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let mut failed = None;
        let result = run(cli, &mut failed);
        conclude(result, failed.as_deref())
    })?;
    Ok(thread.join().unwrap_or(ExitCode::FAILURE))
}

/// Leaves in `failed` the part of the script that an error is about.
fn run(cli: Cli, failed: &mut Option<Arc<Piece>>) -> WriteResult {
    if let Some(Command::Serve(args)) = cli.command {
        match serve::run(args)? {}
    }
    let mut session = cli.database.open(FileAccess::Any)?.session();
    if let Some(name) = &cli.run.first_database {
        session.use_database(name)?;
    }
    let mut runner = Runner::new(session, cli.run.format)?;
    let script = match cli.run.execute {
        Some(statements) => Script::of_argument(statements.into_encoded_bytes())?,
        None if io::stdin().is_terminal() => return shell::run(&mut runner),
        None => Script::of_stdin()?,
    };
    runner.run_script(script, failed)
}

fn conclude(result: WriteResult, failed: Option<&Piece>) -> ExitCode {
    let error = match result {
        _ if interrupt::is_pending() => return interrupt::EXIT_STATUS.into(),
        Ok(()) => return ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(WriteError::Io(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(WriteError::Io(cause)) => Error::new(
            Code::ERROR_ON_WRITE,
            format!("Error writing the result: {cause}"),
        ),
        Err(WriteError::Sql(error)) => error,
    };
    report::error(&error, failed);
    ExitCode::FAILURE
}
