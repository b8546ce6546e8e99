//! Calls whose arguments are a plain list.

use std::ops::RangeInclusive;

use porpoise_types::{Code, Error, Result};

use super::window::WINDOW_FUNCTIONS;
use crate::ast::{Call, Expr, ExprKind, Ident, Literal};
use crate::lexer::{TokenKind, is_reserved, is_space};
use crate::parser::Parser;
use crate::parser::name::lowercase;

/// Reserved words that are also functions.
const RESERVED_FUNCTIONS: &[&str] = &[
    "CHAR (",
    "CHARACTER (",
    "CONVERT (",
    "DATABASE (",
    "GROUPING (",
    "IF (",
    "INSERT (",
    "INTERVAL (",
    "LEFT (",
    "MOD (",
    "REPEAT (",
    "REPLACE (",
    "RIGHT (",
    "SCHEMA (",
];

/// Functions that need no parentheses, with the name each is called by.
const NILADIC_FUNCTIONS: &[(&str, &str)] = &[
    ("CURRENT_DATE", "curdate"),
    ("CURRENT_TIME", "curtime"),
    ("CURRENT_TIMESTAMP", "now"),
    ("CURRENT_USER", "current_user"),
    ("LOCALTIME", "now"),
    ("LOCALTIMESTAMP", "now"),
    ("UTC_DATE", "utc_date"),
    ("UTC_TIME", "utc_time"),
    ("UTC_TIMESTAMP", "utc_timestamp"),
];

/// These are functions only when the parenthesis touches the name.
const SPACE_SENSITIVE: &[&str] = &[
    "adddate",
    "bit_and",
    "bit_or",
    "bit_xor",
    "cast",
    "count",
    "curdate",
    "curtime",
    "date_add",
    "date_sub",
    "extract",
    "group_concat",
    "json_arrayagg",
    "json_objectagg",
    "max",
    "mid",
    "min",
    "now",
    "position",
    "std",
    "stddev",
    "stddev_pop",
    "stddev_samp",
    "subdate",
    "substr",
    "substring",
    "sum",
    "sysdate",
    "trim",
    "var_pop",
    "var_samp",
    "variance",
];

const TAKE_DISTINCT: &[&str] = &["avg", "count", "group_concat", "max", "min", "sum"];

/// The aggregates of one argument, before which ALL may stand.
const TAKE_ALL: &[&str] = &[
    "avg",
    "bit_and",
    "bit_or",
    "bit_xor",
    "count",
    "json_arrayagg",
    "max",
    "min",
    "std",
    "stddev",
    "stddev_pop",
    "stddev_samp",
    "sum",
    "var_pop",
    "var_samp",
    "variance",
];

/// How many arguments the grammar allows. For these functions a wrong number is a syntax error;
/// for all others it is found when the name is looked up.
fn arity(name: &str, distinct: bool) -> RangeInclusive<usize> {
    match name {
        "count" if distinct => 1..=usize::MAX,
        _ if TAKE_ALL.contains(&name) => 1..=1,
        "curdate" | "current_user" | "database" | "row_count" | "schema" | "user" | "utc_date" => {
            0..=0
        }
        "curtime" | "now" | "sysdate" | "utc_time" | "utc_timestamp" => 0..=1,
        "ascii" | "charset" | "collation" | "date" | "day" | "hour" | "microsecond" | "minute"
        | "month" | "quarter" | "reverse" | "second" | "time" | "year" => 1..=1,
        "timestamp" | "week" => 1..=2,
        "coalesce" | "group_concat" | "grouping" => 1..=usize::MAX,
        "json_objectagg" | "left" | "repeat" | "right" | "truncate" => 2..=2,
        "format" => 2..=3,
        "if" | "replace" => 3..=3,
        "insert" => 4..=4,
        _ => 0..=usize::MAX,
    }
}

fn is_aggregate(name: &str) -> bool {
    TAKE_ALL.contains(&name) || matches!(name, "group_concat" | "json_objectagg")
}

impl Parser<'_> {
    /// An expression that begins with a reserved word and is no other construct.
    pub(super) fn reserved_call(&mut self) -> Result<ExprKind> {
        if self.at_any(WINDOW_FUNCTIONS) {
            return self.window_function();
        }
        self.refuse_features(&[("MATCH", "MATCH ... AGAINST")])?;
        if self.at_any(&["DEFAULT (", "VALUES ("]) {
            return self.column_function();
        }
        if self.at_any(RESERVED_FUNCTIONS) {
            return self.call();
        }
        let start = self.offset();
        let name = self.choose(NILADIC_FUNCTIONS);
        let name = name.ok_or_else(|| self.expected("an expression"))?;
        let args = self.if_parenthesized(|parser| parser.arguments(arity(name, false)))?;
        Ok(self.implied_call(name, args.unwrap_or_default(), start))
    }

    /// A function whose one argument is a column's name.
    fn column_function(&mut self) -> Result<ExprKind> {
        let name = lowercase(self.take_ident()?);
        let column = self.parenthesized(Self::column_expr)?;
        self.grow()?;
        Ok(self.implied_call(&name.name, vec![column], name.span.start))
    }

    /// `name(...)`
    pub(super) fn call(&mut self) -> Result<ExprKind> {
        let quoted = self.peek().kind == TokenKind::Name;
        let name = lowercase(self.take_ident()?);
        let gap = &self.source[name.span.end..self.offset()];
        let is_ignored = |&byte: &u8| self.lexer.dialect.ignore_space && is_space(byte);
        let detached = quoted || !gap.iter().all(is_ignored);
        if (detached && SPACE_SENSITIVE.contains(&name.name.as_str()))
            || (quoted && is_reserved(name.name.as_bytes()))
        {
            self.tuple_or_empty(Self::expr)?;
            return Err(detached_name(&name));
        }
        let mut call = self.parenthesized(|parser| match parser.special_call(&name)? {
            Some(call) => Ok(call),
            None => parser.plain_call(name),
        })?;
        if let ExprKind::Call(call) = &mut call
            && is_aggregate(&call.name.name)
        {
            call.over = self.after("OVER", Self::over)?;
        }
        Ok(call)
    }

    fn plain_call(&mut self, name: Ident) -> Result<ExprKind> {
        let function = name.name.as_str();
        let distinct =
            TAKE_DISTINCT.contains(&function) && self.eat_any(&["DISTINCT", "DISTINCTROW"]);
        if TAKE_ALL.contains(&function) {
            self.eat("ALL");
        }
        let args = if function == "count" && !distinct && self.eat("*") {
            Vec::new()
        } else {
            self.arguments(arity(function, distinct))?
        };
        let mut call = Call {
            distinct,
            ..Call::new(name, args)
        };
        if call.name.name == "group_concat" {
            call.order_by = self.order_by()?;
            call.separator = self.after("SEPARATOR", Self::separator)?;
        }
        Ok(ExprKind::Call(Box::new(call)))
    }

    fn separator(&mut self) -> Result<Expr> {
        let start = self.offset();
        match self.literal()? {
            Some(text @ (Literal::String { .. } | Literal::Hex(_))) => {
                self.node(ExprKind::Literal(text), start)
            }
            _ => Err(self.expected("a string")),
        }
    }

    /// Reads no more than `arity` allows, so that the error points at the first one too many.
    pub(super) fn arguments(&mut self, arity: RangeInclusive<usize>) -> Result<Vec<Expr>> {
        let mut args = Vec::new();
        while args.len() < *arity.end() {
            let required = args.len() < *arity.start();
            let more = if args.is_empty() {
                !self.at(")")
            } else {
                self.eat(",")
            };
            if more {
                args.push(self.expr()?);
            } else if required {
                return Err(self.expected("a further argument"));
            } else {
                break;
            }
        }
        Ok(args)
    }
}

fn detached_name(name: &Ident) -> Error {
    let message = format!(
        "FUNCTION {} does not exist. To call the built-in function, write its name without \
         quotes and with no space before the parenthesis",
        name.name
    );
    Error::new(Code::FUNCTION_NAME_COLLISION, message).at(name.span)
}
