//! Optimizer hints.

use porpoise_types::{Code, Error};

use super::{Expr, Ident};

/// What the hints of a statement say that can change its answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// `MAX_EXECUTION_TIME(milliseconds)`
    pub max_execution_time: Option<u64>,
    /// `SET_VAR(name = literal)`
    pub variables: Vec<(Ident, Expr)>,
    /// A hint that is wrong is ignored, with a warning.
    pub warnings: Vec<Error>,
}

impl Hints {
    /// Of two hints that say the same kind of thing, the first holds.
    pub fn repeated(hint: &str) -> Error {
        let message = format!("Hint {hint} is ignored as conflicting/duplicated");
        Error::new(Code::new(3126, "HY000"), message)
    }
}
