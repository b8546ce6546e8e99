//! `information_schema`: tables whose rows are worked out from the catalog when they are named.

mod columns;
mod keys;
mod layout;
mod source;
mod tables;

use std::sync::Arc;

use porpoise_exec::source::Source;
use porpoise_storage::catalog::{Catalog, Entry, Name};
use porpoise_types::{Code, Collation, Error, Field, Result, Value};

use crate::Session;
use layout::Layout;
use source::KnownRows;

pub(crate) const DATABASE: &str = "information_schema";
pub(crate) const COLLATION: Collation = Collation::SYSTEM;

/// MySQL's one catalog.
const CATALOG: &str = "def";

/// In the order of their names.
const TABLES: [SystemTable; 8] = [
    columns::COLUMNS,
    keys::KEY_COLUMN_USAGE,
    keys::REFERENTIAL_CONSTRAINTS,
    tables::SCHEMATA,
    keys::STATISTICS,
    tables::TABLES,
    keys::TABLE_CONSTRAINTS,
    tables::VIEWS,
];

/// An ENUM's value is given as text.
type Row = Vec<Value>;

#[derive(Clone, Copy)]
pub(crate) struct SystemTable {
    name: &'static str,
    layout: Layout,
    rows: fn(&Session, &Catalog) -> Result<Vec<Row>>,
}

/// Its name ignores letter case, as do those of its tables.
pub(crate) fn is_database(name: &str) -> bool {
    name.eq_ignore_ascii_case(DATABASE)
}

pub(crate) fn find(table: &str) -> Result<SystemTable> {
    let found = TABLES.iter().find(|it| it.name.eq_ignore_ascii_case(table));
    let missing = || Error::unsupported(format_args!("{DATABASE}.{}", table.to_uppercase()));
    found.copied().ok_or_else(missing)
}

pub(super) fn table_names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|table| table.name)
}

/// The refusal of any change to it.
pub(crate) fn access_denied() -> Error {
    let message = format!("Access denied for user 'root'@'localhost' to database '{DATABASE}'");
    Error::new(Code::new(1044, "42000"), message)
}

impl SystemTable {
    pub fn fields(self) -> Vec<Field> {
        layout::fields(self.layout)
    }

    /// Without `has_rows` it is empty, for a statement that is only bound.
    pub fn source(self, session: &Session, has_rows: bool) -> Result<Arc<dyn Source>> {
        let rows = has_rows.then(|| (self.rows)(session, &session.catalog()));
        let rows = rows.transpose()?.unwrap_or_default();
        let memory = session.database.engine().memory().child(DATABASE);
        Ok(Arc::new(KnownRows::new(
            self.name,
            self.fields(),
            rows,
            &memory,
        )?))
    }
}

/// Every lasting table and view.
fn entries(catalog: &Catalog) -> impl Iterator<Item = (Name, &Entry)> {
    catalog.schemas().iter().flat_map(|(database, schema)| {
        let entries = schema.entries.iter();
        entries.map(move |(name, entry)| (Name::new(database, name), entry))
    })
}

fn texts<const N: usize>(texts: [&str; N]) -> Row {
    texts.map(Value::bytes).into()
}

fn number_or_null(number: Option<impl Into<i128>>) -> Value {
    number.map_or(Value::Null, |number| Value::int(number.into()))
}

fn yes_or_no(is_so: bool) -> &'static str {
    if is_so { "YES" } else { "NO" }
}
