//! The tallies of a table, by the names of its columns.

use foldhash::HashMap;
use porpoise_types::Result;

use super::Tally;
use crate::files::{MAX_COLUMNS, too_many_columns};

/// In the order in which they were met.
#[derive(Debug, Default)]
pub struct Columns {
    names: Vec<String>,
    tallies: Vec<Tally>,
    positions: HashMap<String, usize>,
}

impl Columns {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn tallies(&self) -> &[Tally] {
        &self.tallies
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Adds the column if it is new.
    pub fn position(&mut self, name: &str) -> Result<usize> {
        if let Some(position) = self.find(name) {
            return Ok(position);
        }
        if self.names.len() == MAX_COLUMNS {
            return Err(too_many_columns());
        }
        self.positions.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        self.tallies.push(Tally::default());
        Ok(self.names.len() - 1)
    }

    /// Takes in the tally of later rows.
    pub fn add(&mut self, name: &str, tally: &Tally) -> Result<()> {
        let position = self.position(name)?;
        self.tallies[position].merge(tally);
        Ok(())
    }

    /// Leaves out what delimiters at the ends of lines make: columns without name or values.
    pub fn used_names(&self) -> &[String] {
        let is_used = |at: &usize| {
            !self.tallies[*at].is_empty() || self.names[*at] != format!("column{}", at + 1)
        };
        let count = (1..self.names.len())
            .rfind(is_used)
            .map_or(1, |last| last + 1);
        &self.names[..count.min(self.names.len())]
    }

    pub fn drop_unused_end(&mut self) {
        let count = self.used_names().len();
        self.names.truncate(count);
        self.tallies.truncate(count);
        self.positions.retain(|_, position| *position < count);
    }

    /// Roughly, with the copies of the names that a layout holds.
    pub fn bytes(&self) -> usize {
        let column =
            |name: &String| 2 * size_of::<Tally>() + 3 * (size_of::<String>() + name.len());
        self.names.iter().map(column).sum()
    }
}
