//! Partitioning, laid out as SHOW CREATE TABLE does it.

use super::literal::quoted;
use super::{backticked, between, separated};
use crate::ast::{
    Expr, ExprKind, Ident, Literal, Partition, PartitionBy, PartitionScheme, PartitionValues,
    Partitioning,
};
use crate::lexer::is_reserved;

impl Partitioning {
    /// The whole clause in its versioned comment. `show` writes the expression by which rows are
    /// divided.
    pub fn shown(&self, engine: &str, show: &dyn Fn(&Expr) -> String) -> String {
        let Partitioning {
            scheme,
            subscheme,
            partitions,
        } = self;
        let has_columns = matches!(
            (scheme.method, &scheme.by),
            ("RANGE" | "LIST", PartitionBy::Columns(_))
        );
        let version = if has_columns { 50500 } else { 50100 };
        let mut text = format!(
            "/*!{version} PARTITION BY {}",
            method(scheme, version, show)
        );
        let count = scheme.count.filter(|_| partitions.is_empty());
        text += &between("\nPARTITIONS ", &count, "").to_string();
        if let Some(subscheme) = subscheme {
            let are_named = partitions
                .iter()
                .any(|partition| !partition.subpartitions.is_empty());
            let count = subscheme.count.filter(|_| !are_named);
            let count = between("\nSUBPARTITIONS ", &count, "");
            text += &format!(
                "\nSUBPARTITION BY {}{count}",
                method(subscheme, version, show)
            );
        }
        if !partitions.is_empty() {
            let each = partitions
                .iter()
                .map(|each| partition(each, has_columns, engine));
            text += &format!("\n({})", separated(each, ",\n "));
        }
        text + " */"
    }
}

fn method(scheme: &PartitionScheme, version: u32, show: &dyn Fn(&Expr) -> String) -> String {
    let method = scheme.method;
    let columns = match &scheme.by {
        PartitionBy::Expr(expr) => return format!("{method} ({})", show(expr)),
        PartitionBy::Columns(columns) => separated(columns.iter().map(name), ","),
    };
    if scheme.has_old_hashing {
        format!("{method} */ /*!50611 ALGORITHM = 1 */ /*!{version} ({columns})")
    } else if method.ends_with("KEY") {
        format!("{method} ({columns})")
    } else {
        format!("{method}  COLUMNS({columns})")
    }
}

fn partition(partition: &Partition, has_columns: bool, engine: &str) -> String {
    let values = partition
        .values
        .as_ref()
        .map(|values| bounds(values, has_columns));
    let head = format!(
        "PARTITION {}{}",
        name(&partition.name),
        between(" VALUES ", &values, "")
    );
    if partition.subpartitions.is_empty() {
        return head + &options(partition, engine);
    }
    let subpartition =
        |each: &Partition| format!("SUBPARTITION {}{}", name(&each.name), options(each, engine));
    let subpartitions = partition.subpartitions.iter().map(subpartition);
    format!("{head}\n ({})", separated(subpartitions, ",\n  "))
}

fn options(partition: &Partition, engine: &str) -> String {
    format!(
        "{}{}{} ENGINE = {engine}",
        between(" MAX_ROWS = ", &partition.max_rows, ""),
        between(" MIN_ROWS = ", &partition.min_rows, ""),
        between(" COMMENT = ", &partition.comment.as_deref().map(quoted), ""),
    )
}

fn bounds(values: &PartitionValues, has_columns: bool) -> String {
    match values {
        PartitionValues::LessThan(bounds) if !has_columns && matches!(bounds[..], [None]) => {
            "LESS THAN MAXVALUE".to_owned()
        }
        PartitionValues::LessThan(bounds) => {
            let bound = |bound: &Option<Expr>| bound.as_ref().map_or("MAXVALUE".into(), value);
            format!("LESS THAN ({})", separated(bounds.iter().map(bound), ","))
        }
        PartitionValues::In(values) => {
            let mut values: Vec<_> = values.iter().collect();
            values
                .sort_by_key(|value| has_columns || value.kind != ExprKind::Literal(Literal::Null));
            format!("IN ({})", separated(values.into_iter().map(value), ","))
        }
    }
}

fn value(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Row(fields) => format!("({})", separated(fields.iter().map(value), ",")),
        _ => expr.to_string(),
    }
}

/// Here MySQL leaves out the quotes where it can.
fn name(Ident { name, .. }: &Ident) -> String {
    let is_plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !is_reserved(name.as_bytes());
    match is_plain {
        true => name.clone(),
        false => backticked(name).to_string(),
    }
}
