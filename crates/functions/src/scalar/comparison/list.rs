//! Binding IN: a lookup among the constants of each family, and `=` for the other items.

use porpoise_types::{Code, DataType, Error, Result, Settings};

use super::align::{Family, Purpose, align};
use super::set;
use crate::Expr;
use crate::declare::{Binding, Function, Param, PushDown};
use crate::scalar::constant::quiet_value;
use crate::scalar::json::compare_by_keys;

/// The most nodes that copies of the subject may add up to.
const MAX_COPIED_NODES: usize = 1_000_000;

/// What IN becomes: a subject and literals of its encoding, none of them NULL.
pub static LOOKUP: Function = Function::new(
    "in",
    &[Param::Any, Param::Any],
    |_| Ok(DataType::BOOL),
    set::kernel,
)
.variadic()
.push_down(PushDown::Mysql);

pub fn rewrite(mut args: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    if args.len() == 2 {
        return Expr::call("=", args, settings);
    }
    compare_by_keys(&mut args, settings)?;
    let subject = args.remove(0);
    let mut tests = Vec::new();
    let (groups, purpose) = group(&subject, args);
    for items in groups {
        let mut call = Binding {
            name: " IN ",
            args: [subject.clone()].into_iter().chain(items).collect(),
            settings,
        };
        align(&mut call, purpose)?;
        let items = call.args.split_off(1);
        add_tests(&mut tests, call.args.remove(0), items, settings)?;
    }
    Ok(Expr::or(tests))
}

/// The items that are compared in the same way, and the rule that finds that way.
fn group(subject: &Expr, items: Vec<Expr>) -> (Vec<Vec<Expr>>, Purpose) {
    let is = |family, expr: &Expr| Family::of(&expr.ty) == Some(family);
    let is_number = |expr: &Expr| is(Family::Exact, expr) || is(Family::Real, expr);
    let all = || items.iter().chain([subject]);
    if !all().any(is_number) && all().any(|expr| is(Family::Date, expr)) {
        return (vec![items], Purpose::Membership);
    }
    let kind = |item: &Expr| match is(Family::Exact, subject) {
        true => is(Family::Exact, item),
        false => is_number(item),
    };
    let is_uniform = |item: &Expr| item.is_constant() && kind(item) == kind(&items[0]);
    let purpose = match items.iter().all(is_uniform) {
        true => Purpose::Membership,
        false => Purpose::Match,
    };
    (by_family(items), purpose)
}

/// MySQL compares each item in the type that it and the subject call for.
fn by_family(items: Vec<Expr>) -> Vec<Vec<Expr>> {
    let mut groups: Vec<Vec<Expr>> = Vec::new();
    for item in items {
        let is_kin = |group: &&mut Vec<Expr>| Family::of(&group[0].ty) == Family::of(&item.ty);
        match groups.iter_mut().find(is_kin) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

fn add_tests(
    tests: &mut Vec<Expr>,
    subject: Expr,
    items: Vec<Expr>,
    settings: &Settings,
) -> Result<()> {
    let (mut constants, mut others, mut has_null) = (Vec::new(), Vec::new(), false);
    for item in items {
        match quiet_value(&item, settings) {
            Some(value) if value.is_null() => has_null = true,
            Some(value) => constants.push(Expr::literal(value, item.ty)),
            None => others.push(item),
        }
    }
    if others.len().saturating_mul(subject.size()) > MAX_COPIED_NODES {
        let message = format!("An IN list expands to over {MAX_COPIED_NODES} terms");
        return Err(Error::new(Code::CAPACITY_EXCEEDED, message));
    }
    if !constants.is_empty() {
        tests.push(subject.clone().among(constants));
    }
    for item in others {
        tests.push(Expr::call("=", vec![subject.clone(), item], settings)?);
    }
    tests.extend(has_null.then(|| Expr::null(DataType::BOOL)));
    Ok(())
}
