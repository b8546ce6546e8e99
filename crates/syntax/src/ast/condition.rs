//! The expressions that MySQL takes for conditions.

use super::{BinaryOp, Expr, ExprKind, Literal, UnaryOp};

/// How the names of the functions that MySQL takes for conditions begin.
const TESTS: [&str; 19] = [
    "is_ipv",
    "is_uuid",
    "isnull",
    "json_contains",
    "json_overlaps",
    "json_schema_valid",
    "json_valid",
    "mbr",
    "member of",
    "regexp_like",
    "st_contains",
    "st_crosses",
    "st_disjoint",
    "st_equals",
    "st_intersects",
    "st_is",
    "st_touches",
    "st_within",
    "strcmp",
];

impl Expr {
    /// Whether its value is true, false or NULL by its very form.
    pub fn is_condition(&self) -> bool {
        match &self.kind {
            ExprKind::Literal(literal) => matches!(literal, Literal::Bool(_)),
            ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
            ExprKind::Binary { op, .. } => *op == BinaryOp::Xor,
            ExprKind::Call(call) => TESTS.iter().any(|test| call.name.name.starts_with(test)),
            ExprKind::Compare { .. }
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Is { .. }
            | ExprKind::Between { .. }
            | ExprKind::Like { .. }
            | ExprKind::InList { .. }
            | ExprKind::InSubquery { .. }
            | ExprKind::Quantified { .. }
            | ExprKind::Exists(_) => true,
            _ => false,
        }
    }
}
