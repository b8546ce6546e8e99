//! Deciding from a zone that no row in it can pass a filter.

use std::cmp::Ordering;

use porpoise_functions::{ColumnId, Expr, ExprKind, Form};
use porpoise_types::{Collation, Value};

use crate::sort::SortColumn;
use crate::source::Zone;

/// Looks up what is known of a column over the rows in question.
pub type Zones<'a> = dyn Fn(ColumnId) -> Option<Zone> + 'a;

/// False only if `filter` is true for no row.
pub fn may_match(filter: &Expr, zones: &Zones<'_>) -> bool {
    match &filter.kind {
        ExprKind::Form(Form::And, args) => args.iter().all(|arg| may_match(arg, zones)),
        ExprKind::Form(Form::Or, args) => args.iter().any(|arg| may_match(arg, zones)),
        ExprKind::Call(function, args) => call_may_match(function.name(), args, zones),
        _ => true,
    }
}

fn call_may_match(name: &str, args: &[Expr], zones: &Zones<'_>) -> bool {
    use Ordering::{Equal, Greater, Less};

    let (wanted, column, constants): (&[Ordering], _, _) = match (name, args) {
        ("isnull", [column]) => {
            return column
                .as_column()
                .and_then(zones)
                .is_none_or(|zone| zone.null_count != Some(0));
        }
        ("=" | "in", [column, rest @ ..]) => (&[Equal], column, rest),
        ("<>", [column, rest @ ..]) => (&[Less, Greater], column, rest),
        ("<", [column, rest @ ..]) => (&[Less], column, rest),
        ("<=", [column, rest @ ..]) => (&[Less, Equal], column, rest),
        (">", [column, rest @ ..]) => (&[Greater], column, rest),
        (">=", [column, rest @ ..]) => (&[Greater, Equal], column, rest),
        _ => return true,
    };
    let Some(zone) = column.as_column().and_then(zones) else {
        return true;
    };
    if zone.null_count == Some(zone.rows.len()) {
        return false;
    }
    constants.iter().any(|constant| {
        let orders = zone.bounds.as_ref().zip(constant.as_literal());
        let orders = orders.and_then(|(bounds, value)| span(bounds, value, column.ty.collation()));
        orders.is_none_or(|(low, high)| wanted.iter().any(|order| (low..=high).contains(order)))
    })
}

/// False only if every row of `zone` sorts after `bound` by `key`.
pub fn may_reach(zone: &Zone, key: &SortColumn, bound: &Value) -> bool {
    let has_nulls = zone.null_count != Some(0);
    if *bound == Value::Null {
        return has_nulls || !key.nulls_first;
    }
    if has_nulls && key.nulls_first {
        return true;
    }
    let bounds = zone.bounds.as_ref();
    match bounds.and_then(|bounds| span(bounds, bound, key.ty.collation())) {
        Some((_, high)) if key.descending => high.is_ge(),
        Some((low, _)) => low.is_le(),
        None => zone.null_count != Some(zone.rows.len()),
    }
}

/// How the least and the greatest value of a zone can compare with `value`.
fn span(
    (least, greatest): &(Value, Value),
    value: &Value,
    collation: Collation,
) -> Option<(Ordering, Ordering)> {
    match (least, greatest, value) {
        (Value::Exact(least), Value::Exact(greatest), Value::Exact(value)) => {
            Some((least.cmp(value), greatest.cmp(value)))
        }
        (Value::Real(least), Value::Real(greatest), Value::Real(value)) => {
            Some((least.partial_cmp(value)?, greatest.partial_cmp(value)?))
        }
        (Value::Bytes(least), Value::Bytes(greatest), Value::Bytes(value)) => {
            text_span(least, greatest, value, collation)
        }
        _ => None,
    }
}

/// The bounds are in byte order, which says little about the order under a collation. What it
/// does say is that every value starts with the prefix that the two bounds share.
fn text_span(
    least: &[u8],
    greatest: &[u8],
    value: &[u8],
    collation: Collation,
) -> Option<(Ordering, Ordering)> {
    if collation.is_bytewise() {
        return Some((least.cmp(value), greatest.cmp(value)));
    }
    if least == greatest {
        let order = collation.compare(least, value);
        return Some((order, order));
    }
    if collation != Collation::Utf8mb4_0900AiCi {
        return None;
    }
    let shared = least
        .iter()
        .zip(greatest)
        .take_while(|(a, b)| a == b && a.is_ascii())
        .count();
    let (mut prefix, mut key) = (Vec::new(), Vec::new());
    collation.append_key(&least[..shared], &mut prefix);
    collation.append_key(value, &mut key);
    (!key.starts_with(&prefix)).then(|| (prefix.cmp(&key), prefix.cmp(&key)))
}

#[cfg(test)]
mod tests {
    use porpoise_types::{DataType, Settings};

    use super::*;

    fn passes(bounds: (Value, Value), ty: DataType, operator: &str, value: Value) -> bool {
        let args = vec![
            Expr::column(ColumnId(0), ty.clone(), true),
            Expr::literal(value, ty),
        ];
        let filter = Expr::call(operator, args, &Settings::default()).unwrap();
        let zone = Zone {
            rows: 0..9,
            bounds: Some(bounds),
            null_count: None,
        };
        may_match(&filter, &|_| Some(zone.clone()))
    }

    #[test]
    fn numbers_are_judged_by_their_bounds() {
        let check = |operator, value: i32| {
            passes(
                (Value::int(10), Value::int(20)),
                DataType::BIGINT,
                operator,
                Value::int(value),
            )
        };
        assert!(check("=", 10) && check("<=", 10) && check(">", 19) && check("<>", 10));
        assert!(!check("=", 21) && !check("<", 10) && !check(">", 20) && !check(">=", 21));
    }

    #[test]
    fn a_threshold_rules_out_zones_that_sort_after_it() {
        let reaches = |descending, null_count, bound: Value| {
            let zone = Zone {
                rows: 0..9,
                bounds: Some((Value::int(10), Value::int(20))),
                null_count,
            };
            may_reach(
                &zone,
                &SortColumn::new(0, DataType::BIGINT, descending),
                &bound,
            )
        };
        assert!(reaches(false, Some(0), Value::int(10)) && !reaches(false, Some(0), Value::int(9)));
        assert!(reaches(true, None, Value::int(20)) && !reaches(true, None, Value::int(21)));
        assert!(reaches(false, Some(1), Value::int(9)) && reaches(false, None, Value::int(9)));
        assert!(reaches(false, Some(1), Value::Null) && !reaches(false, Some(0), Value::Null));
        assert!(reaches(true, Some(0), Value::Null));
    }

    #[test]
    fn byte_order_is_not_trusted_under_a_collation() {
        let check = |collation, least, greatest, value| {
            let bounds = (Value::bytes(least), Value::bytes(greatest));
            passes(
                bounds,
                DataType::varchar(20, collation),
                "=",
                Value::bytes(value),
            )
        };
        assert!(check(Collation::DEFAULT, "Apple", "Pear", "melon"));
        assert!(!check(Collation::Binary, "Apple", "Pear", "melon"));
        assert!(check(Collation::DEFAULT, "ID-100", "ID-199", "id-150"));
        assert!(!check(Collation::DEFAULT, "ID-100", "ID-199", "id-250"));
    }
}
