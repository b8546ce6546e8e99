//! GROUP_CONCAT.
//!
//! A group's state is a list of entries in the order of their rows. Whenever it has doubled, the
//! entries that lie beyond `group_concat_max_len` are dropped, so a large group stays small.

use std::collections::HashSet;

use porpoise_types::text::Charset;
use porpoise_types::{
    Code, Coercibility, DataType, Error, Result, Settings, TextKind, TextType, Value,
};
use porpoise_vector::{Extent, Flat};

use super::lists::{Lists, too_long};
use super::rows::{bytes_of, grow};
use super::{Accumulator, AggregateCall, AggregateFunction};
use crate::{Context, Expr, evaluate_constant};

/// A result that may have more characters than this is a TEXT or a BLOB.
const LONGEST_VARYING: u64 = 512;
/// A shorter list is not worth pruning.
const LEAST_PRUNED_BYTES: usize = 4096;

/// Its arguments are an [`Entry`]'s three parts, the separator and the limit.
pub const GROUP_CONCAT: AggregateFunction = AggregateFunction {
    name: "group_concat",
    returns: |call| Ok(result_type(call.arg_type(0), call.settings)),
    accumulator: |call| Box::new(GroupConcat::new(call)),
    nullable: true,
    description: "The values that are not NULL in one string, with optional `DISTINCT`, `ORDER BY` \
                  and `SEPARATOR`, cut to `group_concat_max_len` bytes.",
};

/// Each key of `order` comes with whether it descends.
pub fn group_concat(
    values: Vec<Expr>,
    distinct: bool,
    order: Vec<(Expr, bool)>,
    separator: Expr,
    settings: &Settings,
) -> Result<AggregateCall> {
    let key = |keys: Vec<(Expr, bool)>| {
        let args = keys
            .into_iter()
            .flat_map(|(key, descends)| [key, Expr::boolean(descends)]);
        Expr::call("sort_key", args.collect(), settings)
    };
    let identity = values
        .iter()
        .filter(|_| distinct)
        .map(|value| (value.clone(), false));
    let identity = key(identity.collect())?;
    let text = Expr::call("concat", values, settings)?;
    let collation = text.ty.collation();
    let separator = separator
        .narrow(collation.charset(), settings)?
        .cast(&DataType::long_text(collation))?;
    let separator = Expr::literal(
        evaluate_constant(&separator, &Context::new(settings.clone()))?,
        separator.ty,
    );
    let limit = Expr::literal(
        Value::int(settings.group_concat_max_len),
        DataType::UNSIGNED_BIGINT,
    );
    GROUP_CONCAT.bind(
        vec![text, key(order)?, identity, separator, limit],
        false,
        settings,
    )
}

fn result_type(text: &DataType, settings: &Settings) -> DataType {
    let limit = settings.group_concat_max_len;
    DataType::Text(TextType {
        kind: if limit > LONGEST_VARYING {
            TextKind::Large
        } else {
            TextKind::Varying
        },
        length: limit.try_into().unwrap_or(u32::MAX),
        collation: text.collation(),
        coercibility: match text {
            DataType::Text(text) => text.coercibility,
            _ => Coercibility::Implicit,
        },
    })
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    text: &'a [u8],
    /// Empty without ORDER BY.
    order: &'a [u8],
    /// Empty without DISTINCT.
    identity: &'a [u8],
}

impl Entry<'_> {
    fn write(self, list: &mut Vec<u8>) {
        let parts = [self.text, self.order, self.identity];
        list.reserve(parts.iter().map(|part| size_of::<u32>() + part.len()).sum());
        for part in parts {
            list.extend_from_slice(&(part.len() as u32).to_ne_bytes());
            list.extend_from_slice(part);
        }
    }

    fn read_all(mut list: &[u8]) -> Vec<Entry<'_>> {
        let mut part = || {
            let (length, rest) = list.split_first_chunk()?;
            let part;
            (part, list) = rest.split_at(u32::from_ne_bytes(*length) as usize);
            Some(part)
        };
        let entry = || {
            Some(Entry {
                text: part()?,
                order: part()?,
                identity: part()?,
            })
        };
        std::iter::from_fn(entry).collect()
    }
}

struct Format {
    separator: Vec<u8>,
    limit: usize,
    charset: Charset,
}

impl Format {
    /// The positions of the entries that make the result, up to the first that passes the limit.
    fn arrange(&self, entries: &[Entry<'_>]) -> Vec<usize> {
        let (mut shown, mut seen) = (Vec::from_iter(0..entries.len()), HashSet::new());
        shown.retain(|&at| entries[at].identity.is_empty() || seen.insert(entries[at].identity));
        match entries.first() {
            // MySQL puts later rows before earlier ones of the same rank.
            Some(first) if !first.order.is_empty() => {
                shown.reverse();
                shown.sort_by_key(|&at| entries[at].order);
            }
            _ => shown.sort_by_key(|&at| entries[at].identity),
        }
        let (mut bytes, between) = (0, self.charset.encoded_len(&self.separator));
        let within = shown.iter().take_while(|&&at| {
            bytes += self.charset.encoded_len(entries[at].text) + between;
            bytes - between <= self.limit
        });
        shown.truncate(within.count() + 1);
        shown
    }

    fn pruned(&self, list: &[u8]) -> Vec<u8> {
        let (entries, mut pruned) = (Entry::read_all(list), Vec::new());
        let mut kept = self.arrange(&entries);
        kept.sort_unstable();
        kept.into_iter()
            .for_each(|at| entries[at].write(&mut pruned));
        pruned
    }

    /// Appends the result, and gives the number of its entries and whether it was cut.
    fn write(&self, list: &[u8], out: &mut Vec<u8>) -> Result<(usize, bool)> {
        let (entries, start) = (Entry::read_all(list), out.len());
        let shown = self.arrange(&entries);
        for (index, &at) in shown.iter().enumerate() {
            out.extend_from_slice(if index > 0 { &self.separator } else { &[] });
            out.extend_from_slice(entries[at].text);
            if out.len() - start > Extent::MAX_LENGTH {
                out.truncate(start);
                return Err(too_long());
            }
        }
        let (whole, kept) = (out.len() - start, self.fitting(&out[start..]));
        out.truncate(start + kept);
        Ok((shown.len(), kept < whole))
    }

    /// How much of `text` has whole characters within the limit.
    fn fitting(&self, text: &[u8]) -> usize {
        match self.charset {
            _ if text.len() <= self.limit => text.len(),
            Charset::Utf8mb3 | Charset::Utf8mb4 => {
                self.charset.valid_len(&text[..self.limit], self.charset)
            }
            _ => self.charset.char_offset(text, self.limit),
        }
    }
}

struct GroupConcat {
    format: Format,
    lists: Lists,
    /// For each list, the length at which it is next pruned.
    due: Vec<usize>,
}

impl GroupConcat {
    fn new(call: &AggregateCall) -> GroupConcat {
        let [separator, limit] = [3, 4].map(|at| call.args[at].as_literal());
        let limit = limit.and_then(|it| it.as_i128()?.try_into().ok());
        GroupConcat {
            format: Format {
                separator: separator
                    .and_then(Value::as_bytes)
                    .unwrap_or_default()
                    .to_vec(),
                limit: limit.unwrap_or(usize::MAX),
                charset: call.ty.charset(),
            },
            lists: Lists::default(),
            due: Vec::new(),
        }
    }

    fn add(&mut self, group: u32, append: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let due = &mut self.due[group as usize];
        self.lists.change(group, |list| {
            append(list);
            if list.len() > *due {
                *list = self.format.pruned(list);
                *due = 2 * list.len() + LEAST_PRUNED_BYTES;
            }
        })
    }
}

impl Accumulator for GroupConcat {
    fn grow(&mut self, groups: usize) {
        self.lists.grow(groups);
        grow(&mut self.due, groups, LEAST_PRUNED_BYTES);
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let parts = [0, 1, 2].map(|at| args[at].values().strings());
        for row in (0..groups.len()).filter(|&row| !args[0].is_null(row)) {
            let [text, order, identity] = parts.map(|part| part.get(row));
            self.add(groups[row], |list| {
                Entry {
                    text,
                    order,
                    identity,
                }
                .write(list)
            })?;
        }
        Ok(())
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        let mut rows = groups.iter().zip(states[0].values().strings().iter());
        rows.try_for_each(|(&group, more)| self.add(group, |list| list.extend_from_slice(more)))
    }

    fn is_list(&self) -> bool {
        true
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        self.lists.into_states()
    }

    fn finish(self: Box<Self>, context: &Context) -> Result<Flat> {
        let mut row = 0;
        self.lists.finish(|list, out| {
            let (entries, is_cut) = self.format.write(list, out)?;
            row += entries;
            if is_cut {
                let message = format!("Row {row} was cut by GROUP_CONCAT()");
                context.warn(Error::new(Code::new(1260, "HY000"), message));
            }
            Ok(())
        })
    }

    fn bytes(&self) -> usize {
        self.lists.bytes() + bytes_of(&self.due)
    }
}
