//! What Porpoise's answers are held to.

use libtest_mimic::Failed;
use porpoise_sqltest::answer::Answer;
use porpoise_sqltest::generator::Case;

use crate::client::Client;

/// A database of its own.
pub trait Reference {
    fn ask(&mut self, sql: &str) -> Result<Answer, Failed>;

    /// Whether the reference is known to give this error for valid statements.
    fn is_needless(&self, _error: u16) -> bool {
        false
    }

    /// The known fault of the reference that explains why it gave `own` and Porpoise `other`.
    fn fault(
        &mut self,
        _: &Case,
        _own: &Answer,
        _other: &Answer,
    ) -> Result<Option<String>, Failed> {
        Ok(None)
    }

    /// The known fault of the reference that the report of a shrunk query shows.
    fn fault_in(&self, _report: &str) -> Option<String> {
        None
    }

    fn answer(&mut self, case: &Case) -> Result<Answer, Failed> {
        let mut answer = self.ask(&case.sql)?;
        if let (false, Answer::Rows(table)) = (case.is_ordered, &mut answer) {
            table.rows.sort();
        }
        Ok(answer)
    }
}

impl Reference for Client {
    fn ask(&mut self, sql: &str) -> Result<Answer, Failed> {
        Client::ask(self, sql)
    }
}
