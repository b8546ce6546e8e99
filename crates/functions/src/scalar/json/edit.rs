//! Changing and merging documents.

use porpoise_types::json::{self, Edit, Json, Path};
use porpoise_types::{Code, DataType, Error, Result};
use porpoise_vector::Flat;

use super::WarnOnce;
use super::args::{self, Paths, json_at, on_document};
use super::build::combined_bytes;
use crate::declare::{
    Batch, Binding, Call, Function, Kernel, KernelRule, Nulls, Output, Param, PushDown, Written,
};

pub const FUNCTIONS: &[Function] = &[
    editor("json_set", |call| put(call, Edit::Set)).doc(
        "A document with a value put at each path, in turn.",
        &[(
            r#"json_set('{"a": 1}', '$.a', 2, '$.b', 'x')"#,
            r#"{"a": 2, "b": "x"}"#,
        )],
    ),
    editor("json_insert", |call| put(call, Edit::Insert)).doc(
        "A document with a value added at each path that has none.",
        &[(
            r#"json_insert('{"a": 1}', '$.a', 2, '$.b', 3)"#,
            r#"{"a": 1, "b": 3}"#,
        )],
    ),
    editor("json_replace", |call| put(call, Edit::Replace)).doc(
        "A document with the value replaced at each path that has one.",
        &[(
            r#"json_replace('{"a": 1}', '$.a', 2, '$.b', 3)"#,
            r#"{"a": 2}"#,
        )],
    ),
    editor("json_array_append", |call| put(call, Edit::ArrayAppend)).doc(
        "A document with a value appended to the array at each path. Any other value there \
         becomes an array.",
        &[(
            "json_array_append('[1, [2]]', '$[0]', 3, '$[1]', 4)",
            "[[1, 3], [2, 4]]",
        )],
    ),
    editor("json_array_insert", |call| put(call, Edit::ArrayInsert)).doc(
        "A document with a value inserted before the cell at each path.",
        &[("json_array_insert('[1, 2]', '$[1]', 3)", "[1, 3, 2]")],
    ),
    Function::new(
        "json_remove",
        &[Param::Any, Param::Text],
        |call| on_document(call, DataType::Json),
        remove,
    )
    .variadic()
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "A document without the value at each path, in turn.",
        &[("json_remove('[1, 2, 3]', '$[0]', '$[0]')", "[3]")],
    ),
    merger("json_merge_preserve", Nulls::Added, |_| {
        Kernel::fallible(merge_preserve)
    })
    .doc(
        "Documents merged so that no value is lost: objects key by key, and all else into arrays.",
        &[(
            r#"json_merge_preserve('{"a": 1}', '{"a": 2, "b": 3}')"#,
            r#"{"a": [1, 2], "b": 3}"#,
        )],
    ),
    merger("json_merge", Nulls::Added, |_| deprecated_merge()).doc(
        "The deprecated name of JSON_MERGE_PRESERVE.",
        &[("json_merge('[1]', '2')", "[1, 2]")],
    ),
    merger("json_merge_patch", Nulls::Handled, |_| {
        Kernel::fallible(merge_patch)
    })
    .doc(
        "A document patched by others, by RFC 7396: later members win, and `null` removes one.",
        &[(
            r#"json_merge_patch('{"a": 1, "b": 2}', '{"a": 3, "b": null}')"#,
            r#"{"a": 3}"#,
        )],
    ),
];

/// A function of a document and pairs of a path and a value.
const fn editor(name: &'static str, kernel: KernelRule) -> Function {
    Function::new(name, &[Param::Any; 3], editor_rule, kernel)
        .variadic()
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
}

/// A function of two or more documents.
const fn merger(name: &'static str, nulls: Nulls, kernel: KernelRule) -> Function {
    Function::new(name, &[Param::Any; 2], merge_rule, kernel)
        .variadic()
        .nulls(nulls)
        .push_down(PushDown::Mysql)
}

fn editor_rule(call: &mut Binding<'_>) -> Result<DataType> {
    args::expect_pairs(call, 1)?;
    for path in (1..call.args.len()).step_by(2) {
        args::text(call, path)?;
        args::element(call, path + 1)?;
    }
    on_document(call, DataType::Json)
}

fn merge_rule(call: &mut Binding<'_>) -> Result<DataType> {
    (0..call.args.len()).try_for_each(|index| args::document(call, index))?;
    Ok(DataType::Json)
}

/// Writes a document that goes through one or more numbered changes, each made by `change`.
fn write_changed(
    out: &mut Output<'_>,
    earlier: &mut Vec<u8>,
    document: Json<'_>,
    changes: std::ops::Range<usize>,
    mut change: impl FnMut(&mut Vec<u8>, Json<'_>, usize) -> Result<()>,
) -> Result<Written> {
    let start = out.len();
    change(out, document, changes.start)?;
    for number in changes.skip(1) {
        json::check_depth(out.row())?;
        earlier.clear();
        earlier.extend(out.drain(start..));
        change(out, Json(earlier), number)?;
    }
    json::check_depth(out.row()).map(|()| Written::Text)
}

fn put(call: &mut Call<'_>, edit: Edit) -> Result<Kernel> {
    let check: fn(Path) -> Result<Path> = match edit {
        Edit::ArrayInsert => to_cell,
        _ => Path::singular,
    };
    let paths = Paths::new(call, (1..call.args().len()).step_by(2), check);
    Kernel::fallible(move |batch| {
        let (mut paths, mut earlier) = (paths.rows(batch), Vec::new());
        batch.strings(combined_bytes(batch), |row, out| {
            let (document, changes) = (json_at(batch, 0, row), 0..paths.len());
            write_changed(
                out,
                &mut earlier,
                document,
                changes,
                |out, document, pair| {
                    let value = json_at(batch, 2 + 2 * pair, row);
                    edit.write(out, document, paths[pair].get(row)?, value);
                    Ok(())
                },
            )
        })
    })
}

fn to_cell(path: Path) -> Result<Path> {
    let path = path.singular()?;
    if !path.ends_in_cell() {
        let message = "A path expression is not a path to a cell in an array.";
        return Err(Error::new(Code::JSON_PATH_NOT_TO_CELL, message));
    }
    Ok(path.without_wrapping())
}

fn remove(call: &mut Call<'_>) -> Result<Kernel> {
    let paths = Paths::new(call, 1..call.args().len(), |path| {
        if path.is_root() {
            let message = "The path expression '$' is not allowed in this context.";
            return Err(Error::new(Code::JSON_PATH_TO_ROOT, message));
        }
        path.singular()
    });
    Kernel::fallible(move |batch| {
        let (mut paths, mut earlier) = (paths.rows(batch), Vec::new());
        batch.strings(batch.texts(0).text_bytes(), |row, out| {
            let (document, changes) = (json_at(batch, 0, row), 0..paths.len());
            write_changed(
                out,
                &mut earlier,
                document,
                changes,
                |out, document, number| {
                    json::remove(out, document, paths[number].get(row)?);
                    Ok(())
                },
            )
        })
    })
}

fn merge_preserve(batch: &Batch<'_>) -> Result<Flat> {
    let mut earlier = Vec::new();
    batch.strings(combined_bytes(batch), |row, out| {
        let (first, others) = (json_at(batch, 0, row), 1..batch.args.len());
        write_changed(out, &mut earlier, first, others, |out, merged, index| {
            json::merge_preserve(out, merged, json_at(batch, index, row));
            Ok(())
        })
    })
}

fn deprecated_merge() -> Result<Kernel> {
    let message = "'JSON_MERGE' is deprecated and will be removed in a future release. Please use \
                   JSON_MERGE_PRESERVE/JSON_MERGE_PATCH instead";
    let deprecation = WarnOnce::new(Error::new(Code::DEPRECATED_SYNTAX, message));
    Kernel::fallible(move |batch| {
        deprecation.give(batch.context);
        merge_preserve(batch)
    })
}

/// A patch that is no object replaces all before it, even an unknown document.
fn merge_patch(batch: &Batch<'_>) -> Result<Flat> {
    let (count, mut earlier) = (batch.args.len(), Vec::new());
    batch.strings(combined_bytes(batch), |row, out| {
        let is_null = |index: usize| batch.args[index].is_null(row);
        let restarts = |&index: &usize| is_null(index) || !json_at(batch, index, row).is_object();
        let first = (0..count).rfind(restarts).unwrap_or(0);
        if is_null(first) {
            return Ok(Written::Null);
        }
        let (target, patches) = (json_at(batch, first, row), first + 1..count);
        if patches.is_empty() {
            out.extend_from_slice(target.0);
            return Ok(Written::Text);
        }
        write_changed(out, &mut earlier, target, patches, |out, target, index| {
            json::merge_patch(out, target, json_at(batch, index, row));
            Ok(())
        })
    })
}
