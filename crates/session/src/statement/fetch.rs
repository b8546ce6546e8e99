//! Queries whose rows go to no client: SELECT ... INTO @name, and DO.

use porpoise_planner::BoundQuery;
use porpoise_syntax::ast::{Ident, Query};
use porpoise_types::{Code, Error, Result};

use super::query::{bind_reading_values, start};
use crate::diagnostics::Level;
use crate::variables::Constant;
use crate::{Outcome, Session};

/// As in MySQL, the variables keep the first row even if a second makes the statement fail.
pub(super) fn into_variables(
    session: &mut Session,
    query: &Query,
    variables: &[Ident],
) -> Result<Outcome> {
    let bound = bind_reading_values(session, query)?;
    check_width(&bound, variables)?;
    let BoundQuery { query, columns } = bound;
    let mut rows = start(session, query)?;
    let Some(first) = rows.next_chunk()? else {
        let message = "No data - zero rows fetched, selected, or processed";
        session.diagnostics.raise(
            Level::Warning,
            Error::new(Code::new(1329, "02000"), message),
        );
        return Ok(Outcome::affected(0));
    };
    let has_more = first.rows() > 1 || rows.next_chunk()?.is_some();
    session.absorb_effects();
    for ((name, values), column) in variables.iter().zip(first.columns()).zip(columns) {
        let value = Constant {
            value: values.get(0).to_value(),
            ty: column.field.ty,
        };
        session
            .user
            .set(&name.name, &value, &session.diagnostics.context.settings);
    }
    if has_more {
        return Err(Error::new(
            Code::new(1172, "42000"),
            "Result consisted of more than one row",
        ));
    }
    Ok(Outcome::affected(1))
}

pub(super) fn check_width(query: &BoundQuery, variables: &[Ident]) -> Result<()> {
    if query.columns.len() == variables.len() {
        return Ok(());
    }
    let message = "The used SELECT statements have a different number of columns";
    Err(Error::new(Code::WRONG_NUMBER_OF_COLUMNS, message))
}

pub(super) fn discard(session: &Session, query: &Query) -> Result<()> {
    let mut rows = start(session, bind_reading_values(session, query)?.query)?;
    while rows.next_chunk()?.is_some() {}
    Ok(())
}
