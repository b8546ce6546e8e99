//! Lists, maps and structs as JSON documents, in MySQL's normal form.

use std::collections::BTreeMap;

use porpoise_memory::Reservation;
use porpoise_types::temporal::{DateTime, MAX_FRACTION_DIGITS};
use porpoise_types::{DataType, Error, Result, Settings, ValueRef, display, json};
use porpoise_vector::{Column, Extent, Strings, StringsBuilder};

use super::decode::{Decoder, Slots, multiples};
use super::shape::{Kind, Shape};

/// Keys sort by length and then by bytes, and the last of equal ones counts.
type Members<'a> = BTreeMap<(usize, String), (&'a Child<'a>, usize)>;

struct Child<'a> {
    shape: &'a Shape,
    values: Column,
    _claim: Reservation,
}

/// The text of one document.
struct Document {
    text: Vec<u8>,
    /// For all the documents so far. A dictionary can repeat a long value many times.
    claim: Reservation,
    earlier_bytes: usize,
}

impl Decoder<'_> {
    pub fn documents(&mut self, slots: &Slots<'_>) -> Result<Strings> {
        let Slots { shape, rows, .. } = slots;
        let (bounds, shapes) = match shape.kind {
            Kind::List { offset } => (self.offsets(slots, offset)?, &shape.children),
            Kind::Map => (self.offsets(slots, 4)?, &shape.children[0].children),
            Kind::FixedList(size) => (multiples(rows, size)?, &shape.children),
            _ => (multiples(rows, 1)?, &shape.children),
        };
        let (first, mut children) = (bounds[0], Vec::new());
        for shape in shapes {
            let values = self.column(shape, first..bounds[rows.len()])?;
            children.push(Child {
                shape,
                _claim: self.memory.reserve(values.bytes())?,
                values,
            });
        }
        let mut documents = StringsBuilder::default();
        let mut document = Document {
            text: Vec::new(),
            claim: self.memory.reservation(),
            earlier_bytes: 0,
        };
        for (at, pair) in bounds.windows(2).enumerate() {
            let items = pair[0] - first..pair[1] - first;
            match shape.kind {
                _ if slots.is_null(at) => document.text.extend_from_slice(b"null"),
                Kind::Struct => document.object(
                    children
                        .iter()
                        .map(|child| (child.shape.name.clone(), child, at)),
                )?,
                Kind::Map => document
                    .object(items.map(|item| (children[0].key(item), &children[1], item)))?,
                _ => document.array(&children[0], items)?,
            }
            documents.push(&document.text);
            document.earlier_bytes += document.text.len();
            document.text.clear();
        }
        Ok(documents.finish())
    }
}

impl Document {
    fn array(&mut self, child: &Child<'_>, items: std::ops::Range<usize>) -> Result<()> {
        self.text.push(b'[');
        for item in items.clone() {
            self.text
                .extend_from_slice(if item == items.start { b"" } else { b", " });
            self.value(child, item)?;
        }
        self.text.push(b']');
        Ok(())
    }

    fn object<'a>(
        &mut self,
        members: impl Iterator<Item = (String, &'a Child<'a>, usize)>,
    ) -> Result<()> {
        let mut sorted = Members::new();
        for (key, child, item) in members {
            sorted.insert((key.len(), key), (child, item));
        }
        self.text.push(b'{');
        for (at, ((_, key), (child, item))) in sorted.into_iter().enumerate() {
            self.text
                .extend_from_slice(if at == 0 { b"" } else { b", " });
            json::write_string(&mut self.text, &key);
            self.text.extend_from_slice(b": ");
            self.value(child, item)?;
        }
        self.text.push(b'}');
        Ok(())
    }

    fn value(&mut self, child: &Child<'_>, item: usize) -> Result<()> {
        write_value(&mut self.text, child.values.get(item), child.shape);
        if self.text.len() >= Extent::MAX_LENGTH {
            return Err(Error::unsupported("strings of 256 MiB or more"));
        }
        let needed = self.earlier_bytes + 2 * self.text.len();
        if needed > self.claim.bytes() {
            self.claim.resize(2 * needed)?;
        }
        Ok(())
    }
}

impl Child<'_> {
    fn key(&self, item: usize) -> String {
        let mut text = Vec::new();
        write_value(&mut text, self.values.get(item), self.shape);
        json::as_string(&text).unwrap_or_else(|| String::from_utf8_lossy(&text).into_owned())
    }
}

/// As MySQL puts each type into a document, except that instants are always in UTC.
fn write_value(out: &mut Vec<u8>, value: ValueRef<'_>, shape: &Shape) {
    let show = |value, ty: &DataType| display::to_string(value, ty, &Settings::default());
    let (time, datetime) = (
        DataType::Time(MAX_FRACTION_DIGITS),
        DataType::DateTime(MAX_FRACTION_DIGITS),
    );
    match (value, &shape.kind, &shape.ty) {
        (ValueRef::Null, ..) => out.extend_from_slice(b"null"),
        (_, Kind::Dictionary { entries, .. }, _) => write_value(out, value, &entries.columns[0]),
        (ValueRef::Real(real), ..) => json::write_double(out, real),
        (ValueRef::Bytes(document), _, DataType::Json) => out.extend_from_slice(document),
        (ValueRef::Bytes(text), ..) => json::write_string(out, &*String::from_utf8_lossy(text)),
        (ValueRef::Exact(truth), Kind::Bool, _) => {
            out.extend_from_slice(if truth.is_positive() {
                b"true"
            } else {
                b"false"
            });
        }
        (ValueRef::Exact(micros), _, DataType::Timestamp(_)) => {
            let utc =
                DateTime::from_epoch_micros(micros.as_i128() as i64).unwrap_or(DateTime::ZERO);
            json::write_string(out, show(ValueRef::Exact(utc.0.into()), &datetime));
        }
        (_, _, DataType::DateTime(_)) => json::write_string(out, show(value, &datetime)),
        (_, _, DataType::Time(_)) => json::write_string(out, show(value, &time)),
        (_, _, DataType::Date) => json::write_string(out, show(value, &DataType::Date)),
        (_, _, ty) => out.extend_from_slice(show(value, ty).as_bytes()),
    }
}
