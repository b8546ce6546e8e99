//! PREPARE, EXECUTE and DEALLOCATE, which know prepared statements by name.

use porpoise_syntax::ast::{Expr, ExprKind, Ident, Literal, PreparedCommand};
use porpoise_types::text::Charset;
use porpoise_types::{Code, Error, Result, Value, display};

use crate::variables::Constant;
use crate::{Outcome, Session, check_prepared_count};

pub(crate) fn run(session: &mut Session, command: &PreparedCommand) -> Result<Outcome> {
    match command {
        PreparedCommand::Prepare { name, text } => prepare(session, name, text),
        PreparedCommand::Execute { name, variables } => {
            let prepared = session.prepared.get(&key(name)).cloned();
            let prepared = prepared.ok_or_else(|| unknown(name, "EXECUTE"))?;
            let values: Vec<_> = variables.iter().map(|it| value(session, it)).collect();
            session.execute_prepared(&prepared, &values)
        }
        PreparedCommand::Deallocate(name) => match session.prepared.remove(&key(name)) {
            Some(_) => Ok(Outcome::affected(0)),
            None => Err(unknown(name, "DEALLOCATE PREPARE")),
        },
    }
}

/// An earlier statement of the same name is gone even if this one fails.
fn prepare(session: &mut Session, name: &Ident, text: &Expr) -> Result<Outcome> {
    super::name::check_length(&name.name)?;
    session.prepared.remove(&key(name));
    check_prepared_count(session.prepared.len())?;
    let (sql, charset) = source(session, text)?;
    let prepared = session.prepare(&sql, charset)?;
    session.prepared.insert(key(name), prepared);
    Ok(Outcome::Done {
        affected_rows: 0,
        last_insert_id: 0,
        info: "Statement prepared".to_owned(),
    })
}

/// The bytes of the statement, and their character set.
fn source(session: &Session, text: &Expr) -> Result<(Vec<u8>, Charset)> {
    let settings = &session.diagnostics.context.settings;
    let Constant { value, ty } = match &text.kind {
        ExprKind::Literal(Literal::String { bytes, .. }) => {
            return Ok((bytes.clone(), settings.client_charset));
        }
        ExprKind::UserVariable(name) => value(session, name),
        _ => return Err(Error::internal("PREPARE has no text")),
    };
    Ok(match (&value, ty.charset()) {
        (Value::Null, _) => (b"NULL".to_vec(), Charset::Utf8mb4),
        (Value::Bytes(bytes), Charset::Binary) => (bytes.to_vec(), settings.client_charset),
        (Value::Bytes(text), _) => (text.to_vec(), Charset::Utf8mb4),
        _ => {
            let text = display::to_string(value.as_ref(), &ty, settings);
            (text.into_bytes(), Charset::Utf8mb4)
        }
    })
}

fn value(session: &Session, variable: &Ident) -> Constant {
    let literal = session.user.get(&variable.name);
    Constant {
        value: literal.as_literal().cloned().unwrap_or(Value::Null),
        ty: literal.ty,
    }
}

fn key(name: &Ident) -> String {
    name.name.to_lowercase()
}

fn unknown(name: &Ident, command: &str) -> Error {
    let name = &name.name;
    let message = format!("Unknown prepared statement handler ({name}) given to {command}");
    Error::new(Code::new(1243, "HY000"), message)
}
