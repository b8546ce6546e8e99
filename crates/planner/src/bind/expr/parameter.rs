//! The `?` of a prepared statement, and how it and `@name` are typed by what they stand in.
//!
//! MySQL gives a marker the type that its context suggests, unless the value does not fit that.

use porpoise_functions::Expr;
use porpoise_functions::declare::Param;
use porpoise_syntax::ast::TimeUnit;
use porpoise_types::decimal::{self, NumberText};
use porpoise_types::temporal::{DateTime, Time};
use porpoise_types::text::Charset;
use porpoise_types::{DataType, DecimalType, Lane, Result, Value, convert};

use super::literal;
use super::operand::Operand;
use crate::Variable;
use crate::bind::Binder;

const ANY_DECIMAL: DataType = DataType::decimal(DecimalType::MAX_PRECISION, DecimalType::MAX_SCALE);
const ANY_MOMENT: DataType = DataType::DateTime(6);

/// What a function does with its arguments, where that decides their types.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Arithmetic,
    Comparison,
    /// It returns one of them.
    Choice,
    /// It takes a decimal by choice.
    Fraction,
    Extreme,
}

impl Usage {
    fn of(function: &str) -> Option<Usage> {
        Some(match function {
            "+" | "-" | "*" | "/" | "%" | "mod" | "div" | "negate" | "abs" | "ceil" | "ceiling"
            | "floor" | "sum" | "avg" => Usage::Arithmetic,
            "=" | "<>" | "<" | "<=" | ">" | ">=" | "<=>" | "between" | "in" | "when" => {
                Usage::Comparison
            }
            "case" | "coalesce" | "greatest" | "if" | "ifnull" | "least" | "nullif" => {
                Usage::Choice
            }
            "from_unixtime" | "maketime" | "round" | "sec_to_time" | "truncate" => Usage::Fraction,
            "max" | "min" => Usage::Extreme,
            _ => return None,
        })
    }
}

impl Binder<'_> {
    /// A string takes the connection's collation, as a literal does.
    pub(super) fn parameter(&mut self, position: usize) -> Result<Expr> {
        let given = self.catalog.variable(Variable::Parameter(position))?;
        let (from, collation) = (given.ty.charset(), self.settings.collation);
        let to = collation.charset();
        let value = match given.as_literal() {
            Some(Value::Null) => Expr::null(DataType::Null),
            Some(Value::Bytes(text)) => {
                self.spend_on_text(text)?;
                let is_transcoded = from == Charset::Binary && to == Charset::Latin1;
                match to.is_valid(text) && !is_transcoded && to != Charset::Binary {
                    true => literal::text(text, collation),
                    false => literal::text(text, given.ty.collation()),
                }
            }
            _ => given,
        };
        let nullable = true;
        Ok(Expr { nullable, ..value }.written_as_parameter())
    }

    /// Types the markers and variables among the arguments of a function.
    pub(super) fn type_by_context(&self, function: &str, args: &mut [Operand]) -> Result<()> {
        let args = args.iter_mut().filter_map(|arg| match arg {
            Operand::Scalar(expr) => Some(expr),
            _ => None,
        });
        match function {
            "if" => self.type_together(function, args.skip(1)),
            "from_unixtime" | "round" | "truncate" => self.type_together(function, args.take(1)),
            "maketime" => self.type_together(function, args.skip(2)),
            _ => self.type_together(function, args),
        }
    }

    pub(super) fn type_together<'e>(
        &self,
        function: &str,
        args: impl Iterator<Item = &'e mut Expr>,
    ) -> Result<()> {
        let Some(usage) = Usage::of(function) else {
            return Ok(());
        };
        let args: Vec<&mut Expr> = args.collect();
        let is_typed = |arg: &&&mut Expr| !arg.is_parameter() && arg.ty != DataType::Null;
        let sibling = args.iter().find(is_typed).map(|arg| arg.ty.clone());
        let is_text = |arg: &&mut Expr| is_typed(&arg) && matches!(arg.ty, DataType::Text(_));
        let gives_text = usage == Usage::Choice && args.iter().any(is_text);
        // These take a decimal as it is, with its own digits.
        let passes_on = gives_text
            || usage == Usage::Comparison
            || matches!(function, "case" | "if" | "nullif");
        for arg in args {
            let is_variable = arg.is_variable();
            if arg.is_parameter() {
                let suggested = self.suggested_type(usage, sibling.as_ref())?;
                *arg = self.fitted(arg.clone(), &suggested)?.written_as_variable();
            }
            if is_variable && !passes_on {
                show_all_digits(arg);
            }
        }
        Ok(())
    }

    /// Types the date and the amount of an interval that is added to it.
    pub(super) fn type_date_add(&self, args: &mut [Operand], unit: TimeUnit) -> Result<()> {
        use TimeUnit::{Day, Month, Quarter, Week, Year, YearMonth};
        if unit == TimeUnit::Second {
            self.type_by_context("sec_to_time", &mut args[1..])?;
        }
        if let Operand::Scalar(date) = &mut args[0]
            && date.is_parameter()
        {
            *date = match unit {
                Day | Week | Month | Quarter | Year | YearMonth => {
                    self.fitted(date.clone(), &DataType::Date)?
                }
                _ => self.fitted(date.clone(), &ANY_MOMENT)?,
            };
        }
        Ok(())
    }

    fn suggested_type(&self, usage: Usage, sibling: Option<&DataType>) -> Result<DataType> {
        Ok(match (usage, sibling) {
            (Usage::Fraction, _) => ANY_DECIMAL,
            (Usage::Arithmetic, None) => DataType::DOUBLE,
            (Usage::Arithmetic, Some(ty)) => {
                let number = Param::Number.convert(Expr::null(ty.clone()), self.settings)?;
                number.ty
            }
            (Usage::Choice, Some(ty)) => ty.clone(),
            (Usage::Comparison, Some(ty)) if ty.is_numeric() => ty.clone(),
            _ => DataType::Null,
        })
    }

    /// The value in the suggested kind of type, or in a wider one if it needs that.
    fn fitted(&self, value: Expr, suggested: &DataType) -> Result<Expr> {
        let text = value.as_literal().and_then(Value::as_bytes);
        let ty = match (suggested, &value.ty) {
            (DataType::Int(_) | DataType::Decimal(_), DataType::Decimal(_))
            | (DataType::Int(_), DataType::Int(_)) => return Ok(value),
            (DataType::Int(_) | DataType::Decimal(_), given) if given.lane() == Lane::Real => {
                return Ok(value);
            }
            (DataType::Int(_), _) if !text.is_some_and(needs_decimal) => DataType::BIGINT,
            (DataType::Int(_) | DataType::Decimal(_), _) => {
                let scale = text.map_or(0, digits_after_point);
                DataType::decimal(DecimalType::MAX_PRECISION, scale)
            }
            (DataType::Float(_) | DataType::Double(_), _) => DataType::DOUBLE,
            (DataType::Date, _) if !self.has_time_of_day(&value) => DataType::Date,
            (DataType::Date | DataType::DateTime(_) | DataType::Timestamp(_), _) => ANY_MOMENT,
            (DataType::Time(_), _) => DataType::Time(6),
            _ => return Ok(value),
        };
        // A value that converts without complaint stays a literal.
        let (given, mut is_clean) = (value.as_literal().unwrap_or(&Value::Null), true);
        let warn = &mut |_| is_clean = false;
        match convert::cast(given.as_ref(), &value.ty, &ty, self.settings, warn) {
            Ok(converted) if is_clean => Ok(Expr {
                nullable: true,
                ..Expr::literal(converted, ty)
            }),
            _ => value.cast(&ty),
        }
    }

    fn has_time_of_day(&self, value: &Expr) -> bool {
        let given = value.as_literal().unwrap_or(&Value::Null).as_ref();
        let moment = convert::cast(given, &value.ty, &ANY_MOMENT, self.settings, &mut drop);
        let moment = moment.ok().and_then(|moment| moment.as_i64()).map(DateTime);
        moment.is_some_and(|moment| moment != DateTime::new(moment.date(), Time::ZERO))
    }
}

/// Whether text is a number and nothing else, but not the digits of a BIGINT.
fn needs_decimal(text: &[u8]) -> bool {
    let number = NumberText::scan(text);
    let is_integer = number.text.iter().all(u8::is_ascii_digit)
        && String::from_utf8_lossy(number.text).parse::<i64>().is_ok();
    !number.text.is_empty() && !number.truncated && !is_integer
}

fn digits_after_point(text: &[u8]) -> u8 {
    let number = NumberText::scan(text);
    let digits = (number.fraction.len() as i64).saturating_sub(number.exponent);
    digits.clamp(0, DecimalType::MAX_SCALE.into()) as u8
}

/// MySQL declares a decimal in a variable as DECIMAL(65,30), though it holds only its own digits.
/// One with more whole digits than that keeps its type.
fn show_all_digits(variable: &mut Expr) {
    let whole = DecimalType::MAX_PRECISION - DecimalType::MAX_SCALE;
    let DataType::Decimal(ty) = variable.ty else {
        return;
    };
    if !matches!(variable.as_literal(), Some(Value::Exact(it)) if !decimal::fits(*it, whole + ty.held))
    {
        let scale = DecimalType::MAX_SCALE;
        variable.ty = DataType::Decimal(DecimalType { scale, ..ty });
    }
}
