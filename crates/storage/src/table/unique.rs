//! Enforcing primary and unique keys.

use std::mem;

use foldhash::HashSet;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Code, Collation, DataType, Error, Result, Settings, ValueRef, display};
use porpoise_vector::Chunk;

use super::{Definition, KeyPart, UniqueKey};

/// What an entry costs beyond its bytes: its allocation, and its slot in a table that is growing.
const ENTRY_OVERHEAD: usize = 64;

/// Memory is reserved in steps of this size, to keep the pool off the path of each row.
const RESERVATION_STEP: usize = 4096;

/// MySQL quotes no more of a duplicate than this many characters.
const QUOTED_CHARS: usize = 64;

/// The values of one key, encoded so that those which SQL calls equal have the same bytes.
pub(super) struct Index {
    committed: HashSet<Box<[u8]>>,
    committed_bytes: usize,
    /// From the statement that is running.
    added: HashSet<Box<[u8]>>,
    added_bytes: usize,
    memory: Reservation,
}

impl Index {
    pub fn new(pool: &Pool) -> Index {
        Index {
            committed: HashSet::default(),
            committed_bytes: 0,
            added: HashSet::default(),
            added_bytes: 0,
            memory: pool.reservation(),
        }
    }

    /// Says whether the entry is new.
    fn add(&mut self, entry: &[u8]) -> Result<bool> {
        self.added_bytes += entry.len() + ENTRY_OVERHEAD;
        self.reserve()?;
        Ok(!self.committed.contains(entry) && self.added.insert(entry.into()))
    }

    fn reserve(&mut self) -> Result<()> {
        let bytes = self.committed_bytes + self.added_bytes;
        self.memory.resize(bytes.next_multiple_of(RESERVATION_STEP))
    }

    pub fn commit(&mut self) {
        if self.added.len() > self.committed.len() {
            mem::swap(&mut self.added, &mut self.committed);
        }
        self.committed.extend(mem::take(&mut self.added));
        self.committed_bytes += mem::take(&mut self.added_bytes);
    }

    pub fn roll_back(&mut self) {
        self.added = HashSet::default();
        self.added_bytes = 0;
        // This shrinks the reservation, which cannot fail.
        let _ = self.reserve();
    }
}

/// Adds rows to the indexes, one for each of the table's keys, up to the first duplicate.
pub(super) fn add_rows(
    indexes: &mut [Index],
    table: &Definition,
    chunk: &Chunk,
    settings: &Settings,
) -> Result<()> {
    let mut entry = Vec::new();
    for row in 0..chunk.rows() {
        for (index, key) in indexes.iter_mut().zip(&table.unique_keys) {
            let values = key
                .parts
                .iter()
                .map(|part| part_of(table, chunk, row, part));
            if encode(values.clone(), &mut entry) && !index.add(&entry)? {
                return Err(duplicate(table, key, values, settings));
            }
        }
    }
    Ok(())
}

type Typed<'a> = (ValueRef<'a>, &'a DataType);

fn part_of<'a>(table: &'a Definition, chunk: &'a Chunk, row: usize, part: &KeyPart) -> Typed<'a> {
    let ty = &table.fields[part.column].ty;
    match (chunk.columns()[part.column].get(row), part.prefix) {
        (ValueRef::Bytes(text), Some(length)) => {
            let prefix = ty.collation().charset().slice(text, 0, length);
            (ValueRef::Bytes(prefix), ty)
        }
        (value, _) => (value, ty),
    }
}

/// Returns false for a key with a NULL, which equals no other.
fn encode<'a>(values: impl Iterator<Item = Typed<'a>>, entry: &mut Vec<u8>) -> bool {
    entry.clear();
    for (value, ty) in values {
        match (value, ty) {
            (ValueRef::Null, _) => return false,
            (ValueRef::Exact(value), DataType::Decimal(_)) => entry.extend(value.to_le_bytes()),
            // The values of any other type differ in their low 64 bits.
            (ValueRef::Exact(value), _) => entry.extend(&value.to_le_bytes()[..8]),
            // Adding zero turns -0 into 0.
            (ValueRef::Real(value), _) => entry.extend((value + 0.0).to_le_bytes()),
            (ValueRef::Bytes(text), _) => {
                let start = entry.len();
                ty.collation().append_key(text, entry);
                // Marks where the part began, so that ("a", "bc") differs from ("ab", "c").
                entry.extend((start as u32).to_le_bytes());
            }
        }
    }
    true
}

fn duplicate<'a>(
    table: &Definition,
    key: &UniqueKey,
    values: impl Iterator<Item = Typed<'a>>,
    settings: &Settings,
) -> Error {
    let texts: Vec<String> = values.map(|value| quote(value, settings)).collect();
    let entry: String = texts.join("-").chars().take(QUOTED_CHARS).collect();
    let (table, key) = (&table.name, &key.name);
    let message = format!("Duplicate entry '{entry}' for key '{table}.{key}'");
    Error::new(Code::DUP_ENTRY, message)
}

fn quote((value, ty): Typed<'_>, settings: &Settings) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    match value {
        ValueRef::Bytes(bytes) if ty.collation() == Collation::Binary => {
            bytes.iter().take(QUOTED_CHARS).map(escape).collect()
        }
        _ => display::to_string(value, ty, settings),
    }
}
