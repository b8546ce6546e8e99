//! Asking Porpoise and a reference the same queries.

use libtest_mimic::Failed;
use porpoise_sqltest::answer::Answer;
use porpoise_sqltest::generator::{Case, Schema};

use crate::THREADS;
use crate::client::Client;
use crate::reference::Reference;

/// A refusal or an internal error agrees with nothing.
const FAILURES: [u16; 2] = [1235, 1105];

pub struct Pair<R> {
    pub own: Client,
    pub reference: R,
}

pub enum Verdict {
    Agrees,
    Differs(String),
    ReferenceIsWrong(String),
}

impl<R: Reference> Pair<R> {
    pub fn with(reference: R) -> Result<Pair<R>, Failed> {
        let own = Client::with_threads(THREADS)?;
        Ok(Pair { own, reference })
    }

    /// Tells whether both now have the schema, or the reference has refused a valid view.
    pub fn load(&mut self, schema: &Schema) -> Result<bool, Failed> {
        for sql in &schema.statements {
            let (expected, actual) = (self.reference.ask(sql)?, self.own.ask(sql)?);
            if error_number(&expected).is_some_and(|number| self.reference.is_needless(number)) {
                return Ok(false);
            }
            if expected != Answer::Done || actual != Answer::Done {
                return Err(format!("{sql}\nexpected {expected}, got {actual}").into());
            }
        }
        Ok(true)
    }

    /// Also gives Porpoise's answer.
    pub fn judge(&mut self, case: &Case) -> Result<(Answer, Verdict), Failed> {
        let (expected, actual) = (self.reference.answer(case)?, self.own.answer(case)?);
        let verdict = match (&actual, expected.difference(&actual)) {
            (Answer::Error { number, .. }, _) if FAILURES.contains(number) => {
                Verdict::Differs(format!("expected {expected}, got {actual}"))
            }
            (_, None) => Verdict::Agrees,
            (_, Some(difference)) => match self.reference.fault(case, &expected, &actual)? {
                Some(fault) => Verdict::ReferenceIsWrong(fault),
                None => Verdict::Differs(difference),
            },
        };
        Ok((actual, verdict))
    }

    /// A short script that shows a query's difference. `answer` is Porpoise's to the whole query.
    pub fn shrink(
        &mut self,
        schema: &Schema,
        number: u64,
        answer: &Answer,
    ) -> Result<String, Failed> {
        let mut failure = None;
        let case = schema.shrink(number, |case| {
            let judged = failure.is_none().then(|| self.judge(case));
            match judged {
                Some(Ok((shrunk, Verdict::Differs(_)))) => {
                    error_number(&shrunk) == error_number(answer)
                }
                Some(Err(cause)) => {
                    failure = Some(cause);
                    false
                }
                _ => false,
            }
        });
        failure.map_or(Ok(()), Err)?;
        let difference = match self.judge(&case)?.1 {
            Verdict::Differs(difference) => difference.replace('\n', "\n-- "),
            _ => "the difference did not come again".into(),
        };
        let setup = schema.statements_for(&case.sql).join(";\n");
        Ok(format!("{setup};\n{};\n-- {difference}", case.sql))
    }
}

fn error_number(answer: &Answer) -> Option<u16> {
    match answer {
        Answer::Error { number, .. } => Some(*number),
        Answer::Done | Answer::Rows(_) => None,
    }
}
