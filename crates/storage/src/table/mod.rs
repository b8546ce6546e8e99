//! Tables in memory.
//!
//! Rows lie in immutable blocks. A reader takes a [snapshot](Table::snapshot), which is a list of
//! blocks, and never waits. One [`Writer`] at a time builds the next list and swaps it in.

mod block;
mod definition;
mod numbering;
mod packer;
mod snapshot;
#[cfg(test)]
mod tests;
mod unique;

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use porpoise_exec::source::Source;
use porpoise_memory::Pool;
use porpoise_types::{Result, Settings};
use porpoise_vector::Chunk;

pub use definition::{AutoIncrement, ColumnDefault, Definition, KeyPart, UniqueKey};
pub use numbering::Numbering;
use packer::Packer;
use snapshot::Snapshot;
use unique::Index;

pub struct Table {
    definition: Arc<Definition>,
    latest: Mutex<Arc<Snapshot>>,
    constraints: Mutex<Constraints>,
    memory: Pool,
}

/// What only the writer uses.
struct Constraints {
    indexes: Vec<Index>,
    /// The next AUTO_INCREMENT number. As in MySQL, a failed statement does not wind it back.
    counter: i128,
}

impl Table {
    pub fn new(definition: Definition, memory: &Pool) -> Table {
        let memory = memory.child(&format!("table '{}'", definition.name));
        let keys = definition.unique_keys.iter();
        let constraints = Constraints {
            indexes: keys.map(|_| Index::new(&memory)).collect(),
            counter: definition
                .auto_increment
                .map_or(1, |auto| auto.first.into()),
        };
        let definition = Arc::new(definition);
        let empty = Snapshot {
            definition: definition.clone(),
            blocks: Vec::new(),
        };
        Table {
            definition,
            latest: Mutex::new(Arc::new(empty)),
            constraints: Mutex::new(constraints),
            memory,
        }
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The rows committed so far, which later writes leave as they are.
    pub fn snapshot(&self) -> Arc<dyn Source> {
        self.latest.lock().clone()
    }

    /// Waits for the writer before it, if there is one.
    pub fn writer(&self, numbering: Numbering) -> Writer<'_> {
        let turn = Turn(self.constraints.lock());
        Writer {
            table: self,
            packer: Packer::new(&self.latest.lock().blocks, &self.memory),
            turn,
            numbering,
        }
    }
}

/// Adds rows to a table: all of them at [`commit`](Writer::commit), or none if it is dropped.
pub struct Writer<'a> {
    table: &'a Table,
    turn: Turn<'a>,
    packer: Packer,
    numbering: Numbering,
}

/// The right to write. Giving it up forgets the keys that were not committed.
struct Turn<'a>(MutexGuard<'a, Constraints>);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.indexes.iter_mut().for_each(Index::roll_back);
    }
}

impl Writer<'_> {
    /// Takes rows in the table's own types. NULL in an AUTO_INCREMENT column asks for a number.
    pub fn append(&mut self, mut chunk: Chunk, settings: &Settings) -> Result<()> {
        let definition = self.table.definition();
        let Constraints { indexes, counter } = &mut *self.turn.0;
        if let Some(AutoIncrement { column, last, .. }) = definition.auto_increment {
            let rows = chunk.rows();
            let mut columns = chunk.into_columns();
            columns[column] = self.numbering.fill(&columns[column], counter, last);
            chunk = Chunk::new(columns, rows);
        }
        unique::add_rows(indexes, definition, &chunk, settings)?;
        self.packer.push(&chunk)
    }

    pub fn commit(mut self) -> Result<Numbering> {
        let snapshot = Snapshot {
            definition: self.table.definition.clone(),
            blocks: self.packer.finish()?,
        };
        self.turn.0.indexes.iter_mut().for_each(Index::commit);
        *self.table.latest.lock() = Arc::new(snapshot);
        Ok(self.numbering)
    }
}
