//! The mistakes that MySQL finds when it prepares a statement: those of binding it.

use porpoise_planner::{ResultColumn, bind_delete, bind_update};
use porpoise_syntax::ast::{Assignment, CreateTable, Statement};
use porpoise_types::Result;

use super::{fetch, insert, query};
use crate::Session;
use crate::scope::Scope;

/// Gives the columns of a query.
pub(crate) fn check(session: &Session, statement: &Statement) -> Result<Vec<ResultColumn>> {
    match statement {
        Statement::Query(query) => Ok(query::bind(session, query)?.columns),
        _ => check_other(session, statement).map(|()| Vec::new()),
    }
}

fn check_other(session: &Session, statement: &Statement) -> Result<()> {
    let (scope, context) = (&Scope::with_row_ids(session), &session.diagnostics.context);
    match statement {
        Statement::Do(query)
        | Statement::Export { query, .. }
        | Statement::Explain { query, .. } => query::bind(session, query).map(drop),
        Statement::Fetch { query, variables } => {
            fetch::check_width(&query::bind(session, query)?, variables)
        }
        Statement::Insert(insert) => insert::check(session, insert),
        Statement::Update(update) => bind_update(update, scope, context).map(drop),
        Statement::Delete(delete) => bind_delete(delete, scope, context).map(drop),
        Statement::Set(assignments) => assignments
            .iter()
            .try_for_each(|it| assignment(session, it)),
        Statement::CreateTable(create) => create_table(session, create),
        Statement::CreateView(view) => match &view.query {
            Ok(query) => query::bind(session, query).map(drop),
            Err(_) => Ok(()),
        },
        _ => Ok(()),
    }
}

fn assignment(session: &Session, assignment: &Assignment) -> Result<()> {
    let value = match assignment {
        Assignment::User { value, .. } => Some(value),
        Assignment::System { variable, value } => {
            session.system.get(variable)?;
            value.as_ref()
        }
        _ => None,
    };
    value.map_or(Ok(()), |value| {
        query::bind(session, &query::of_value(value)).map(drop)
    })
}

fn create_table(session: &Session, create: &CreateTable) -> Result<()> {
    if let Some(original) = &create.like {
        session.entry(&session.qualify(original)?)?;
    }
    if let Some(query) = &create.query {
        query::bind(session, query)?;
    }
    Ok(())
}
