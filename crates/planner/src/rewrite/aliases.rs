//! Removing columns that only give another one a second name, as those of a view do.

use std::collections::HashMap;

use porpoise_functions::{ColumnId, ColumnTable};

use crate::logical::{Plan, Query};

pub fn remove(query: &mut Query) {
    let mut aliases = HashMap::new();
    for plan in std::iter::once(&mut query.root).chain(&mut query.shared) {
        plan.walk_mut(&mut |node| extract(node, &query.columns, &mut aliases));
    }
    let rename = |id| *aliases.get(&id).unwrap_or(&id);
    for plan in std::iter::once(&mut query.root).chain(&mut query.shared) {
        plan.walk_mut(&mut |node| node.rename_own(&rename));
    }
    query.output.iter_mut().for_each(|id| *id = rename(*id));
}

fn extract(node: &mut Plan, table: &ColumnTable, aliases: &mut HashMap<ColumnId, ColumnId>) {
    let Plan::Map { input, columns } = node else {
        return;
    };
    // A copy of an outer query's column is no alias: an outer join can make it NULL.
    let own = input.output();
    columns.retain(|(id, expr)| {
        let original = expr
            .as_column()
            .map(|column| *aliases.get(&column).unwrap_or(&column));
        let original = original.filter(|column| own.contains(column));
        let original = original.filter(|&column| table.ty(column) == table.ty(*id));
        aliases.extend(original.map(|original| (*id, original)));
        original.is_none()
    });
    if columns.is_empty() {
        *node = input.take();
    }
}
