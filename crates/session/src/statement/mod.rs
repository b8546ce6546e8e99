//! The statements, with a module for each kind.

mod create_table;
mod create_view;
mod export;
mod insert;
mod name;
mod query;
mod schema;
mod set;
mod show;

use porpoise_syntax::ast::Statement;
use porpoise_types::{Error, Result};

use crate::{Outcome, Session};

pub(crate) fn run(session: &mut Session, statement: &Statement) -> Result<Outcome> {
    if commits(statement) {
        session.transaction.commit();
    }
    match statement {
        Statement::Query(query) => return query::select(session, query),
        Statement::Export { query, path } => return export::run(session, query, path),
        Statement::Explain { analyze, query } => return query::explain(session, query, *analyze),
        Statement::Show(show) => return show::run(session, show),
        Statement::Insert(insert) => return insert::run(session, insert),
        Statement::CreateTable(create) => return create_table::run(session, create),
        Statement::CreateDatabase(create) => return schema::create_database(session, create),
        Statement::DropDatabase { name, if_exists } => {
            return schema::drop_database(session, &name.name, *if_exists);
        }
        Statement::CreateView(create) if create.check_option.is_none() => {
            create_view::run(session, create)?
        }
        Statement::DropTables(tables) if !tables.temporary => schema::drop_tables(session, tables)?,
        Statement::DropViews(views) => schema::drop_views(session, views)?,
        Statement::Use(name) => session.use_database(&name.name)?,
        Statement::Set(assignments) => set::run(session, assignments)?,
        Statement::Begin {
            read_only: None | Some(false),
            snapshot: false,
        } => session.transaction.begin(),
        Statement::Commit { chain: false } | Statement::Empty => {}
        Statement::Rollback { chain: false } => session.transaction.roll_back()?,
        _ => return Err(Error::unsupported("this statement")),
    }
    Ok(Outcome::affected(0))
}

/// As in MySQL, a statement that defines something ends the transaction before it starts.
fn commits(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::Commit { chain: false }
            | Statement::CreateDatabase(_)
            | Statement::CreateTable(_)
            | Statement::CreateView(_)
            | Statement::DropDatabase { .. }
            | Statement::DropTables(_)
            | Statement::DropViews(_)
    )
}
