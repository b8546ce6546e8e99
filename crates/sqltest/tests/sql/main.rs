//! Runs every suite in every configuration, as a test named like `stress::joins`.

#[path = "../common/client.rs"]
mod client;
mod examples;
mod parquet_file;
mod recorded;

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use libtest_mimic::{Arguments, Failed, Trial};

const STRESS_VARIABLE: &str = "PORPOISE_STRESS";

#[derive(Clone, Copy)]
struct Configuration {
    name: &'static str,
    threads: usize,
    stress: bool,
}

const CONFIGURATIONS: [Configuration; 3] = [
    Configuration {
        name: "serial",
        threads: 1,
        stress: false,
    },
    Configuration {
        name: "parallel",
        threads: 4,
        stress: false,
    },
    Configuration {
        name: "stress",
        threads: 3,
        stress: true,
    },
];

#[derive(Clone)]
enum Suite {
    Script(PathBuf),
    Tpch,
    FunctionExamples,
}

impl Suite {
    fn all() -> io::Result<Vec<Suite>> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(recorded::root().join("tests/sql"))? {
            paths.push(entry?.path());
        }
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "slt"));
        paths.sort();
        let scripts = paths.into_iter().map(Suite::Script);
        Ok(scripts
            .chain([Suite::FunctionExamples, Suite::Tpch])
            .collect())
    }

    fn name(&self) -> String {
        match self {
            Suite::Script(path) => path.file_stem().unwrap_or_default().display().to_string(),
            Suite::Tpch => "tpch".into(),
            Suite::FunctionExamples => "function_examples".into(),
        }
    }

    /// Runs on a fresh database, and reports every failure.
    fn run(&self, threads: usize) -> Result<(), Failed> {
        let failures = match self {
            Suite::Script(path) => recorded::check_script(path, threads)?,
            Suite::Tpch => recorded::check_tpch(threads)?,
            Suite::FunctionExamples => examples::check(threads)?,
        };
        match failures.len() {
            0 => Ok(()),
            count => Err(format!("{}\n\n{count} failed", failures.join("\n\n")).into()),
        }
    }
}

fn main() -> io::Result<ExitCode> {
    let suites = Suite::all()?;
    let trials = CONFIGURATIONS.into_iter().flat_map(|configuration| {
        suites
            .iter()
            .map(move |suite| trial(suite.clone(), configuration))
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}

fn trial(suite: Suite, configuration: Configuration) -> Trial {
    let name = format!("{}::{}", configuration.name, suite.name());
    let stressed = env::var_os(STRESS_VARIABLE).is_some_and(|value| value == "1");
    Trial::test(name.clone(), move || {
        if configuration.stress && !stressed {
            rerun_under_stress(&name)
        } else {
            suite.run(configuration.threads)
        }
    })
}

/// Stress mode is set through the environment, so it takes a process of its own.
fn rerun_under_stress(test: &str) -> Result<(), Failed> {
    let output = Command::new(env::current_exe()?)
        .args(["--exact", "--quiet", test])
        .env(STRESS_VARIABLE, "1")
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    let report = [output.stdout, output.stderr].concat();
    Err(format!("{}{}", String::from_utf8_lossy(&report), output.status).into())
}
