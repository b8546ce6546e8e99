//! Every function is described, and its examples give the values they claim.

use libtest_mimic::Failed;
use porpoise_functions::registry;
use porpoise_sqltest::answer::{Answer, cell};

use crate::client::Client;

pub fn check(threads: usize) -> Result<Vec<String>, Failed> {
    let client = Client::with_threads(threads)?;
    let mut failures = Vec::new();
    for function in registry::functions() {
        let name = function.name();
        if function.description().is_empty() {
            failures.push(format!("{name}: has no description"));
        }
        if function.examples().is_empty() != function.is_internal() {
            failures.push(format!("{name}: needs examples exactly if SQL can call it"));
        }
        for &(expression, value) in function.examples() {
            let expected = cell((value != "NULL").then_some(value.as_bytes()));
            let actual = match client.ask(&format!("SELECT {expression}"))? {
                Answer::Rows(table) => table.rows.join("\n"),
                other => other.to_string(),
            };
            if actual != expected {
                failures.push(format!(
                    "{name}: {expression}\nexpected {expected}, got {actual}"
                ));
            }
        }
    }
    Ok(failures)
}
