//! Counts that tell whether the queries were worth comparing.

use std::collections::BTreeMap;
use std::fmt;

use libtest_mimic::Failed;
use porpoise_sqltest::answer::Answer;

const LEAST_VALID_PERCENT: usize = 97;
const LEAST_WITH_ROWS_PERCENT: usize = 55;

#[derive(Default)]
pub struct Tally {
    queries: usize,
    with_rows: usize,
    /// How often each error number came.
    errors: BTreeMap<u16, usize>,
    differences: usize,
    /// The differences that each known fault of the reference explains. They are not among the above.
    faults: BTreeMap<String, usize>,
}

impl Tally {
    pub fn count(&mut self, answer: &Answer) {
        self.queries += 1;
        match answer {
            Answer::Rows(table) => self.with_rows += usize::from(!table.rows.is_empty()),
            Answer::Error { number, .. } => *self.errors.entry(*number).or_default() += 1,
            Answer::Done => {}
        }
    }

    pub fn count_difference(&mut self, fault: Option<String>) {
        match fault {
            Some(fault) => *self.faults.entry(fault).or_default() += 1,
            None => self.differences += 1,
        }
    }

    pub fn verdict(&self) -> Result<(), Failed> {
        let valid = self.queries - self.errors.values().sum::<usize>();
        if self.differences > 0 {
            Err(format!("{} answers differ", self.differences).into())
        } else if self.queries == 0 || valid * 100 < self.queries * LEAST_VALID_PERCENT {
            Err("too few queries are valid".into())
        } else if self.with_rows * 100 < self.queries * LEAST_WITH_ROWS_PERCENT {
            Err("too few queries give rows".into())
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let agreeing = self.queries - self.differences - self.faults.values().sum::<usize>();
        write!(
            f,
            "{} queries, {} with rows; {agreeing} agree, {} differ; errors by number: {:?}",
            self.queries, self.with_rows, self.differences, self.errors
        )?;
        let mut faults = self.faults.iter();
        faults.try_for_each(|(fault, count)| write!(f, "\n{count:6} where MySQL {fault}"))
    }
}
