//! `@name`

use std::collections::HashMap;

use porpoise_functions::Expr;
use porpoise_types::{DataType, Settings};

use super::Constant;

/// Literals, by lower-case name.
#[derive(Default)]
pub(crate) struct UserVariables(HashMap<String, Expr>);

impl UserVariables {
    pub fn get(&self, name: &str) -> Expr {
        let value = self.0.get(&name.to_lowercase()).cloned();
        value.unwrap_or_else(|| Expr::null(DataType::Null))
    }

    pub fn set(&mut self, name: &str, given: &Constant, settings: &Settings) {
        let literal = Expr::of_variable(given.value.as_ref(), &given.ty, settings);
        self.0.insert(name.to_lowercase(), literal);
    }

    /// Takes over what expressions have assigned.
    pub fn absorb(&mut self, assigned: HashMap<String, Expr>) {
        self.0.extend(assigned);
    }
}
