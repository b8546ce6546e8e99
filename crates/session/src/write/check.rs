//! CHECK constraints, and the messages for duplicate keys.

use porpoise_storage::catalog::Name;
use porpoise_storage::table::{Definition, IndexedColumn};
use porpoise_syntax::ast::{Expr, ExprKind, IsTest};
use porpoise_types::{Code, Collation, DataType, Error, Result, Settings, ValueRef, display};
use porpoise_vector::{Chunk, selection};

use super::program::{Program, row_columns};
use super::{TargetId, Write};
use crate::Session;

/// MySQL quotes no more of a duplicate than this many characters.
const QUOTED_CHARS: usize = 64;

/// Each enforced constraint's name, and a test for the rows that break it.
pub(super) struct Checks<'a>(Vec<(String, Program<'a>)>);

impl<'a> Checks<'a> {
    fn new(session: &'a Session, name: &Name, table: &Definition) -> Result<Checks<'a>> {
        let mut checks = Vec::new();
        for check in table.checks.iter().filter(|check| check.enforced) {
            let is_false = Expr {
                span: check.condition.span,
                kind: ExprKind::Is {
                    operand: check.condition.clone(),
                    test: IsTest::False,
                    negated: false,
                },
            };
            let columns = row_columns(name, &name.name, &table.fields);
            let program = Program::stored(session, &is_false, &DataType::Null, &columns)?;
            checks.push((check.name.clone(), program));
        }
        checks.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Checks(checks))
    }

    /// The rows that break a constraint, in order, each with the first one that it breaks.
    fn broken(&mut self, rows: &Chunk) -> Result<Vec<(u32, Error)>> {
        let mut broken = Vec::new();
        for (name, program) in &mut self.0 {
            let message = || format!("Check constraint '{name}' is violated.");
            let rows = selection::true_rows(&program.evaluate(rows)?).into_iter();
            broken.extend(rows.map(|row| (row, Error::new(Code::CHECK_VIOLATED, message()))));
        }
        broken.sort_by_key(|&(row, _)| row);
        broken.dedup_by_key(|&mut (row, _)| row);
        Ok(broken)
    }
}

impl Write<'_> {
    /// The rows to go on with, and what is to be the statement's outcome if they all go well.
    pub(super) fn check(&mut self, id: TargetId, rows: &Chunk) -> Result<(Vec<u32>, Result<()>)> {
        let (session, target) = (self.session, &mut self.targets[id.0]);
        let checks = match &mut target.checks {
            Some(checks) => checks,
            none => none.insert(Checks::new(
                session,
                &target.name,
                target.writer.definition(),
            )?),
        };
        let (mut passes, mut outcome) = (vec![true; rows.rows()], Ok(()));
        for (row, error) in checks.broken(rows)? {
            passes[row as usize] = false;
            outcome = self.refuse(error);
            if outcome.is_err() {
                passes.truncate(row as usize);
                break;
            }
        }
        Ok((selection::matching(passes.into_iter()), outcome))
    }

    /// The error for a row whose unique key number `key` is taken.
    pub(super) fn duplicate(&self, target: TargetId, key: usize, rows: &Chunk, row: u32) -> Error {
        let (table, settings) = (
            self.definition(target),
            &self.session.diagnostics.context.settings,
        );
        let Some(key) = table.unique_keys().nth(key) else {
            return Error::internal("a duplicate has no key");
        };
        let quote = |column: IndexedColumn| {
            let value = rows.columns()[column.position].get(row as usize);
            quote(
                value,
                &table.fields[column.position].ty,
                column.prefix,
                settings,
            )
        };
        let texts: Vec<String> = key.columns().into_iter().map(quote).collect();
        let entry: String = texts.join("-").chars().take(QUOTED_CHARS).collect();
        let (table, key) = (&self.name(target).name, &key.name);
        let message = format!("Duplicate entry '{entry}' for key '{table}.{key}'");
        Error::new(Code::DUP_ENTRY, message)
    }
}

fn quote(value: ValueRef<'_>, ty: &DataType, prefix: Option<usize>, settings: &Settings) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    let ValueRef::Bytes(text) = value else {
        return display::to_string(value, ty, settings);
    };
    let text = (ty.collation().charset()).slice(text, 0, prefix.unwrap_or(QUOTED_CHARS));
    match ty.collation() {
        Collation::Binary => text.iter().map(escape).collect(),
        _ => display::to_string(ValueRef::Bytes(text), ty, settings),
    }
}
