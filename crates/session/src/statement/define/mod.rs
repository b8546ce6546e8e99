//! The statements that define databases, tables and views.

mod create_table;
mod create_view;
mod schema;

use porpoise_syntax::ast::Statement;
use porpoise_types::{Error, Result};

use crate::{Outcome, Session};

pub(super) fn run(session: &mut Session, statement: &Statement) -> Result<Outcome> {
    match statement {
        Statement::CreateTable(create) => return create_table::run(session, create),
        Statement::CreateDatabase(create) => return schema::create_database(session, create),
        Statement::DropDatabase { name, if_exists } => {
            return schema::drop_database(session, &name.name, *if_exists);
        }
        Statement::CreateView(create) => create_view::run(session, create)?,
        Statement::DropTables(tables) if !tables.temporary => schema::drop_tables(session, tables)?,
        Statement::DropViews(views) => schema::drop_views(session, views)?,
        _ => return Err(Error::unsupported("this statement")),
    }
    Ok(Outcome::affected(0))
}

/// As in MySQL, such a statement ends the transaction before it, and is one of its own.
pub(super) fn commits(statement: &Statement) -> bool {
    match statement {
        Statement::CreateTable(create) => !create.temporary,
        Statement::DropTables(tables) => !tables.temporary,
        Statement::CreateDatabase(_)
        | Statement::AlterDatabase { .. }
        | Statement::DropDatabase { .. }
        | Statement::CreateView(_)
        | Statement::AlterView(_)
        | Statement::DropViews(_)
        | Statement::AlterTable(_)
        | Statement::RenameTables(_)
        | Statement::Truncate(_)
        | Statement::Maintain { .. }
        | Statement::Flush => true,
        _ => false,
    }
}
