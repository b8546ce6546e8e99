//! The value of a system variable, and the checks on what is assigned to one.

use std::fmt::Display;
use std::ops::RangeInclusive;

use porpoise_functions::Expr;
use porpoise_types::{Code, DataType, Error, RealType, Result, Value, decimal};

use super::{Constant, system_text, wrong_value};
use crate::diagnostics::{Diagnostics, Level};

#[derive(Clone, PartialEq)]
pub(super) enum Setting {
    Null,
    Switch(bool),
    Number(i128),
    Real(f64),
    Text(String),
}

impl Setting {
    pub fn new(name: &str, given: &Constant) -> Result<Setting> {
        match (&given.value, &given.ty) {
            (Value::Null, _) => Ok(Setting::Null),
            (Value::Exact(number), DataType::Int(_)) => Ok(Setting::Number(number.as_i128())),
            (Value::Exact(number), DataType::Decimal(ty)) => {
                Ok(Setting::Real(decimal::to_f64(*number, ty.held)))
            }
            (Value::Real(number), _) => Ok(Setting::Real(*number)),
            (Value::Bytes(text), _) => Ok(Setting::text(&String::from_utf8_lossy(text))),
            _ => Err(wrong_type(name)),
        }
    }

    pub fn text(text: &str) -> Setting {
        Setting::Text(text.to_owned())
    }

    pub fn into_text(self) -> String {
        match self {
            Setting::Null => String::new(),
            Setting::Switch(is_on) => if is_on { "ON" } else { "OFF" }.to_owned(),
            Setting::Number(number) => number.to_string(),
            Setting::Real(number) => format!("{number:.6}"),
            Setting::Text(text) => text,
        }
    }

    pub fn into_literal(self) -> Expr {
        match self {
            Setting::Null => system_text(None),
            Setting::Switch(is_on) => Expr::boolean(is_on),
            Setting::Number(number) => Expr::literal(Value::int(number), DataType::UNSIGNED_BIGINT),
            Setting::Real(number) => {
                let ty = RealType {
                    digits: Some((23, 6)),
                    unsigned: false,
                };
                Expr::literal(Value::Real(number), DataType::Double(ty))
            }
            Setting::Text(text) => system_text(Some(&text)),
        }
    }
}

/// A value on its way into a variable.
pub(super) struct Assigned<'a> {
    pub name: &'a str,
    pub value: Setting,
    pub diagnostics: &'a Diagnostics,
}

impl Assigned<'_> {
    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Setting::Text(text) => Ok(text),
            Setting::Null => Err(wrong_value(self.name, "NULL")),
            _ => Err(wrong_type(self.name)),
        }
    }

    pub fn switch(&self) -> Result<bool> {
        match self.value {
            Setting::Switch(is_on) => Ok(is_on),
            _ => Ok(self.choice(&["OFF", "ON"])? == "ON"),
        }
    }

    /// One of `words`, by its name or its position.
    pub fn choice(&self, words: &[&'static str]) -> Result<&'static str> {
        let (position, given) = match self.value {
            Setting::Number(number) => (usize::try_from(number).ok(), number.to_string()),
            _ => {
                let text = self.text()?;
                let is_named = |word: &&str| word.eq_ignore_ascii_case(text);
                (words.iter().position(is_named), text.to_owned())
            }
        };
        let word = position.and_then(|position| words.get(position).copied());
        word.ok_or_else(|| wrong_value(self.name, &given))
    }

    /// A number out of range is moved into it, with a warning.
    pub fn number(&self, range: RangeInclusive<u64>) -> Result<u64> {
        let Setting::Number(number) = self.value else {
            return Err(wrong_type(self.name));
        };
        let clamped = number.clamp((*range.start()).into(), (*range.end()).into());
        if clamped != number {
            self.warn_of_truncation(number);
        }
        Ok(clamped as u64)
    }

    /// Any kind of number. One under `least` is raised to it, with a warning.
    pub fn real_from(&self, least: f64) -> Result<f64> {
        let number = match self.value {
            Setting::Number(number) => number as f64,
            Setting::Real(number) => number,
            _ => return Err(wrong_type(self.name)),
        };
        if number < least {
            self.warn_of_truncation(number);
        }
        Ok(number.max(least))
    }

    fn warn_of_truncation(&self, number: impl Display) {
        let message = format!("Truncated incorrect {} value: '{number}'", self.name);
        let warning = Error::new(Code::TRUNCATED_WRONG_VALUE, message);
        self.diagnostics.raise(Level::Warning, warning);
    }
}

fn wrong_type(name: &str) -> Error {
    let message = format!("Incorrect argument type to variable '{name}'");
    Error::new(Code::WRONG_TYPE_FOR_VAR, message)
}
