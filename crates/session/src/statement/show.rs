//! SHOW.

use porpoise_storage::catalog::Entry;
use porpoise_syntax::ast::{Ident, Show, ShowFilter};
use porpoise_types::text::like::Pattern;
use porpoise_types::{Collation, DataType, Error, Field, IntSize, IntType, Result, Value};

use crate::diagnostics::Level;
use crate::{Outcome, ResultSet, Session};

pub(super) fn run(session: &Session, show: &Show) -> Result<Outcome> {
    match show {
        Show::Databases { filter } => databases(session, &Filter::new(filter)?),
        Show::Tables {
            full,
            database,
            filter,
        } => tables(session, database.as_ref(), *full, &Filter::new(filter)?),
        Show::Warnings => Ok(warnings(session)),
        _ => Err(Error::unsupported("this form of SHOW")),
    }
}

pub(super) fn rows(session: &Session, fields: Vec<Field>, rows: &[Vec<Value>]) -> Outcome {
    Outcome::Rows(ResultSet::known(session, fields, rows))
}

pub(super) fn text_field(name: &str, length: usize) -> Field {
    Field {
        name: name.to_owned(),
        ty: DataType::varchar(length as u32, Collation::DEFAULT),
        nullable: false,
    }
}

fn databases(session: &Session, filter: &Filter<'_>) -> Result<Outcome> {
    let catalog = session.catalog();
    let names = catalog
        .schemas()
        .keys()
        .map(|name| &**name)
        .filter(filter.test());
    let found: Vec<_> = names.map(|name| vec![Value::bytes(name)]).collect();
    Ok(rows(session, vec![filter.field("Database")], &found))
}

fn tables(
    session: &Session,
    database: Option<&Ident>,
    full: bool,
    filter: &Filter<'_>,
) -> Result<Outcome> {
    let database = match database {
        Some(database) => &database.name,
        None => session.require_database()?,
    };
    let mut fields = vec![filter.field(&format!("Tables_in_{database}"))];
    fields.extend(full.then(|| text_field("Table_type", 11)));

    let row = |(name, entry): (&std::sync::Arc<str>, &Entry)| {
        let kind = match entry {
            Entry::Table(_) => "BASE TABLE",
            Entry::View(_) => "VIEW",
        };
        vec![Value::bytes(&**name), Value::bytes(kind)]
    };
    let (catalog, test) = (session.catalog(), filter.test());
    let entries = catalog.schema(database)?.entries.iter();
    let found = entries.filter(|(name, _)| test(&&***name)).map(row);
    Ok(rows(session, fields, &found.collect::<Vec<_>>()))
}

fn warnings(session: &Session) -> Outcome {
    let code = Field {
        name: "Code".to_owned(),
        ty: DataType::Int(IntType::new(IntSize::Int, true)),
        nullable: false,
    };
    let fields = vec![text_field("Level", 7), code, text_field("Message", 512)];
    let row = |(level, condition): (Level, Error)| {
        vec![
            Value::bytes(format!("{level:?}")),
            Value::int(condition.code().number),
            Value::bytes(condition.message()),
        ]
    };
    let conditions = session.diagnostics.conditions().into_iter();
    rows(session, fields, &conditions.map(row).collect::<Vec<_>>())
}

/// The pattern after LIKE, if there is one.
struct Filter<'a>(Option<&'a [u8]>);

impl<'a> Filter<'a> {
    fn new(filter: &'a Option<ShowFilter>) -> Result<Filter<'a>> {
        match filter {
            None => Ok(Filter(None)),
            Some(ShowFilter::Like(pattern)) => Ok(Filter(Some(pattern))),
            Some(ShowFilter::Where(_)) => Err(Error::unsupported("SHOW ... WHERE")),
        }
    }

    fn test(&self) -> impl Fn(&&str) -> bool {
        let pattern = Pattern::new(self.0.unwrap_or(b"%"), b"\\", Collation::Utf8mb4Bin);
        move |name| pattern.matches(name.as_bytes())
    }

    /// The column of names, whose title repeats the pattern.
    fn field(&self, title: &str) -> Field {
        match self.0.map(String::from_utf8_lossy) {
            Some(pattern) => text_field(&format!("{title} ({pattern})"), 64),
            None => text_field(title, 64),
        }
    }
}
