//! Whether a document holds another, shares something with it, or has a path.

use std::collections::HashSet;

use porpoise_types::json::{self, Comparer, Json, Matches, Path};
use porpoise_types::{Control, DataType, Result};

use super::args::{self, Paths, SHORT_BOOL, at_optional_path, json_at, on_document};
use super::key::on_value;
use crate::declare::{Binding, Call, Function, Kernel, Nulls, Param, PushDown};

/// Once both arrays are longer than this, the elements of one are looked up by their keys.
const SEARCHED_BYTES: usize = 128;

pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "json_contains",
        &[Param::Any, Param::Any, Param::Text],
        |call| on_two(call, DataType::BIGINT),
        contains,
    )
    .optional(1)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether a document, or its value at a path, holds all that another holds.",
        &[
            ("json_contains('[1, [2, 3]]', '[3, 1.0]')", "1"),
            (r#"json_contains('{"a": 1}', '2', '$.a')"#, "0"),
        ],
    ),
    Function::new(
        "json_overlaps",
        &[Param::Any; 2],
        |call| on_two(call, SHORT_BOOL),
        |_| overlaps(),
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether two documents have an element or a member in common.",
        &[
            ("json_overlaps('[1, 2]', '[2, 3]')", "1"),
            ("json_overlaps('[[1, 2]]', '[1, 2]')", "0"),
        ],
    ),
    Function::new("member of", &[Param::Any; 2], member_rule, |_| member_of())
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "Whether a value is an element of an array, written `value MEMBER OF (array)`.",
            &[
                ("2 member of ('[1, 2]')", "1"),
                ("'2' member of ('[1, 2]')", "0"),
            ],
        ),
    Function::new(
        "json_contains_path",
        &[Param::Any, Param::Text, Param::Text],
        |call| on_document(call, DataType::BIGINT),
        contains_path,
    )
    .variadic()
    .nulls(Nulls::Handled)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether `'one'` or `'all'` of the paths lead to a value.",
        &[
            (
                r#"json_contains_path('{"a": 1}', 'one', '$.a', '$.b')"#,
                "1",
            ),
            (
                r#"json_contains_path('{"a": 1}', 'all', '$.a', '$.b')"#,
                "0",
            ),
        ],
    ),
];

pub fn on_two(call: &mut Binding<'_>, result: DataType) -> Result<DataType> {
    args::document(call, 1)?;
    on_document(call, result)
}

fn member_rule(call: &mut Binding<'_>) -> Result<DataType> {
    args::document(call, 1)?;
    on_value(call, SHORT_BOOL)
}

fn contains(call: &mut Call<'_>) -> Result<Kernel> {
    let paths = Paths::new(call, 2..call.args().len(), Path::singular);
    Kernel::fallible(move |batch| {
        let (mut paths, mut comparer) = (paths.rows(batch), Comparer::default());
        batch.numbers(|row| {
            let target = at_optional_path(json_at(batch, 0, row), &mut paths, row)?;
            let (wanted, control) = (json_at(batch, 1, row), &batch.context.control);
            let found = target.map(|target| holds(target, wanted, &mut comparer, control));
            Ok(found.transpose()?.map(i8::from))
        })
    })
}

fn holds(
    target: Json<'_>,
    wanted: Json<'_>,
    comparer: &mut Comparer,
    control: &Control,
) -> Result<bool> {
    if target.is_array() {
        return array_holds(target, wanted, comparer, control);
    }
    if !target.is_object() || !wanted.is_object() {
        return Ok(comparer.equal(target, wanted));
    }
    // The keys of both are in one order.
    let mut members = target.members();
    for (key, wanted) in wanted.members() {
        match members.find(|(own, _)| *own == key) {
            Some((_, value)) if holds(value, wanted, comparer, control)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn array_holds(
    array: Json<'_>,
    wanted: Json<'_>,
    comparer: &mut Comparer,
    control: &Control,
) -> Result<bool> {
    let mut keys = HashSet::new();
    let is_indexed = wanted.is_array() && array.0.len().min(wanted.0.len()) > SEARCHED_BYTES;
    if is_indexed {
        add_nested_keys(&mut keys, array);
    }
    'wanted: for wanted in wanted.wrapped() {
        if is_indexed && keys.contains(&key_of(wanted)) {
            continue;
        }
        if is_indexed && wanted.is_scalar() {
            return Ok(false);
        }
        control.check()?;
        for element in array.elements() {
            if holds(element, wanted, comparer, control)? {
                continue 'wanted;
            }
        }
        return Ok(false);
    }
    Ok(true)
}

/// Adds all that is in an array or in the arrays within it, except those arrays.
fn add_nested_keys(keys: &mut HashSet<Vec<u8>>, array: Json<'_>) {
    for element in array.elements() {
        if element.is_array() {
            add_nested_keys(keys, element);
        } else {
            keys.insert(key_of(element));
        }
    }
}

pub fn key_of(json: Json<'_>) -> Vec<u8> {
    let mut key = Vec::new();
    json::write_key(&mut key, json);
    key
}

fn overlaps() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        let mut comparer = Comparer::default();
        batch.numbers(|row| {
            let (left, right) = (json_at(batch, 0, row), json_at(batch, 1, row));
            Ok(Some(i8::from(overlap(left, right, &mut comparer))))
        })
    })
}

fn overlap(left: Json<'_>, right: Json<'_>, comparer: &mut Comparer) -> bool {
    if left.is_object() && right.is_object() {
        let mut others = right.members().peekable();
        return left.members().any(|(key, value)| {
            while others
                .next_if(|(other, _)| json::compare_keys(other, key).is_lt())
                .is_some()
            {}
            let same = others.next_if(|(other, _)| *other == key);
            same.is_some_and(|(_, other)| comparer.equal(value, other))
        });
    }
    if left.0.len().min(right.0.len()) > SEARCHED_BYTES {
        let keys: HashSet<_> = left.wrapped().map(key_of).collect();
        return right.wrapped().any(|other| keys.contains(&key_of(other)));
    }
    (left.wrapped()).any(|element| is_member(element, right, comparer))
}

fn is_member(value: Json<'_>, array: Json<'_>, comparer: &mut Comparer) -> bool {
    (array.wrapped()).any(|element| comparer.equal(value, element))
}

fn member_of() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        let mut comparer = Comparer::default();
        batch.numbers(|row| {
            let (value, array) = (json_at(batch, 0, row), json_at(batch, 1, row));
            Ok(Some(i8::from(is_member(value, array, &mut comparer))))
        })
    })
}

/// Paths after the one that decides may be NULL or invalid.
fn contains_path(call: &mut Call<'_>) -> Result<Kernel> {
    let paths = Paths::new(call, 2..call.args().len(), Ok);
    Kernel::fallible(move |batch| {
        let (mut paths, mut matches) = (paths.rows(batch), Matches::default());
        batch.numbers(|row| {
            if batch.args[..2].iter().any(|arg| arg.is_null(row)) {
                return Ok(None);
            }
            let wants_all = args::wants_all(batch.texts(1).get(row), batch.function)?;
            for (path, column) in paths.iter_mut().zip(&batch.args[2..]) {
                if column.is_null(row) {
                    return Ok(None);
                }
                let found = path.get(row)?.select(json_at(batch, 0, row), &mut matches);
                if found.is_empty() == wants_all {
                    return Ok(Some(i8::from(!wants_all)));
                }
            }
            Ok(Some(i8::from(wants_all)))
        })
    })
}
