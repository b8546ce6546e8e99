//! Lists, structs and maps, reassembled from their leaves as JSON documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use parquet::file::metadata::RowGroupMetaData;
use porpoise_memory::Reservation;
use porpoise_types::temporal::{DateTime, MAX_FRACTION_DIGITS};
use porpoise_types::{DataType, Error, Lane, Result, Settings, ValueRef, display, json};
use porpoise_vector::{Column, Extent, FlatBuilder};

use super::chunk::ChunkReader;
use super::cursor::Cursor;
use crate::parquet::encoding::Wanted;
use crate::parquet::error::corrupt;
use crate::parquet::leaf::Meaning;
use crate::parquet::metadata::{Form, Node, Tree};
use crate::parquet::page::Input;

/// An object's members in MySQL's order: by the length of the key, then by its bytes.
type Members = BTreeMap<(usize, String), Vec<u8>>;

pub struct NestedReader {
    tree: Arc<Tree>,
    cursors: Vec<Cursor>,
    next_row: usize,
    /// The text of the present batch, and of the row that is being assembled.
    claim: Reservation,
    batch_bytes: usize,
    row_bytes: usize,
}

impl NestedReader {
    pub fn new(tree: &Arc<Tree>, group: &RowGroupMetaData, input: &Input) -> Result<NestedReader> {
        let chunks = group.columns()[tree.position..].iter().zip(&tree.leaves);
        let cursors =
            chunks.map(|(chunk, &leaf)| ChunkReader::of(chunk, leaf, input).map(Cursor::new));
        Ok(NestedReader {
            tree: tree.clone(),
            cursors: cursors.collect::<Result<_>>()?,
            next_row: 0,
            claim: input.memory.reservation(),
            batch_bytes: 0,
            row_bytes: 0,
        })
    }

    pub fn read(&mut self, rows: &Wanted<'_>, input: &mut Input) -> Result<Column> {
        let tree = self.tree.clone();
        let (mut documents, mut text) = (FlatBuilder::new(Lane::Bytes), Vec::new());
        self.batch_bytes = 0;
        for at in 0..rows.len() {
            let row = rows.range.start + rows.picks.map_or(at, |picks| picks[at] as usize);
            while self.next_row <= row {
                text.clear();
                self.row_bytes = 0;
                self.write(&tree.root, &mut text, input)?;
                self.next_row += 1;
            }
            self.batch_bytes += text.len();
            documents.push(match &text[..] {
                b"null" => ValueRef::Null,
                text => ValueRef::Bytes(text),
            });
        }
        Ok(documents.finish().into())
    }

    fn write(&mut self, node: &Node, out: &mut Vec<u8>, input: &mut Input) -> Result<()> {
        let start = out.len();
        let definition = self.definition(node.leaves.start, input)?;
        let is_empty = definition == node.depth.definition;
        match &node.form {
            _ if definition < node.depth.definition => {
                self.write_bare(node, b"null", out, input)?
            }
            Form::List(_) if is_empty => self.write_bare(node, b"[]", out, input)?,
            Form::Map(_) if is_empty => self.write_bare(node, b"{}", out, input)?,
            Form::Scalar => {
                let cursor = &mut self.cursors[node.leaves.start];
                let meaning = cursor.chunk.leaf.meaning;
                write_scalar(out, cursor.take(), meaning);
            }
            Form::List(item) => return self.write_list(node, item, out, input),
            Form::Struct(fields) => return self.write_struct(fields, out, input),
            Form::Map(entry) => return self.write_map(node, entry, out, input),
        }
        self.account(out.len() - start)
    }

    /// Writes a value with nothing in it, which still has an entry in each of its leaves.
    fn write_bare(
        &mut self,
        node: &Node,
        text: &[u8],
        out: &mut Vec<u8>,
        input: &mut Input,
    ) -> Result<()> {
        for leaf in node.leaves.clone() {
            self.definition(leaf, input)?;
            self.cursors[leaf].take();
        }
        out.extend_from_slice(text);
        Ok(())
    }

    fn write_list(
        &mut self,
        list: &Node,
        item: &Node,
        out: &mut Vec<u8>,
        input: &mut Input,
    ) -> Result<()> {
        out.push(b'[');
        self.write(item, out, input)?;
        while self.goes_on(list, input)? {
            out.extend_from_slice(b", ");
            self.write(item, out, input)?;
        }
        out.push(b']');
        self.account(0)
    }

    fn write_struct(
        &mut self,
        fields: &[(String, Node)],
        out: &mut Vec<u8>,
        input: &mut Input,
    ) -> Result<()> {
        let mut members = Members::new();
        for (name, field) in fields {
            members.insert((name.len(), name.clone()), self.text(field, input)?);
        }
        self.write_members(&members, out)
    }

    fn write_map(
        &mut self,
        map: &Node,
        [key, value]: &[Node; 2],
        out: &mut Vec<u8>,
        input: &mut Input,
    ) -> Result<()> {
        let mut members = Members::new();
        while members.is_empty() || self.goes_on(map, input)? {
            let key = self.text(key, input)?;
            let key = json::as_string(&key).unwrap_or_else(|| String::from_utf8_lossy(&key).into());
            members.insert((key.len(), key), self.text(value, input)?);
        }
        self.write_members(&members, out)
    }

    fn write_members(&mut self, members: &Members, out: &mut Vec<u8>) -> Result<()> {
        out.push(b'{');
        for (at, ((_, key), value)) in members.iter().enumerate() {
            let start = out.len();
            out.extend_from_slice(if at == 0 { b"" } else { b", " });
            json::write_string(out, key);
            out.extend_from_slice(b": ");
            self.account(out.len() - start)?;
            out.extend_from_slice(value);
        }
        out.push(b'}');
        Ok(())
    }

    fn text(&mut self, node: &Node, input: &mut Input) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        self.write(node, &mut text, input)?;
        Ok(text)
    }

    fn definition(&mut self, leaf: usize, input: &mut Input) -> Result<u32> {
        match self.cursors[leaf].peek(input)? {
            Some(levels) => Ok(levels.definition),
            None => Err(corrupt("its pages end before its rows do")),
        }
    }

    /// Whether a list or a map has another item.
    fn goes_on(&mut self, node: &Node, input: &mut Input) -> Result<bool> {
        let next = self.cursors[node.leaves.start].peek(input)?;
        Ok(next.is_some_and(|levels| levels.repetition > node.depth.repetition))
    }

    /// Counts a piece of text and the punctuation around it. A few bytes of levels can stand for
    /// billions of items, so a document is limited while it grows.
    fn account(&mut self, bytes: usize) -> Result<()> {
        self.row_bytes += bytes + 4;
        if self.row_bytes > Extent::MAX_LENGTH {
            return Err(Error::unsupported("strings of 256 MiB or more"));
        }
        let needed = self.batch_bytes + self.row_bytes;
        if needed > self.claim.bytes() {
            self.claim.resize(2 * needed)?;
        }
        Ok(())
    }
}

/// As MySQL puts each type into a document, except that instants are always in UTC.
fn write_scalar(out: &mut Vec<u8>, value: ValueRef<'_>, meaning: Meaning) {
    let show = |value, ty| display::to_string(value, &ty, &Settings::default());
    let (time, datetime) = (
        DataType::Time(MAX_FRACTION_DIGITS),
        DataType::DateTime(MAX_FRACTION_DIGITS),
    );
    match (value, meaning) {
        (ValueRef::Null, _) => out.extend_from_slice(b"null"),
        (ValueRef::Real(real), _) => json::write_double(out, real),
        (ValueRef::Bytes(document), Meaning::Json) => out.extend_from_slice(document),
        (ValueRef::Bytes(text), _) => json::write_string(out, &*String::from_utf8_lossy(text)),
        (ValueRef::Exact(truth), Meaning::Bool) => {
            out.extend_from_slice(if truth.is_positive() {
                b"true"
            } else {
                b"false"
            });
        }
        (_, Meaning::Int(_) | Meaning::Decimal(_)) => {
            out.extend_from_slice(show(value, meaning.data_type()).as_bytes());
        }
        (_, Meaning::Date) => json::write_string(out, show(value, DataType::Date)),
        (_, Meaning::Time(_)) => json::write_string(out, show(value, time)),
        (ValueRef::Exact(micros), Meaning::Timestamp(_)) => {
            let utc =
                DateTime::from_epoch_micros(micros.as_i128() as i64).unwrap_or(DateTime::ZERO);
            json::write_string(out, show(ValueRef::Exact(utc.0.into()), datetime));
        }
        _ => json::write_string(out, show(value, datetime)),
    }
}
