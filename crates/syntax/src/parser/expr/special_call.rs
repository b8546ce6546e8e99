//! Calls with a syntax of their own. [`Call`](crate::ast::Call) lists what each becomes.

use porpoise_types::Result;

use super::primary::Interval;
use crate::ast::{BinaryOp, CastType, Encoding, Expr, ExprKind, Ident, Literal, TimeUnit};
use crate::parser::Parser;
use crate::precedence::Precedence;

/// For each side, the functions that trim spaces and that trim a given string.
const TRIM_SIDES: &[(&str, (&str, &str))] = &[
    ("BOTH", ("trim", "trim")),
    ("LEADING", ("ltrim", "trim_leading")),
    ("TRAILING", ("rtrim", "trim_trailing")),
];

const FORMAT_TYPES: &[(&str, &str)] = &[
    ("DATE", "DATE"),
    ("TIME", "TIME"),
    ("DATETIME", "DATETIME"),
    ("TIMESTAMP", "DATETIME"),
];

impl Parser<'_> {
    /// What stands between the parentheses, if the function is one of the special ones.
    pub(super) fn special_call(&mut self, name: &Ident) -> Result<Option<ExprKind>> {
        let start = name.span.start;
        let call = match name.name.as_str() {
            "cast" => self.cast(),
            "convert" => self.convert(),
            "char" | "character" => self.char_call(start),
            "date_add" => self.date_add(false, false),
            "date_sub" => self.date_add(true, false),
            "adddate" => self.date_add(false, true),
            "subdate" => self.date_add(true, true),
            "timestampadd" => self.timestamp_add(),
            "timestampdiff" => self.timestamp_diff(start),
            "extract" => self.extract(),
            "get_format" => self.get_format(start),
            "json_value" => self.json_value(),
            "mod" => self.modulo(),
            "position" => self.position_call(start),
            "substring" | "substr" | "mid" => self.substring(start),
            "trim" => self.trim(start),
            "weight_string" => self.weight_string(start),
            _ => return Ok(None),
        };
        call.map(Some)
    }

    /// An expression and the word or comma after it.
    fn expr_before(&mut self, separator: &str) -> Result<Expr> {
        let expr = self.expr()?;
        self.expect(separator)?;
        Ok(expr)
    }

    fn cast(&mut self) -> Result<ExprKind> {
        let operand = Box::new(self.expr()?);
        self.refuse("CAST with", &["AT LOCAL"])?;
        if self.eat("AT TIME ZONE") {
            let to = Box::new(self.at_time_zone()?);
            return Ok(ExprKind::Cast { operand, to });
        }
        self.expect("AS")?;
        let mut to = Box::new(self.cast_type()?);
        if self.eat("ARRAY") {
            to = Box::new(CastType::Array(to));
        }
        Ok(ExprKind::Cast { operand, to })
    }

    fn at_time_zone(&mut self) -> Result<CastType> {
        let (is_interval, zone) = (self.eat("INTERVAL"), self.text_string()?);
        self.expect("AS")?;
        self.expect("DATETIME")?;
        Ok(CastType::AtTimeZone {
            is_interval,
            zone,
            digits: self.optional_length()?.unwrap_or(0),
        })
    }

    fn convert(&mut self) -> Result<ExprKind> {
        let operand = self.expr()?;
        if self.at("USING") {
            return self.using_charset(operand);
        }
        self.expect(",")?;
        Ok(ExprKind::Cast {
            operand: Box::new(operand),
            to: Box::new(self.cast_type()?),
        })
    }

    fn char_call(&mut self, start: usize) -> Result<ExprKind> {
        let codes = self.list(Self::expr)?;
        let call = self.implied_call("char", codes, start);
        if !self.at("USING") {
            return Ok(call);
        }
        let bytes = self.node(call, start)?;
        self.expect("USING")?;
        let charset = self.string_argument(|parser| Ok(parser.encoding_name()?.name.into()))?;
        Ok(self.implied_call("char_using", vec![bytes, charset], start))
    }

    fn using_charset(&mut self, operand: Expr) -> Result<ExprKind> {
        self.expect("USING")?;
        let encoding = Encoding {
            charset: Some(self.encoding_name()?),
            ..Encoding::default()
        };
        let length = None;
        Ok(ExprKind::Cast {
            operand: Box::new(operand),
            to: Box::new(CastType::Char { length, encoding }),
        })
    }

    fn date_add(&mut self, subtract: bool, takes_days: bool) -> Result<ExprKind> {
        let date = self.expr_before(",")?;
        let interval = if takes_days && !self.at_interval() {
            Interval {
                amount: self.expr()?,
                unit: TimeUnit::Day,
            }
        } else {
            self.interval()?
        };
        Ok(interval.applied_to(date, subtract))
    }

    /// A unit such as DAY, but not one such as DAY_HOUR, all of which are reserved words.
    fn simple_time_unit(&mut self) -> Result<TimeUnit> {
        if !self.at_ident() {
            return Err(self.expected("a single unit of time"));
        }
        self.time_unit()
    }

    fn timestamp_add(&mut self) -> Result<ExprKind> {
        let unit = self.simple_time_unit()?;
        self.expect(",")?;
        let amount = self.expr_before(",")?;
        Ok(Interval { amount, unit }.applied_to(self.expr()?, false))
    }

    fn timestamp_diff(&mut self, start: usize) -> Result<ExprKind> {
        let unit = self.string_argument(|parser| Ok(parser.simple_time_unit()?.name().into()))?;
        self.expect(",")?;
        let args = vec![unit, self.expr_before(",")?, self.expr()?];
        Ok(self.implied_call("timestampdiff", args, start))
    }

    fn extract(&mut self) -> Result<ExprKind> {
        let unit = self.time_unit()?;
        self.expect("FROM")?;
        let operand = Box::new(self.expr()?);
        Ok(ExprKind::Extract { unit, operand })
    }

    fn get_format(&mut self, start: usize) -> Result<ExprKind> {
        let ty = self.string_argument(|parser| {
            let ty = parser.choose(FORMAT_TYPES).map(Vec::from);
            ty.ok_or_else(|| parser.expected("DATE, TIME or DATETIME"))
        })?;
        self.expect(",")?;
        let args = vec![ty, self.expr()?];
        Ok(self.implied_call("get_format", args, start))
    }

    fn modulo(&mut self) -> Result<ExprKind> {
        Ok(ExprKind::Binary {
            op: BinaryOp::Modulo,
            left: Box::new(self.expr_before(",")?),
            right: Box::new(self.expr()?),
        })
    }

    fn position_call(&mut self, start: usize) -> Result<ExprKind> {
        let needle = self.expr_at(Precedence::BitOr)?;
        self.expect("IN")?;
        let args = vec![needle, self.expr()?];
        Ok(self.implied_call("locate", args, start))
    }

    fn substring(&mut self, start: usize) -> Result<ExprKind> {
        let mut args = vec![self.expr()?];
        if self.eat("FROM") {
            args.push(self.expr()?);
            args.extend(self.after("FOR", Self::expr)?);
        } else {
            self.expect(",")?;
            args.extend(self.arguments(1..=2)?);
        }
        Ok(self.implied_call("substring", args, start))
    }

    fn trim(&mut self, start: usize) -> Result<ExprKind> {
        let side = self.choose(TRIM_SIDES);
        let (of_spaces, of_string) = side.unwrap_or(("trim", "trim"));
        let only_spaces = side.is_some() && self.eat("FROM");
        let first = self.expr()?;
        if only_spaces || (side.is_none() && !self.at("FROM")) {
            return Ok(self.implied_call(of_spaces, vec![first], start));
        }
        self.expect("FROM")?;
        let args = vec![self.expr()?, first];
        Ok(self.implied_call(of_string, args, start))
    }

    fn weight_string(&mut self, start: usize) -> Result<ExprKind> {
        let operand = self.expr()?;
        let args = if self.eat("AS BINARY") {
            let to = Box::new(CastType::Binary(Some(self.weighed_length()?)));
            let operand = Box::new(operand);
            vec![self.node(ExprKind::Cast { operand, to }, start)?]
        } else if self.eat_any(&["AS CHAR", "AS CHARACTER"]) {
            let at = self.offset();
            let length = Literal::Number(self.weighed_length()?.to_string());
            let (kind, span) = (ExprKind::Literal(length), self.span_from(at));
            vec![operand, Expr { kind, span }]
        } else {
            self.refuse_features(&[(",", "WEIGHT_STRING with further arguments")])?;
            vec![operand]
        };
        Ok(self.implied_call("weight_string", args, start))
    }

    fn weighed_length(&mut self) -> Result<u64> {
        self.parenthesized(|parser| match parser.unsigned()? {
            0 => Err(parser.expected("a length of at least 1")),
            length => Ok(length),
        })
    }
}
