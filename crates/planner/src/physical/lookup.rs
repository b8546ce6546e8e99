//! Finding the values that a scan's filters confine its columns to, for a source with indexes.

use porpoise_functions::Expr;
use porpoise_types::Value;

use crate::logical::Scan;

/// Each such column's position among the source's fields, with its values as that field holds them.
pub fn known_values(scan: &Scan, filters: &[Expr]) -> Vec<(usize, Vec<Value>)> {
    let known = |filter: &Expr| {
        let ("=" | "in", [column, constants @ ..]) = filter.as_call()? else {
            return None;
        };
        let is_read = |(id, _): &&(_, usize)| column.as_column() == Some(*id);
        let &(_, position) = scan.columns.iter().find(is_read)?;
        let own = &scan.source.fields()[position].ty;
        let value = |constant: &Expr| {
            let is_alike =
                constant.ty.lane() == own.lane() && constant.ty.collation() == own.collation();
            constant.as_literal().filter(|_| is_alike).cloned()
        };
        Some((
            position,
            constants.iter().map(value).collect::<Option<_>>()?,
        ))
    };
    filters.iter().filter_map(known).collect()
}
