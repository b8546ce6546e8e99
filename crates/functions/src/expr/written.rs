//! How and where an expression was written, for the errors that it raises while it runs.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use porpoise_types::{Error, Span};

use crate::{ColumnId, Expr};

/// MySQL cuts the expression in a message to this many characters.
const MAX_TEXT: usize = 192;

/// A note on an expression. All notes are equal, so that they keep no two expressions apart.
#[derive(Clone, Debug, Default)]
pub struct Written(Option<Arc<(String, Option<Span>)>>);

impl PartialEq for Written {
    fn eq(&self, _: &Written) -> bool {
        true
    }
}

impl Eq for Written {}

impl Hash for Written {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Expr {
    /// Notes a call's place in the statement, and its text with columns as `name` calls them.
    pub fn written_at(mut self, span: Option<Span>, name: &dyn Fn(ColumnId) -> String) -> Expr {
        if self.as_call().is_some() && self.written.0.is_none() {
            let text = self.describe_node(name, &|arg| arg.wording(name));
            let text = text.chars().take(MAX_TEXT).collect();
            self.written = Written(Some(Arc::new((text, span))));
        }
        self
    }

    /// The error that `make` gives for this expression's text, pointing at its place.
    pub(crate) fn error(&self, make: impl FnOnce(&str) -> Error) -> Error {
        match self.written.0.as_deref() {
            Some((text, Some(span))) => make(text).at(*span),
            Some((text, None)) => make(text),
            None => make(&self.describe_node(&|_| "?".to_owned(), &|_| "?".to_owned())),
        }
    }

    /// The text of an argument, without the conversions that nobody wrote.
    fn wording(&self, name: &dyn Fn(ColumnId) -> String) -> String {
        match (self.written.0.as_deref(), self.as_call()) {
            (_, Some(("single_row", [_, value]))) => value.wording(name),
            (Some((text, _)), _) => text.clone(),
            (None, Some(("cast" | "widen" | "as_integer", [arg]))) => arg.wording(name),
            _ => self.describe_node(name, &|arg| arg.wording(name)),
        }
    }
}
