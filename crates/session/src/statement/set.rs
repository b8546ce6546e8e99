//! SET.

use porpoise_syntax::ast::Assignment;
use porpoise_types::{Error, Result};

use super::query::evaluate;
use crate::Session;

/// Every value is computed from the state before the statement, which changes only if all is well.
pub(super) fn run(session: &mut Session, assignments: &[Assignment]) -> Result<()> {
    let diagnostics = &session.diagnostics;
    let mut system = session.system.clone();
    let mut user = Vec::new();
    for assignment in assignments {
        match assignment {
            Assignment::Names { charset, collation } => {
                let charset = charset.as_ref().map_or("utf8mb4", |charset| &charset.name);
                let collation = collation.as_ref().map(|collation| &*collation.name);
                system.set_names(charset, collation, diagnostics)?;
            }
            Assignment::System { variable, value } => {
                let value = value.as_ref().map(|value| evaluate(session, value));
                system.set(variable, value.transpose()?.as_ref(), diagnostics)?;
            }
            Assignment::CharacterSet(_) => return Err(Error::unsupported("SET CHARACTER SET")),
            Assignment::Transaction { .. } => return Err(Error::unsupported("SET TRANSACTION")),
            Assignment::User { name, value } => user.push((&name.name, evaluate(session, value)?)),
        }
    }

    for (name, value) in user {
        session
            .user
            .set(name, &value, &diagnostics.context.settings)?;
    }
    if system.autocommit && !session.system.autocommit {
        session.transaction.commit();
    }
    session.system = system;
    Ok(())
}
