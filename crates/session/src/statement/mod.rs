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
use porpoise_types::Result;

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
        Statement::CreateView(create) => create_view::run(session, create)?,
        Statement::DropTables(tables) => schema::drop_tables(session, tables)?,
        Statement::DropViews(views) => schema::drop_views(session, views)?,
        Statement::Use(name) => session.use_database(&name.name)?,
        Statement::Set(assignments) => set::run(session, assignments)?,
        Statement::Begin => session.transaction.begin(),
        Statement::Commit | Statement::Empty => {}
        Statement::Rollback => session.transaction.roll_back()?,
    }
    Ok(Outcome::affected(0))
}

/// As in MySQL, a statement that defines something ends the transaction before it starts.
fn commits(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::Commit
            | Statement::CreateDatabase(_)
            | Statement::CreateTable(_)
            | Statement::CreateView(_)
            | Statement::DropDatabase { .. }
            | Statement::DropTables(_)
            | Statement::DropViews(_)
    )
}
