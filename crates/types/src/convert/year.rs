//! Conversions to YEAR.

use super::number::Number;
use super::{Conversion, Input};
use crate::decimal::NumberText;
use crate::{Code, Result, Value, temporal};

impl Conversion<'_> {
    pub(super) fn year(&mut self, input: Input<'_>) -> Result<Value> {
        let year = match (self.typed_datetime(input), self.number_of(input)) {
            (Some(moment), _) => moment.date().year().into(),
            (None, Number::Text(text)) if self.is_storing() => self.stored_year(text, input)?,
            (None, Number::Text(text)) if text.whole.is_empty() || text.negative => {
                return self.reject(self.incorrect(Code::WRONG_VALUE, "YEAR", input));
            }
            (None, Number::Text(text)) => self.leading_year(text, input),
            (None, number) if number.rounded() == 0 => 0,
            (None, number) => with_century(number.rounded()),
        };
        match year {
            0 | 1901..=2155 => Ok(Value::int(year)),
            _ if self.is_storing() => self.reject(self.out_of_range()),
            _ => self.reject(self.truncated_incorrect("YEAR", input)),
        }
    }

    /// In a column `'0'` and `'00'` mean 2000, while `'0000'` is the zero year.
    fn stored_year(&mut self, text: NumberText<'_>, input: Input<'_>) -> Result<i128> {
        self.check_stored_integer(Number::Text(text), input)?;
        Ok(match Number::Text(text).rounded() {
            0 if matches!(text.text.len(), 0 | 4) => 0,
            year => with_century(year),
        })
    }

    fn leading_year(&mut self, text: NumberText<'_>, input: Input<'_>) -> i128 {
        if text.truncated || !text.fraction.is_empty() || text.exponent != 0 {
            self.warn(self.truncated_incorrect("YEAR", input));
        }
        with_century(
            Number::Text(NumberText {
                fraction: &[],
                exponent: 0,
                ..text
            })
            .rounded(),
        )
    }
}

fn with_century(year: i128) -> i128 {
    u64::try_from(year).map_or(year, |year| temporal::with_century(year).into())
}
