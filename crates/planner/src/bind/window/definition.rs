//! Putting a window together from the named ones that it builds on.

use porpoise_syntax::ast::{Expr, Frame, Ident, NamedWindow, OrderItem, Over, Window};
use porpoise_types::{Code, Error, Result};

use crate::bind::names::fold;

pub const UNNAMED: &str = "<unnamed window>";
/// MySQL's limit for one SELECT.
const MAX_WINDOWS: usize = 127;

pub struct Definition<'a> {
    pub name: &'a str,
    pub partition_by: &'a [Expr],
    pub order_by: &'a [OrderItem],
    pub frame: Option<&'a Frame>,
}

impl<'a> Definition<'a> {
    pub fn of(over: &'a Over, named: &'a [NamedWindow]) -> Result<Definition<'a>> {
        match over {
            Over::Named(name) => Definition::named(name, named, 0),
            Over::Window(window) => Definition::complete(UNNAMED, window, named, 0),
        }
    }

    pub fn all(named: &'a [NamedWindow]) -> Result<Vec<Definition<'a>>> {
        if named.len() > MAX_WINDOWS {
            let message = format!(
                "Too many windows in SELECT: {}. Maximum allowed is {MAX_WINDOWS}.",
                named.len()
            );
            return Err(error(3752, message));
        }
        named
            .iter()
            .map(|it| Definition::named(&it.name, named, 0))
            .collect()
    }

    /// `flaw` follows the window's name in the message.
    pub fn error(&self, number: u16, flaw: &str) -> Error {
        error(number, format!("Window '{}'{flaw}", self.name))
    }

    fn named(name: &Ident, named: &'a [NamedWindow], depth: usize) -> Result<Definition<'a>> {
        let (written, folded) = (&name.name, fold(&name.name));
        let mut found = named.iter().filter(|it| fold(&it.name.name) == folded);
        match (found.next(), found.next()) {
            (Some(_), _) if depth > named.len().min(MAX_WINDOWS) => Err(error(
                3580,
                "There is a circularity in the window dependency graph.",
            )),
            (Some(only), None) => Definition::complete(&only.name.name, &only.window, named, depth),
            (None, _) => {
                Err(error(3579, format!("Window name '{written}' is not defined.")).at(name.span))
            }
            _ => Err(error(3591, format!("Window '{written}' is defined twice."))),
        }
    }

    fn complete(
        name: &'a str,
        window: &'a Window,
        named: &'a [NamedWindow],
        depth: usize,
    ) -> Result<Definition<'a>> {
        let own = Definition {
            name,
            partition_by: &window.partition_by,
            order_by: &window.order_by,
            frame: window.frame.as_ref(),
        };
        match &window.base {
            Some(base) => own.inheriting(&Definition::named(base, named, depth + 1)?),
            None => Ok(own),
        }
    }

    fn inheriting(mut self, base: &Definition<'a>) -> Result<Definition<'a>> {
        if !self.partition_by.is_empty() {
            return Err(error(
                3581,
                "A window which depends on another cannot define partitioning.",
            ));
        }
        if base.frame.is_some() {
            return Err(base.error(
                3582,
                " has a frame definition, so cannot be referenced by another window.",
            ));
        }
        if !self.order_by.is_empty() && !base.order_by.is_empty() {
            let flaw = format!(
                " cannot inherit '{}' since both contain an ORDER BY clause.",
                base.name
            );
            return Err(self.error(3583, &flaw));
        }
        self.partition_by = base.partition_by;
        if self.order_by.is_empty() {
            self.order_by = base.order_by;
        }
        Ok(self)
    }
}

fn error(number: u16, message: impl Into<String>) -> Error {
    Error::new(Code::new(number, "HY000"), message)
}
