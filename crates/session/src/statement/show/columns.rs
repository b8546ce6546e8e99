//! DESCRIBE and SHOW COLUMNS.

use porpoise_planner::View;
use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::table::{ColumnDefault, ColumnTraits, Definition, KeyKind, KeyValue};
use porpoise_syntax::ast::TableName;
use porpoise_types::{Collation, DataType, Field, Result, Value, display};

use super::create_table::{bits, collation_of, now, type_name};
use super::listing::Listing;
use super::{field, nullable, text_field, text_or_null};
use crate::Session;
use crate::statement::canonical::{Canonical, escaped, hex};
use crate::statement::define::selected_column;
use crate::statement::query;

pub(super) fn list(session: &Session, table: &TableName, full: bool) -> Result<Listing> {
    let name = session.qualify(table)?;
    let row = |field: &Field, traits: &ColumnTraits, key: &str| {
        let collation = collation_of(&field.ty).filter(|&it| it != Collation::Binary);
        let mut row = vec![
            Value::bytes(&field.name),
            Value::bytes(type_name(field, traits)),
        ];
        row.extend(full.then(|| text_or_null(collation.map(Collation::name))));
        row.extend([if field.nullable { "YES" } else { "NO" }, key].map(Value::bytes));
        row.push(text_or_null(default(session, field, traits)));
        let rest = [
            &extra(field, traits),
            "select,insert,update,references",
            &traits.comment,
        ];
        row.extend(rest.map(Value::bytes));
        row
    };
    let rows = match session.entry(&name)? {
        Entry::Table(table) => {
            let table = table.definition();
            let row = |at| row(&table.fields[at], &table.columns[at], key_role(table, at));
            (0..table.fields.len()).map(row).collect()
        }
        Entry::View(view) => {
            let columns = view_columns(session, &name, &view)?;
            columns
                .iter()
                .map(|(field, traits)| row(field, traits, ""))
                .collect()
        }
    };
    let fields = fields(full);
    Ok(Listing { fields, rows })
}

fn fields(full: bool) -> Vec<Field> {
    const LONG: usize = 0xFFFF;
    let ty = DataType::varchar(LONG as u32, Collation::Utf8mb4Bin);
    let mut fields = vec![text_field("Field", 64), field("Type", ty)];
    fields.extend(full.then(|| nullable(text_field("Collation", 64))));
    fields.extend([text_field("Null", 3), text_field("Key", 3)]);
    fields.extend([
        nullable(text_field("Default", LONG)),
        text_field("Extra", 256),
    ]);
    if full {
        fields.extend([text_field("Privileges", 154), text_field("Comment", LONG)]);
    }
    fields
}

/// A view's columns are described as those of a table that was made from its query.
fn view_columns(session: &Session, name: &Name, view: &View) -> Result<Vec<(Field, ColumnTraits)>> {
    let named = query::bind(session, &query::all_of(name))?.columns;
    let columns = query::bind(session, view.query()?)?
        .columns
        .into_iter()
        .zip(named);
    let described = columns.map(|(mut column, named)| {
        column.field.name = named.field.name;
        selected_column(session, &column)
    });
    Ok(described.collect())
}

fn key_role(table: &Definition, at: usize) -> &'static str {
    let clustered = table
        .clustered_key()
        .map(|key| key.columns())
        .unwrap_or_default();
    let is_it = |part: &KeyValue| matches!(part, KeyValue::Column(it) if it.position == at);
    let mut led = table
        .keys
        .iter()
        .filter(|key| key.parts.first().is_some_and(|it| is_it(&it.value)));
    if clustered.iter().any(|column| column.position == at) {
        "PRI"
    } else if led
        .clone()
        .any(|key| key.kind == KeyKind::Unique && key.parts.len() == 1)
    {
        "UNI"
    } else {
        led.next().map_or("", |_| "MUL")
    }
}

fn default(session: &Session, field: &Field, traits: &ColumnTraits) -> Option<String> {
    let settings = &session.diagnostics.context.settings;
    Some(match (&traits.default, &field.ty) {
        (ColumnDefault::Value(Value::Null), _) => return None,
        (ColumnDefault::Value(value), DataType::Bit(_)) => bits(value),
        (ColumnDefault::Value(Value::Bytes(bytes)), ty) if ty.collation() == Collation::Binary => {
            // MySQL stops at a zero byte.
            let shown = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
            if bytes.is_empty() {
                String::new()
            } else {
                hex(shown)
            }
        }
        (ColumnDefault::Value(value), ty) => display::to_string(value.as_ref(), ty, settings),
        (ColumnDefault::Now, ty) => now(ty),
        (ColumnDefault::Expr(expr), _) => escaped(&Canonical::default().expr(expr)),
        _ => return None,
    })
}

fn extra(field: &Field, traits: &ColumnTraits) -> String {
    let origin = match traits.default {
        ColumnDefault::AutoIncrement => Some("auto_increment"),
        ColumnDefault::Now | ColumnDefault::Expr(_) => Some("DEFAULT_GENERATED"),
        ColumnDefault::Generated { stored: true, .. } => Some("STORED GENERATED"),
        ColumnDefault::Generated { .. } => Some("VIRTUAL GENERATED"),
        _ => None,
    };
    let stamp = traits
        .stamps_updates
        .then(|| format!("on update {}", now(&field.ty)));
    let words = [
        origin,
        stamp.as_deref(),
        traits.invisible.then_some("INVISIBLE"),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
