//! `@name`. It is a constant, unless the statement assigns it or LOAD DATA fills it for each row.

use std::collections::BTreeMap;

use porpoise_functions::Expr;
use porpoise_functions::declare::Param;
use porpoise_syntax::ast::{self, Ident};
use porpoise_types::{Collation, DataType, DecimalType, Result, Settings, Value};

use super::Binder;
use super::names::fold;
use crate::Variable;

/// The alias of the columns of a row that stand for variables. Their names begin with `@`.
pub const ROW_VARIABLES: &str = "\0variables";

/// The variables that a statement assigns, by folded name.
#[derive(Default)]
pub struct Variables {
    /// As the last pass over the statement found them.
    known: BTreeMap<String, Assigned>,
    found: BTreeMap<String, Assigned>,
}

#[derive(Clone, PartialEq)]
struct Assigned {
    /// What it reads as: its type before the statement, widened to lose no digit of a number.
    ty: DataType,
    /// The constant of a derived table such as `(SELECT @n := 0)`, which MySQL evaluates first.
    preset: Option<Expr>,
    /// Whether any other assignment changes it.
    varies: bool,
}

impl Variables {
    /// `None` if this pass has learnt nothing. Types only widen, so that comes soon.
    pub fn for_next_pass(&self) -> Option<Variables> {
        (self.found != self.known).then(|| Variables {
            known: self.found.clone(),
            found: self.found.clone(),
        })
    }

    pub fn any_varies(&self) -> bool {
        self.known.values().any(|variable| variable.varies)
    }
}

impl<'a> Binder<'a> {
    pub(super) fn user_variable(&mut self, name: &Ident) -> Result<Expr> {
        Ok(self.variable_value(name)?.written_as_variable())
    }

    fn variable_value(&mut self, name: &Ident) -> Result<Expr> {
        let folded = fold(&name.name);
        if let Some(input) = self.row_variable(&folded) {
            return Ok(self.use_input(0, input, name.span));
        }
        let before = self.catalog.variable(Variable::User(&name.name))?;
        let Some(assigned) = self.statement.variables.known.get(&folded).cloned() else {
            return Ok(before);
        };
        let first = Expr {
            nullable: true,
            ..assigned.preset.unwrap_or(before).cast(&assigned.ty)?
        };
        match assigned.varies {
            true => self.variable_call("variable", &folded, first),
            false => Ok(first),
        }
    }

    pub(super) fn assign_variable(&mut self, name: &Ident, value: &'a ast::Expr) -> Result<Expr> {
        let (mut value, folded) = (self.expr(value)?, fold(&name.name));
        if let DataType::Decimal(ty) = value.ty
            && ty.held < ty.scale
        {
            // An assignment shows only the digits that its value holds.
            value = value.cast(&DataType::decimal(DecimalType::MAX_PRECISION, ty.held))?;
        }
        let value = match value.ty.is_temporal()
            || matches!(
                value.ty,
                DataType::Enum(_) | DataType::Set(_) | DataType::Json
            ) {
            true => Param::Text.convert(value, self.settings)?,
            false => value,
        };
        let before = self.catalog.variable(Variable::User(&name.name))?;
        let is_preset = self.statement.open_derived > 0
            && self.block().tables.is_empty()
            && value.is_constant();
        let variables = &mut self.statement.variables;
        let assigned = variables
            .found
            .entry(folded.clone())
            .or_insert_with(|| Assigned {
                ty: match before.ty {
                    DataType::Null => text_for(&value.ty, self.settings),
                    ty => ty,
                },
                preset: None,
                varies: false,
            });
        assigned.ty = widened(&assigned.ty, &value.ty);
        match &assigned.preset {
            None if is_preset => assigned.preset = Some(value.clone()),
            Some(preset) if is_preset && *preset == value => {}
            _ => assigned.varies = true,
        }
        self.variable_call(":=", &folded, value)
    }

    fn variable_call(&mut self, function: &str, name: &str, value: Expr) -> Result<Expr> {
        self.note_variable_use();
        let name = Expr::literal(Value::bytes(name), DataType::long_text(Collation::SYSTEM));
        self.call(function, vec![name, value])
    }

    fn row_variable(&self, folded: &str) -> Option<usize> {
        let block = self.blocks.first()?;
        let table = block.tables.iter().find(|it| it.alias == ROW_VARIABLES)?;
        let is_meant =
            |&input: &usize| block.inputs[input].folded_name.strip_prefix('@') == Some(folded);
        table.inputs.clone().find(is_meant)
    }
}

/// A variable that had no value reads as a string throughout the statement that first assigns it.
fn text_for(assigned: &DataType, settings: &Settings) -> DataType {
    DataType::long_text(match assigned {
        DataType::Text(_) | DataType::Null => assigned.collation(),
        _ => settings.collation,
    })
}

fn widened(ty: &DataType, assigned: &DataType) -> DataType {
    let with_scale = |scale: u8| {
        DataType::decimal(
            DecimalType::MAX_PRECISION,
            scale.min(DecimalType::MAX_SCALE),
        )
    };
    match (ty, assigned) {
        (DataType::Int(_) | DataType::Decimal(_), DataType::Float(_) | DataType::Double(_)) => {
            DataType::DOUBLE
        }
        (DataType::Int(_), DataType::Decimal(new)) => with_scale(new.held),
        (DataType::Decimal(old), DataType::Decimal(new)) => with_scale(old.scale.max(new.held)),
        _ => ty.clone(),
    }
}
