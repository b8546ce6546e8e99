//! Looking values up among many constants, instead of comparing with each in turn.
//!
//! `a = 1 OR a = 2 OR ...` becomes `a IN (1, 2, ...)`. The same over several fields, which is
//! what a row IN list is bound to, becomes a join with the constants. Branches go together only
//! if they convert their subjects alike, so each comparison keeps its type.

use std::collections::HashMap;
use std::sync::Arc;

use porpoise_functions::{ColumnTable, Context, Expr, ExprKind, Form};
use porpoise_types::DataType;

use super::implied::is_total;
use crate::logical::{Join, JoinKind, Plan};

const MIN_VALUES: usize = 3;
/// Fewer rows stay a condition, which can reach a scan and prune it.
const MIN_ROWS: usize = 32;
/// Each join makes the plan higher, after the binder has checked its height.
const MAX_JOINS: usize = 32;

pub struct Lists<'a> {
    pub columns: &'a mut ColumnTable,
    pub context: &'a Arc<Context>,
    /// How many joins the whole query has been given.
    pub joins: &'a mut usize,
}

/// The branches of an OR that equate the same subjects with constants, or else any one branch.
struct Group {
    subjects: Vec<Expr>,
    rows: Vec<Vec<Expr>>,
    branches: Vec<Expr>,
}

impl Lists<'_> {
    pub fn look_up(&mut self, plan: &mut Plan) {
        for input in plan.inputs_mut() {
            self.look_up(input);
        }
        let mut input = match &mut plan.inputs_mut()[..] {
            [only] => Some(only.take()),
            _ => None,
        };
        for expr in plan.exprs_mut() {
            self.rewrite(expr, &mut input);
        }
        if let Some(input) = input {
            *plan.inputs_mut()[0] = input;
        }
    }

    /// Joins go onto `input`, if the expression has just one.
    fn rewrite(&mut self, expr: &mut Expr, input: &mut Option<Plan>) {
        for arg in expr.args_mut() {
            self.rewrite(arg, input);
        }
        let ExprKind::Form(Form::Or, branches) = &mut expr.kind else {
            return;
        };
        for mut group in groups(std::mem::take(branches)) {
            if group.subjects.len() == 1 && group.rows.len() >= MIN_VALUES {
                let items = group.rows.into_iter().flatten().collect();
                branches.push(group.subjects.remove(0).among(items));
            } else if let Some(input) = input.as_mut().filter(|_| self.merits_join(&group)) {
                branches.push(self.join(input, group));
            } else {
                branches.extend(group.branches);
            }
        }
        *expr = Expr::or(std::mem::take(branches));
    }

    /// A join computes the subjects for every row, so they must not be able to fail.
    fn merits_join(&self, group: &Group) -> bool {
        group.rows.len() >= MIN_ROWS
            && *self.joins < MAX_JOINS
            && group.subjects.iter().all(|it| is_total(it, self.context))
    }

    /// Marks the rows of `input` that are among the group's, and gives the mark.
    fn join(&mut self, input: &mut Plan, mut group: Group) -> Expr {
        *self.joins += 1;
        let (mut columns, mut tests) = (Vec::new(), group.branches.remove(0).split(Form::And));
        for (field, (test, subject)) in tests.iter_mut().zip(group.subjects).enumerate() {
            let name = format!("column_{field}");
            let id = self.columns.add(name, subject.ty.clone());
            test.nullable = subject.nullable || group.rows.iter().any(|row| is_null(&row[field]));
            test.args_mut()[0] = subject;
            test.args_mut()[1] = self.columns.expr(id);
            columns.push(id);
        }
        let mark = self.columns.add("in", DataType::BOOL);
        let rows = group.rows;
        *input = Plan::Join(Box::new(Join {
            kind: JoinKind::Mark(mark),
            left: input.take(),
            right: Plan::Values { columns, rows },
            conditions: Vec::new(),
            test: Some(Expr::and(tests)),
        }));
        self.columns.expr(mark)
    }
}

/// The groups in the order of their first branches.
fn groups(branches: Vec<Expr>) -> Vec<Group> {
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for branch in branches {
        let (subjects, row): (Vec<Expr>, Vec<Expr>) = constant_fields(&branch).unwrap_or_default();
        let position = match subjects.is_empty() {
            true => groups.len(),
            false => *positions.entry(subjects.clone()).or_insert(groups.len()),
        };
        if position == groups.len() {
            groups.push(Group {
                subjects,
                rows: Vec::new(),
                branches: Vec::new(),
            });
        }
        groups[position].rows.push(row);
        groups[position].branches.push(branch);
    }
    groups
}

/// The subjects and constants of a branch that consists of equalities between such.
fn constant_fields(branch: &Expr) -> Option<(Vec<Expr>, Vec<Expr>)> {
    let parts = match &branch.kind {
        ExprKind::Form(Form::And, parts) => parts,
        _ => std::slice::from_ref(branch),
    };
    let field = |part: &Expr| match part.as_call()? {
        ("=", [subject, constant] | [constant, subject]) if constant.as_literal().is_some() => {
            // A lookup of one field takes no NULL.
            (parts.len() > 1 || !is_null(constant)).then(|| (subject.clone(), constant.clone()))
        }
        _ => None,
    };
    parts.iter().map(field).collect()
}

fn is_null(constant: &Expr) -> bool {
    constant.as_literal().is_some_and(|value| value.is_null())
}
