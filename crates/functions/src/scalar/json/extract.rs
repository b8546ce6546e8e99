//! Taking parts out of a document.

use arrow_buffer::NullBufferBuilder;
use porpoise_types::json::{self, Json, Matches, Parser, Path};
use porpoise_types::{DataType, Result};
use porpoise_vector::Flat;

use super::args::{self, Paths, at_optional_path, json_at, on_document, text_type};
use super::build::refuse_all_but_text;
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Param, PushDown, Written};

pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "json_extract",
        &[Param::Any, Param::Text],
        gives_json,
        extract,
    )
    .variadic()
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The value at a path, also written `column->'path'`. Several paths, a wildcard or a \
             range give an array.",
        &[
            (r#"json_extract('{"a": [1, 2, 3]}', '$.a[last]')"#, "3"),
            (
                r#"json_extract('{"a": 1, "b": {"a": 2}}', '$**.a')"#,
                "[1, 2]",
            ),
            ("json_extract('[1]', '$[1]')", "NULL"),
        ],
    ),
    Function::new("json_unquote", &[Param::Any], unquote_rule, unquote)
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "The content of a JSON string, or the text of any other value. `column->>'path'` \
             extracts and unquotes.",
            &[
                (r#"json_unquote('"caf\\u00e9"')"#, "café"),
                ("json_unquote('[1,2]')", "[1,2]"),
            ],
        ),
    Function::new("json_keys", &[Param::Any, Param::Text], gives_json, keys)
        .optional(1)
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "The keys of an object, or of the one at a path.",
            &[
                (r#"json_keys('{"b": 1, "a": {"c": 2}}')"#, r#"["a", "b"]"#),
                ("json_keys('[]')", "NULL"),
            ],
        ),
];

fn gives_json(call: &mut Binding<'_>) -> Result<DataType> {
    on_document(call, DataType::Json)
}

fn extract(call: &mut Call<'_>) -> Result<Kernel> {
    let paths = Paths::new(call, 1..call.args().len(), Ok);
    if let Some(path) = paths.only_singular().filter(|_| call.fast_paths).cloned() {
        call.take_constant(1);
        return Kernel::total(move |batch| parts_at(batch, &path));
    }
    Kernel::fallible(move |batch| {
        let (mut paths, mut matches) = (paths.rows(batch), Matches::default());
        let several = paths.len() > 1;
        batch.strings(0, |row, out| {
            let document = json_at(batch, 0, row);
            for path in &mut paths {
                let path = path.get(row)?;
                for found in path.select(document, &mut matches) {
                    if !several && !path.is_plural() {
                        out.extend_from_slice(found.0);
                        return Ok(Written::Text);
                    }
                    if !out.make_room(found.0.len())? {
                        return Ok(Written::TooLong);
                    }
                    let before: &[u8] = if out.row().is_empty() { b"[" } else { b", " };
                    out.extend_from_slice(before);
                    out.extend_from_slice(found.0);
                }
            }
            if out.row().is_empty() {
                return Ok(Written::Null);
            }
            out.push(b']');
            json::check_depth(out.row()).map(|()| Written::Text)
        })
    })
}

fn parts_at(batch: &Batch<'_>, path: &Path) -> Flat {
    let mut nulls = NullBufferBuilder::new(batch.rows);
    let parts = batch.parts(0, |_, document| {
        let found = path.find(Json(document));
        nulls.append(found.is_some());
        found.map_or(0..0, |found| Json(document).range_of(found.0))
    });
    Flat::new(parts, nulls.finish())
}

fn unquote_rule(call: &mut Binding<'_>) -> Result<DataType> {
    if matches!(call.arg_type(0), DataType::Enum(_) | DataType::Set(_)) {
        args::text(call, 0)?;
    }
    Ok(text_type(call.arg_type(0).text_length()))
}

fn unquote(call: &mut Call<'_>) -> Result<Kernel> {
    if *call.arg_type(0) == DataType::Json {
        return Kernel::fallible(unquote_documents);
    }
    let refusal = refuse_all_but_text(call.arg_type(0), "json_unquote");
    refusal.unwrap_or_else(|| Kernel::fallible(unquote_texts))
}

fn unquote_documents(batch: &Batch<'_>) -> Result<Flat> {
    let mut are_plain = batch.context.fast_paths;
    let contents = batch.parts(0, |_, document| {
        let json = Json(document);
        are_plain &= json.is_plain();
        json.range_of(json.content())
    });
    if are_plain {
        return Ok(Flat::new(contents, None));
    }
    batch.strings(contents.text_bytes(), |row, out| {
        json_at(batch, 0, row).write_unquoted(out);
        Ok(Written::Text)
    })
}

fn unquote_texts(batch: &Batch<'_>) -> Result<Flat> {
    let (texts, mut parser, mut string) = (batch.texts(0), Parser::default(), Vec::new());
    batch.strings(texts.text_bytes(), |row, out| {
        match texts.get(row) {
            text @ [b'"', .., b'"'] => {
                string.clear();
                let parsed = parser.write(&mut string, text);
                parsed.map_err(|why| why.in_argument(1, batch.function))?;
                Json(&string).write_unquoted(out);
            }
            text => out.extend_from_slice(text),
        }
        Ok(Written::Text)
    })
}

fn keys(call: &mut Call<'_>) -> Result<Kernel> {
    let paths = Paths::new(call, 1..call.args().len(), |path| {
        path.without_wrapping().singular()
    });
    Kernel::fallible(move |batch| {
        let mut paths = paths.rows(batch);
        batch.strings(0, |row, out| {
            let found = at_optional_path(json_at(batch, 0, row), &mut paths, row)?;
            let Some(object) = found.filter(|json| json.is_object()) else {
                return Ok(Written::Null);
            };
            out.push(b'[');
            for (key, _) in object.members() {
                json::separate(out);
                out.push(b'"');
                out.extend_from_slice(key);
                out.push(b'"');
            }
            out.push(b']');
            Ok(Written::Text)
        })
    })
}
