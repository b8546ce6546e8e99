//! `@name`, which in LOAD DATA may have another value in each row.

use porpoise_functions::Expr;
use porpoise_syntax::ast::Ident;
use porpoise_types::Result;

use super::Binder;
use super::names::fold;
use crate::Variable;

/// The alias of the columns of a row that stand for variables. Their names begin with `@`.
pub const ROW_VARIABLES: &str = "\0variables";

impl Binder<'_> {
    pub(super) fn user_variable(&mut self, name: &Ident) -> Result<Expr> {
        let input = self.blocks.first().and_then(|block| {
            let table = block.tables.iter().find(|it| it.alias == ROW_VARIABLES)?;
            let (mut inputs, folded) = (table.inputs.clone(), fold(&format!("@{}", name.name)));
            inputs.find(|&input| block.inputs[input].folded_name == folded)
        });
        match input {
            Some(input) => Ok(self.use_input(0, input, name.span)),
            None => self.catalog.variable(Variable::User(&name.name)),
        }
    }
}
