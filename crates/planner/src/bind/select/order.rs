//! ORDER BY.

use std::mem::take;

use porpoise_functions::{Expr, ExprKind};
use porpoise_syntax::ast;
use porpoise_types::{Code, DataType, Error, Result, TextType};

use super::Projection;
use crate::bind::Binder;
use crate::bind::block::{Clause, Term};
use crate::bind::conditions::Conditions;
use crate::bind::query::Purpose;
use crate::bind::rows::Rows;

pub struct OrderKey {
    pub term: Term,
    pub descending: bool,
}

impl<'a> Binder<'a> {
    pub(in crate::bind) fn order_by(
        &mut self,
        order_by: &'a [ast::OrderItem],
        is_grouped: bool,
    ) -> Result<Vec<OrderKey>> {
        let mut keys = Vec::new();
        for (item, number) in order_by.iter().zip(1..) {
            let term = match self.designated_item(&item.expr)? {
                Some(index) => {
                    let expr = self.block().items[index].term.expr.clone();
                    self.spend_on_copy(&expr)?;
                    self.block().finish_term(expr)
                }
                None => self.term(&item.expr)?,
            };
            if term.has_aggregate() && !is_grouped {
                return Err(stray_aggregate(number, self.block().clause).at(item.expr.span));
            }
            keys.push(OrderKey {
                term,
                descending: item.descending,
            });
        }
        Ok(keys)
    }

    /// Orders the result of something other than a SELECT, of which only the columns are seen.
    pub(in crate::bind) fn order_result(
        &mut self,
        rows: Rows,
        order_by: &'a [ast::OrderItem],
    ) -> Result<Rows> {
        if order_by.is_empty() {
            return Ok(rows);
        }
        self.in_new_block(|binder| {
            let input = binder.add_table("", "", rows)?;
            binder.block().scope = input.scope.clone();
            binder.wildcard(None, Purpose::Values)?;
            binder.enter(Clause::GlobalOrderBy);
            let projection = Projection {
                order: binder.order_by(order_by, false)?,
                items: take(&mut binder.block().items),
                having: Conditions::default(),
                windows: Vec::new(),
                is_kept: false,
            };
            binder.project(input, projection, false)
        })
    }
}

/// The text of which `expr` changes nothing but the collation.
pub fn only_collated(expr: &Expr) -> Option<&Expr> {
    let (ExprKind::Call(function, _), [text]) = (&expr.kind, expr.args()) else {
        return None;
    };
    let (DataType::Text(from), DataType::Text(to)) = (&text.ty, &expr.ty) else {
        return None;
    };
    let shape = |ty: &TextType| (ty.kind, ty.length, ty.collation.charset());
    (function.name() == "cast" && shape(from) == shape(to)).then_some(text)
}

pub fn stray_aggregate(number: usize, clause: Clause) -> Error {
    let (code, target) = match clause {
        Clause::GlobalOrderBy => (
            Code::AGGREGATE_IN_UNION_ORDER,
            "a UNION, EXCEPT or INTERSECT",
        ),
        _ => (
            Code::AGGREGATE_IN_PLAIN_ORDER,
            "the result of a non-aggregated query",
        ),
    };
    let message = format!(
        "Expression #{number} of ORDER BY contains aggregate function and applies to {target}"
    );
    Error::new(code, message)
}
