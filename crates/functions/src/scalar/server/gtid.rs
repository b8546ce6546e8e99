//! Sets of global transaction identifiers, written as `uuid:1-5:8:tag:1-3,uuid:7`.

use std::collections::BTreeMap;
use std::ops::Range;

use porpoise_types::{Code, DataType, Error, Result};
use porpoise_vector::Flat;

use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, Written};
use crate::scalar::network::uuid::{self, Uuid};
use crate::scalar::string::typing::{byte_length, connection_text};

const MAX_TAG_LENGTH: usize = 32;
/// A set takes several times the memory of its text.
const MAX_SET_BYTES: usize = 1 << 20;

pub const GTID_SUBSET: Function = Function::new(
    "gtid_subset",
    &[Param::Text; 2],
    |_| Ok(DataType::BIGINT),
    |_| Kernel::fallible(subsets),
)
.doc(
    "Whether all the transactions of one GTID set are in another.",
    &[(
        "gtid_subset('3e11fa47-71ca-11e1-9e33-c80aa9429562:23', \
         '3e11fa47-71ca-11e1-9e33-c80aa9429562:21-57')",
        "1",
    )],
);

pub const GTID_SUBTRACT: Function =
    Function::new("gtid_subtract", &[Param::Text; 2], difference_type, |_| {
        Kernel::fallible(differences)
    })
    .nulls(Nulls::Added)
    .doc(
        "The transactions of one GTID set that are not in another.",
        &[(
            "gtid_subtract('3e11fa47-71ca-11e1-9e33-c80aa9429562:21-57', \
             '3e11fa47-71ca-11e1-9e33-c80aa9429562:23-24')",
            "3e11fa47-71ca-11e1-9e33-c80aa9429562:21-22:25-57",
        )],
    );

/// Each interval that is taken away may split one in two.
fn difference_type(call: &mut Binding<'_>) -> Result<DataType> {
    let [kept, removed] = [0, 1].map(|index| byte_length(call.arg_type(index)));
    let added = removed
        .saturating_sub(uuid::TEXT_LENGTH as u32)
        .saturating_mul(5)
        / 2;
    Ok(connection_text(kept.saturating_add(added), call.settings))
}

fn subsets(batch: &Batch<'_>) -> Result<Flat> {
    batch.numbers(|row| Ok(Some(i8::from(difference(batch, row)?.0.is_empty()))))
}

fn differences(batch: &Batch<'_>) -> Result<Flat> {
    batch.strings(0, |row, out| {
        difference(batch, row)?.write(out);
        Ok(Written::Text)
    })
}

fn difference(batch: &Batch<'_>, row: usize) -> Result<GtidSet> {
    batch.context.control.check()?;
    let [set, removed] = [0, 1].map(|index| GtidSet::parse(batch.texts(index).get(row)));
    let (GtidSet(mut set), GtidSet(removed)) = (set?, removed?);
    set.retain(|source, intervals| {
        *intervals = subtract(intervals, removed.get(source).map_or(&[], Vec::as_slice));
        !intervals.is_empty()
    });
    Ok(GtidSet(set))
}

/// Both lists are in order of their starts, and may overlap. The result's intervals do not touch.
fn subtract(intervals: &[Range<u64>], mut removed: &[Range<u64>]) -> Vec<Range<u64>> {
    let (mut kept, mut done) = (Vec::<Range<u64>>::new(), 0);
    let mut keep = |part: Range<u64>| match kept.last_mut() {
        _ if part.is_empty() => {}
        Some(last) if last.end == part.start => last.end = part.end,
        _ => kept.push(part),
    };
    for interval in intervals {
        done = interval.start.max(done);
        while let [gap, rest @ ..] = removed
            && gap.start < interval.end
        {
            keep(done..gap.start);
            (done, removed) = (gap.end.max(done), rest);
        }
        keep(done..interval.end);
        done = interval.end.max(done);
    }
    kept
}

/// The transaction numbers of each server and tag. No tag is the empty one.
#[derive(Default)]
struct GtidSet(BTreeMap<(Uuid, String), Vec<Range<u64>>>);

impl GtidSet {
    fn parse(text: &[u8]) -> Result<GtidSet> {
        if text.len() > MAX_SET_BYTES {
            return Err(Error::unsupported("a GTID set of over 1 MiB"));
        }
        let (text, mut set) = (String::from_utf8_lossy(text), GtidSet::default());
        for part in text.split(',').filter(|part| !part.trim_ascii().is_empty()) {
            set.add(part).ok_or_else(|| {
                let message = format!("Malformed GTID set specification '{text:.200}'.");
                Error::new(Code::new(1772, "HY000"), message)
            })?;
        }
        for intervals in set.0.values_mut() {
            intervals.sort_by_key(|interval| interval.start);
        }
        Ok(set)
    }

    fn add(&mut self, part: &str) -> Option<()> {
        let mut fields = part.split(':').map(str::trim_ascii);
        let server = fields.next().filter(|it| it.len() == uuid::TEXT_LENGTH)?;
        let (server, mut tag) = (uuid::parse(server.as_bytes())?, String::new());
        for field in fields {
            if is_tag(field) {
                tag = field.to_ascii_lowercase();
                continue;
            }
            let (first, last) = field.split_once('-').unwrap_or((field, field));
            let interval = number(first).filter(|&first| first > 0)?..number(last)? + 1;
            if !interval.is_empty() {
                self.0
                    .entry((server, tag.clone()))
                    .or_default()
                    .push(interval);
            }
        }
        Some(())
    }

    fn write(&self, out: &mut Vec<u8>) {
        let mut previous = None;
        for ((server, tag), intervals) in &self.0 {
            if previous != Some(server) {
                out.extend_from_slice(if previous.is_some() { b",\n" } else { b"" });
                uuid::write(server, out);
                previous = Some(server);
            }
            let mut field = |separator: u8, text: &str| {
                out.push(separator);
                out.extend_from_slice(text.as_bytes());
            };
            if !tag.is_empty() {
                field(b':', tag);
            }
            for interval in intervals {
                field(b':', itoa::Buffer::new().format(interval.start));
                if interval.end - interval.start > 1 {
                    field(b'-', itoa::Buffer::new().format(interval.end - 1));
                }
            }
        }
    }
}

fn is_tag(field: &str) -> bool {
    field.starts_with(|first: char| !first.is_ascii_digit())
        && field.len() <= MAX_TAG_LENGTH
        && field
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// A number as C reads it, where a leading zero makes it octal and no digits are 0.
fn number(text: &str) -> Option<u64> {
    let text = text.trim_ascii();
    let (digits, radix) = match text.as_bytes() {
        [] => return Some(0),
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let number = u64::from_str_radix(digits, radix).ok()?;
    (number < i64::MAX as u64).then_some(number)
}
