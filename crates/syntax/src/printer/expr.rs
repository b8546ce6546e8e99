//! Printing expressions.

use std::fmt::{Display, Formatter, Result, from_fn};

use super::{between, commas, parenthesized_if, separated, word_if};
use crate::ast::{
    BinaryOp, Call, Case, CastType, CompareOp, Expr, ExprKind, IsTest, JsonResponse, JsonValue,
    Literal, Quantifier, Scope, SystemVariable, UnaryOp,
};
use crate::precedence::Precedence;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let level = precedence(self);
        let left = |operand| at_least(level.left_operand(), operand);
        let right = |operand| at_least(level.tighter(), operand);
        let not = |negated: &bool| word_if(*negated, "NOT ");
        match &self.kind {
            ExprKind::Literal(literal) => literal.fmt(f),
            ExprKind::Column(column) => column.fmt(f),
            ExprKind::Parameter(_) => f.write_str("?"),
            ExprKind::UserVariable(name) => write!(f, "@{name}"),
            ExprKind::Assign { name, value } => write!(f, "(@{name} := {value})"),
            ExprKind::SystemVariable(variable) => variable.fmt(f),
            ExprKind::Unary { op, operand } => write!(f, "{op}{}", at_least(level, operand)),
            ExprKind::Binary {
                op,
                left: a,
                right: b,
            } => write!(f, "{} {op} {}", left(a), right(b)),
            ExprKind::Compare {
                op,
                left: a,
                right: b,
            } => write!(f, "{} {op} {}", left(a), right(b)),
            ExprKind::And(terms) => separated(terms.iter().map(right), " AND ").fmt(f),
            ExprKind::Or(terms) => separated(terms.iter().map(right), " OR ").fmt(f),
            ExprKind::Is {
                operand,
                test,
                negated,
            } => {
                write!(f, "{} IS {}{test}", left(operand), not(negated))
            }
            ExprKind::Between {
                operand,
                low,
                high,
                negated,
            } => {
                let (operand, low, high) = (left(operand), right(low), right(high));
                write!(f, "{operand} {}BETWEEN {low} AND {high}", not(negated))
            }
            ExprKind::Like {
                operand,
                pattern,
                escape,
                negated,
            } => {
                let simple = |operand| at_least(Precedence::Unary, operand);
                let escape = escape.as_deref().map(simple);
                write!(
                    f,
                    "{} {}LIKE {}",
                    left(operand),
                    not(negated),
                    simple(pattern)
                )?;
                between(" ESCAPE ", &escape, "").fmt(f)
            }
            ExprKind::InList {
                operand,
                list,
                negated,
            } => {
                write!(
                    f,
                    "{} {}IN ({})",
                    left(operand),
                    not(negated),
                    in_list(list)
                )
            }
            ExprKind::InSubquery {
                operand,
                query,
                negated,
            } => {
                write!(f, "{} {}IN ({query})", left(operand), not(negated))
            }
            ExprKind::Quantified {
                operand,
                op,
                quantifier,
                query,
            } => {
                write!(f, "{} {op} {quantifier} ({query})", left(operand))
            }
            ExprKind::Exists(query) => write!(f, "EXISTS ({query})"),
            ExprKind::Subquery(query) => write!(f, "({query})"),
            ExprKind::Row(fields) => write!(f, "ROW({})", commas(fields)),
            ExprKind::Case(case) => case.fmt(f),
            ExprKind::Cast { operand, to } if let CastType::AtTimeZone { .. } = **to => {
                write!(f, "CAST({operand} {to})")
            }
            ExprKind::Cast { operand, to } => write!(f, "CAST({operand} AS {to})"),
            ExprKind::Collate { operand, collation } => {
                write!(f, "{} COLLATE {collation}", left(operand))
            }
            ExprKind::DateAdd {
                date,
                amount,
                unit,
                subtract,
            } => {
                let name = if *subtract { "DATE_SUB" } else { "DATE_ADD" };
                write!(f, "{name}({date}, INTERVAL {amount} {})", unit.name())
            }
            ExprKind::Extract { unit, operand } => {
                write!(f, "EXTRACT({} FROM {operand})", unit.name())
            }
            ExprKind::JsonValue(call) => call.fmt(f),
            ExprKind::Call(call) => write!(f, "{call}{}", between(" OVER ", &call.over, "")),
        }
    }
}

/// The level of the expression as it is printed.
fn precedence(expr: &Expr) -> Precedence {
    match &expr.kind {
        ExprKind::Or(_) => Precedence::Or,
        ExprKind::And(_) => Precedence::And,
        ExprKind::Unary {
            op: UnaryOp::Not, ..
        } => Precedence::Not,
        ExprKind::Unary { .. } => Precedence::Unary,
        ExprKind::Binary { op, .. } => Precedence::of(*op),
        ExprKind::Is { test, .. } if *test != IsTest::Null => Precedence::Truth,
        ExprKind::Is { .. } | ExprKind::Compare { .. } | ExprKind::Quantified { .. } => {
            Precedence::Comparison
        }
        ExprKind::Between { .. }
        | ExprKind::Like { .. }
        | ExprKind::InList { .. }
        | ExprKind::InSubquery { .. } => Precedence::Predicate,
        ExprKind::Collate { .. } => Precedence::Collate,
        _ => Precedence::Atom,
    }
}

fn at_least(floor: Precedence, operand: &Expr) -> impl Display {
    parenthesized_if(precedence(operand) < floor, operand)
}

/// A list of one subquery needs a unary plus, or it would read as `IN (query)`.
fn in_list(list: &[Expr]) -> impl Display {
    let lone_subquery = matches!(list, [only] if matches!(only.kind, ExprKind::Subquery(_)));
    from_fn(move |f| write!(f, "{}{}", word_if(lone_subquery, "+"), commas(list)))
}

impl Display for Case {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "CASE{}", between(" ", &self.operand, ""))?;
        for branch in &self.branches {
            write!(f, " WHEN {} THEN {}", branch.condition, branch.result)?;
        }
        write!(f, "{} END", between(" ELSE ", &self.otherwise, ""))
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let name = self.name.name.as_str();
        match (name, self.args.as_slice()) {
            ("count", []) => f.write_str("count(*)"),
            ("member of", [value, array]) => {
                let value = at_least(Precedence::BitOr, value);
                write!(
                    f,
                    "({value} MEMBER OF ({}))",
                    at_least(Precedence::Unary, array)
                )
            }
            ("trim", [text, cut]) => write!(f, "trim({cut} FROM {text})"),
            ("trim_leading", [text, cut]) => write!(f, "trim(LEADING {cut} FROM {text})"),
            ("trim_trailing", [text, cut]) => write!(f, "trim(TRAILING {cut} FROM {text})"),
            ("weight_string", [text, length]) => write!(f, "{name}({text} AS CHAR({length}))"),
            ("char_using", [bytes, charset]) if let Some(codes) = bytes.arguments_of("char") => {
                write!(f, "char({} USING {charset})", commas(codes))
            }
            ("timestampdiff" | "get_format", [first, rest @ ..]) => {
                write!(f, "{name}({}, {})", keyword_argument(first), commas(rest))
            }
            (_, args) if is_plain_word(name) => {
                let distinct = word_if(self.distinct, "DISTINCT ");
                let order = super::list_between(" ORDER BY ", &self.order_by, "");
                let separator = between(" SEPARATOR ", &self.separator, "");
                write!(f, "{name}({distinct}{}{order}{separator})", commas(args))
            }
            (_, args) => write!(f, "{}({})", self.name, commas(args)),
        }
    }
}

impl Display for JsonValue {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let returning = between(" RETURNING ", &self.returning, "");
        write!(f, "JSON_VALUE({}, {}{returning}", self.document, self.path)?;
        for (response, event) in [(&self.on_empty, "EMPTY"), (&self.on_error, "ERROR")] {
            match response {
                JsonResponse::Null => {}
                JsonResponse::Error => write!(f, " ERROR ON {event}")?,
                JsonResponse::Default(value) => write!(f, " DEFAULT {value} ON {event}")?,
            }
        }
        f.write_str(")")
    }
}

/// An argument that is written as a keyword and held as a string.
fn keyword_argument(argument: &Expr) -> impl Display {
    from_fn(move |f| match &argument.kind {
        ExprKind::Literal(Literal::String { bytes, .. }) => bytes.escape_ascii().fmt(f),
        _ => argument.fmt(f),
    })
}

fn is_plain_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Display for SystemVariable {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let scope = match self.scope {
            None => "",
            Some(Scope::Session) => "SESSION.",
            Some(Scope::Global) => "GLOBAL.",
        };
        write!(f, "@@{scope}{}", self.name)
    }
}

impl Display for UnaryOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            UnaryOp::Negate => "-",
            UnaryOp::Not => "NOT ",
            UnaryOp::BitNot => "~",
        })
    }
}

impl Display for BinaryOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::IntDivide => "DIV",
            BinaryOp::Modulo => "%",
            BinaryOp::BitAnd => "&",
            BinaryOp::BitOr => "|",
            BinaryOp::BitXor => "^",
            BinaryOp::ShiftLeft => "<<",
            BinaryOp::ShiftRight => ">>",
            BinaryOp::Xor => "XOR",
        })
    }
}

impl Display for CompareOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            CompareOp::Eq => "=",
            CompareOp::NotEq => "<>",
            CompareOp::Lt => "<",
            CompareOp::LtEq => "<=",
            CompareOp::Gt => ">",
            CompareOp::GtEq => ">=",
            CompareOp::NullSafeEq => "<=>",
        })
    }
}

impl Display for IsTest {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            IsTest::Null => "NULL",
            IsTest::True => "TRUE",
            IsTest::False => "FALSE",
        })
    }
}

impl Display for Quantifier {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Quantifier::Any => "ANY",
            Quantifier::All => "ALL",
        })
    }
}
