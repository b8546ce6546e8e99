//! SET.

use porpoise_syntax::ast::{Assignment, Scope};
use porpoise_types::{Code, Error, Result};

use super::query::evaluate;
use crate::Session;

/// Every value is computed from the state before the statement, which changes only if all is well.
pub(super) fn run(session: &mut Session, assignments: &[Assignment]) -> Result<()> {
    let diagnostics = &session.diagnostics;
    let mut system = session.system.clone();
    let mut user = Vec::new();
    let mut next = (session.transaction.isolation, session.transaction.read_only);
    for assignment in assignments {
        match assignment {
            Assignment::Names { charset, collation } => {
                let charset = charset.as_ref().map_or("utf8mb4", |charset| &charset.name);
                let collation = collation.as_ref().map(|collation| &*collation.name);
                system.set_names(charset, collation)?;
            }
            Assignment::System { variable, value } => {
                let value = value.as_ref().map(|value| evaluate(session, value));
                system.set(variable, value.transpose()?.as_ref(), diagnostics)?;
            }
            Assignment::CharacterSet(charset) => {
                let charset = charset.as_ref().map_or("utf8mb4", |charset| &charset.name);
                system.set_character_set(charset)?;
            }
            &Assignment::Transaction {
                scope,
                isolation,
                read_only,
            } => match scope {
                Some(Scope::Global) => return Err(Error::unsupported("SET GLOBAL")),
                Some(Scope::Session) => {
                    system.isolation = isolation.unwrap_or(system.isolation);
                    system.read_only = read_only.unwrap_or(system.read_only);
                }
                None if session.in_transaction() => return Err(in_progress()),
                None => next = (isolation.or(next.0), read_only.or(next.1)),
            },
            Assignment::User { name, value } => user.push((&name.name, evaluate(session, value)?)),
        }
    }

    session.absorb_effects();
    for (name, value) in user {
        session
            .user
            .set(name, &value, &session.diagnostics.context.settings);
    }
    (session.transaction.isolation, session.transaction.read_only) = next;
    if system.autocommit && !session.system.autocommit {
        session.commit()?;
    }
    session.system = system;
    Ok(())
}

fn in_progress() -> Error {
    let message = "Transaction characteristics can't be changed while a transaction is in progress";
    Error::new(Code::TRANSACTION_IN_PROGRESS, message)
}
