//! JSON_SEARCH.

use std::collections::HashMap;
use std::ops::Range;

use porpoise_types::json::{self, Json, Kind, Matches};
use porpoise_types::text::common_collation;
use porpoise_types::text::like::Pattern;
use porpoise_types::{Code, Coercibility, Collation, Control, DataType, Error, Result, Value};

use super::args::{self, Paths, json_at, on_document, text_type};
use crate::Expr;
use crate::declare::{
    Binding, Call, Function, Kernel, Nulls, Output, Param, Prepared, PushDown, Written,
};
use crate::scalar::constant::quiet_value;
use crate::scalar::string::typing::derivation;

const PATTERN: usize = 2;
const ESCAPE: usize = 3;
const BACKSLASH: &[u8] = b"\\";

pub const FUNCTIONS: &[Function] = &[Function::new(
    "json_search",
    &[Param::Any, Param::Text, Param::Text, Param::Text],
    rule,
    kernel,
)
.optional(1)
.variadic()
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The paths of `'one'` or `'all'` of the strings that match a LIKE pattern. An escape \
     character and the paths to search under may follow.",
    &[
        (
            r#"json_search('["ab", {"k": "ac"}]', 'all', 'a%')"#,
            r#"["$[0]", "$[1].k"]"#,
        ),
        (
            r#"json_search('["ab", {"k": "ac"}]', 'one', 'a%', null, '$[1]')"#,
            r#""$[1].k""#,
        ),
    ],
)];

fn rule(call: &mut Binding<'_>) -> Result<DataType> {
    if let Some(given) = call.args.get_mut(ESCAPE) {
        let is_one_character = |text: &[u8]| given.ty.charset().char_count(text) <= 1;
        let escape = match quiet_value(given, call.settings) {
            Some(Value::Null) => Value::bytes(BACKSLASH),
            Some(Value::Bytes(text)) if is_one_character(&text) => Value::Bytes(text),
            _ => {
                return Err(Error::new(
                    Code::WRONG_ARGUMENTS,
                    "Incorrect arguments to ESCAPE",
                ));
            }
        };
        *given = Expr::literal(escape, text_type(1));
    }
    on_document(call, DataType::Json)
}

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let strings = (Collation::Utf8mb4Bin, Coercibility::Literal);
    let (collation, _) = common_collation(&[strings, derivation(call.arg_type(PATTERN))], "like")?;
    let escape = call.constant(ESCAPE).and_then(Value::as_bytes);
    let escape = escape.unwrap_or(BACKSLASH).to_vec();
    let patterns = Prepared::new(call, PATTERN, move |text| {
        Pattern::new(text, &escape, collation)
    });
    let paths = Paths::new(call, ESCAPE + 1..call.args().len(), |path| {
        Ok(path.without_wrapping())
    });
    Kernel::fallible(move |batch| {
        let (mut patterns, mut paths) = (patterns.rows(batch), paths.rows(batch));
        let (mut matches, mut search) = (Matches::default(), Search::default());
        batch.strings(0, |row, out| {
            let document = json_at(batch, 0, row);
            search.reset(args::wants_all(batch.texts(1).get(row), batch.function)?);
            for path in &mut paths {
                search.add_roots(path.get(row)?.select(document, &mut matches));
            }
            let root = paths.is_empty().then_some(0);
            let control = &batch.context.control;
            if !search.visit(document, root, patterns.get(row), control, out)? {
                return Ok(Written::TooLong);
            }
            Ok(search.finish(out))
        })
    })
}

/// One walk through a document, which writes the path of each string that matches.
#[derive(Default)]
struct Search {
    wants_all: bool,
    /// The identities of the values to search under, numbered in the order of their results.
    roots: HashMap<usize, usize>,
    /// The path of the value that is being visited.
    location: Vec<u8>,
    /// For each match, the first root above it and the place of its path in the row's output.
    hits: Vec<(usize, Range<usize>)>,
    written: Vec<u8>,
}

impl Search {
    fn reset(&mut self, wants_all: bool) {
        self.wants_all = wants_all;
        self.roots.clear();
        self.hits.clear();
        self.location.clear();
        self.location.push(b'$');
    }

    fn add_roots(&mut self, roots: &[Json<'_>]) {
        for root in roots {
            let number = self.roots.len();
            self.roots.entry(root.identity()).or_insert(number);
        }
    }

    /// Gives whether there was room for the paths.
    fn visit(
        &mut self,
        json: Json<'_>,
        outer_root: Option<usize>,
        pattern: &Pattern,
        control: &Control,
        out: &mut Output<'_>,
    ) -> Result<bool> {
        let own_root = self.roots.get(&json.identity()).copied();
        let root = own_root.into_iter().chain(outer_root).min();
        if let Some(root) = root.filter(|&root| self.could_use(root))
            && json.is_quoted()
            && json.kind() == Kind::String
            && pattern.matches(&json.unquoted(), control)?
        {
            let start = out.row().len();
            json::write_string(out, &self.location);
            self.hits.push((root, start..out.row().len()));
            return out.make_room(0);
        }
        let length = self.location.len();
        let elements = json.elements().map(|element| (None, element));
        let members = json.members().map(|(key, value)| (Some(key), value));
        for (index, (key, child)) in elements.chain(members).enumerate() {
            write_leg(&mut self.location, key, index);
            if !self.visit(child, root, pattern, control, out)? {
                return Ok(false);
            }
            self.location.truncate(length);
        }
        Ok(true)
    }

    fn could_use(&self, root: usize) -> bool {
        self.wants_all || self.hits.last().is_none_or(|(best, _)| root < *best)
    }

    /// Puts the paths that have been written in order, and several in an array.
    fn finish(&mut self, out: &mut Output<'_>) -> Written {
        self.hits.sort_by_key(|(root, _)| *root);
        self.hits
            .truncate(if self.wants_all { usize::MAX } else { 1 });
        let start = out.len() - out.row().len();
        self.written.clear();
        self.written.extend(out.drain(start..));
        match &self.hits[..] {
            [] => return Written::Null,
            [(_, only)] => out.extend_from_slice(&self.written[only.clone()]),
            several => {
                out.push(b'[');
                for (_, path) in several {
                    json::separate(out);
                    out.extend_from_slice(&self.written[path.clone()]);
                }
                out.push(b']');
            }
        }
        Written::Text
    }
}

fn write_leg(location: &mut Vec<u8>, key: Option<&[u8]>, index: usize) {
    let mut digits = itoa::Buffer::new();
    let parts: [&[u8]; 3] = match key {
        Some(key) if json::is_identifier(key) => [b".", key, b""],
        Some(key) => [b".\"", key, b"\""],
        None => [b"[", digits.format(index).as_bytes(), b"]"],
    };
    for part in parts {
        location.extend_from_slice(part);
    }
}
