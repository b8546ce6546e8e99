//! Checking documents against a JSON Schema, of draft 4.

mod pointer;
mod validator;

use porpoise_types::json::{self, Json};
use porpoise_types::{Code, DataType, Error, Result};

use super::args::{SHORT_BOOL, json_at};
use super::contain::on_two;
use crate::declare::{Batch, Function, Kernel, Nulls, Param, PushDown, Written};
use validator::{Failure, Validator};

pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "json_schema_valid",
        &[Param::Any; 2],
        |call| on_two(call, SHORT_BOOL),
        |_| valid(),
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether the second document conforms to the first, a JSON Schema of draft 4.",
        &[(
            r#"json_schema_valid('{"items": {"minimum": 2}}', '[2, 1]')"#,
            "0",
        )],
    ),
    Function::new(
        "json_schema_validation_report",
        &[Param::Any; 2],
        |call| on_two(call, DataType::Json),
        |_| report(),
    )
    .nulls(Nulls::Added)
    .doc(
        "An object that says whether a document conforms to a schema, and if not, where and why.",
        &[(
            "json_schema_validation_report('{}', '1')",
            r#"{"valid": true}"#,
        )],
    ),
];

fn first_failure<'a>(
    validator: &mut Validator<'a>,
    batch: &Batch<'a>,
    row: usize,
) -> Result<Option<Failure<'a>>> {
    let schema = json_at(batch, 0, row);
    if !schema.is_object() {
        let message = format!(
            "Invalid JSON type in argument 1 to function {}; an object is required.",
            batch.function
        );
        return Err(Error::new(Code::INVALID_JSON_TYPE, message));
    }
    validator.validate(schema, json_at(batch, 1, row))
}

fn valid() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        let mut validator = Validator::new(&batch.context.control);
        batch.numbers(|row| {
            let failure = first_failure(&mut validator, batch, row)?;
            Ok(Some(i8::from(failure.is_none())))
        })
    })
}

fn report() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        let mut validator = Validator::new(&batch.context.control);
        batch.strings(0, |row, out| {
            match first_failure(&mut validator, batch, row)? {
                None => out.extend_from_slice(br#"{"valid": true}"#),
                Some(failure) => {
                    write_failure(
                        out,
                        json_at(batch, 0, row),
                        json_at(batch, 1, row),
                        &failure,
                    );
                }
            }
            Ok(Written::Text)
        })
    })
}

fn write_failure(out: &mut Vec<u8>, schema: Json<'_>, document: Json<'_>, failure: &Failure<'_>) {
    let in_schema = pointer::locate(schema, failure.schema);
    let in_document = pointer::locate(document, failure.value);
    let reason = format!(
        "The JSON document location '{in_document}' failed requirement '{}' at JSON Schema \
         location '{in_schema}'",
        failure.keyword
    );
    out.extend_from_slice(br#"{"valid": false"#);
    for (key, text) in [
        ("reason", reason.as_str()),
        ("schema-location", &in_schema),
        ("document-location", &in_document),
        ("schema-failed-keyword", failure.keyword),
    ] {
        json::write_member_key(out, key.as_bytes());
        json::write_string(out, text);
    }
    out.push(b'}');
}
