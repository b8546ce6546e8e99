//! Printing queries.

use porpoise_syntax::ast::{
    Expr, Ident, Join, JoinCondition, JoinKind, Limit, OrderItem, Query, QueryBody, Select,
    SelectItem, TableRef, With,
};

use super::{Canonical, joined};
use crate::statement::query::ident;

impl Canonical<'_> {
    pub fn query(&self, query: &Query) -> String {
        self.query_with(query, true)
    }

    /// In an expression, only the aliases that were written are printed.
    pub(super) fn subquery(&self, query: &Query) -> String {
        self.query_with(query, false)
    }

    fn query_with(&self, query: &Query, names_all: bool) -> String {
        let with = query.with.as_ref().map(|with| self.with(with));
        let mut text = with.unwrap_or_default() + &self.body(&query.body, names_all);
        text += &self.order(" order by ", &query.order_by);
        match query.limit {
            Some(Limit { count, offset: 0 }) => format!("{text} limit {count}"),
            Some(Limit { count, offset }) => format!("{text} limit {offset},{count}"),
            None => text,
        }
    }

    /// Nothing at all if there are no keys.
    pub(super) fn order(&self, words: &str, keys: &[OrderItem]) -> String {
        let list = joined(keys, ",", |key| {
            self.expr(&key.expr) + if key.descending { " desc" } else { "" }
        });
        if keys.is_empty() {
            list
        } else {
            format!("{words}{list}")
        }
    }

    fn with(&self, with: &With) -> String {
        let tables = joined(&with.tables, ", ", |cte| {
            format!(
                "{}{} as ({})",
                cte.name,
                names(&cte.columns),
                self.query(&cte.query)
            )
        });
        format!(
            "with {}{tables} ",
            if with.recursive { "recursive " } else { "" }
        )
    }

    fn body(&self, body: &QueryBody, names_all: bool) -> String {
        let operand = |body: &QueryBody| match body {
            QueryBody::SetOperation(_) => format!("({})", self.body(body, names_all)),
            _ => self.body(body, names_all),
        };
        match body {
            QueryBody::Select(select) => self.select(select, names_all),
            QueryBody::Values(rows) => format!(
                "values {}",
                joined(rows, ",", |row| format!("row({})", self.list(row)))
            ),
            QueryBody::Nested(query) => format!("({})", self.query_with(query, names_all)),
            QueryBody::SetOperation(operation) => {
                let rest = joined(&operation.rest, "", |next| {
                    let op = format!("{:?}", next.op).to_lowercase();
                    format!(
                        " {op}{} {}",
                        if next.all { " all" } else { "" },
                        operand(&next.body)
                    )
                });
                operand(&operation.first) + &rest
            }
        }
    }

    fn select(&self, select: &Select, names_all: bool) -> String {
        let items = joined(&select.items, ",", |item| match item {
            SelectItem::Wildcard(Some(table)) => format!("{}.*", self.table_name(table)),
            SelectItem::Wildcard(None) => "*".to_owned(),
            SelectItem::Expr(item) if !names_all && item.alias.is_none() => self.expr(&item.expr),
            SelectItem::Expr(item) => {
                format!("{} AS {}", self.expr(&item.expr), ident(item.name()))
            }
        });
        let mut text = format!(
            "select {}{items}",
            if select.distinct { "distinct " } else { "" }
        );
        let tables = select.from.iter().map(|table| self.table(table));
        if let Some(from) = tables.reduce(|left, right| format!("({left} join {right})")) {
            text += &format!(" from {from}");
        }
        text += &self.clause("where", select.filter.as_ref());
        if !select.group_by.is_empty() {
            let rollup = if select.rollup { " with rollup" } else { "" };
            text += &format!(" group by {}{rollup}", self.list(&select.group_by));
        }
        text + &self.clause("having", select.having.as_ref()) + &self.named_windows(&select.windows)
    }

    fn clause(&self, word: &str, condition: Option<&Expr>) -> String {
        condition.map_or(String::new(), |it| {
            format!(" {word} {}", self.condition(it, false))
        })
    }

    fn table(&self, table: &TableRef) -> String {
        match table {
            TableRef::Named {
                name,
                alias: Some(alias),
            } if *alias != name.name => format!("{} {alias}", self.table_name(name)),
            TableRef::Named { name, .. } => self.table_name(name),
            TableRef::File { .. } | TableRef::Json(_) => table.to_string(),
            TableRef::Derived {
                lateral,
                query,
                alias,
                columns,
            } => {
                let lateral = if *lateral { "lateral " } else { "" };
                format!("{lateral}({}) {alias}{}", self.query(query), names(columns))
            }
            TableRef::Join(join) => self.join(join),
        }
    }

    fn join(&self, join: &Join) -> String {
        let kind = match join.kind {
            JoinKind::Inner => "join",
            JoinKind::Left => "left join",
            JoinKind::Right => "right join",
        };
        let (left, right) = (self.table(&join.left), self.table(&join.right));
        match &join.condition {
            JoinCondition::None => format!("({left} {kind} {right})"),
            JoinCondition::On(on) => {
                format!("({left} {kind} {right} on({}))", self.condition(on, false))
            }
            JoinCondition::Using(columns) => {
                format!("({left} {kind} {right} using{})", names(columns))
            }
            JoinCondition::Natural => format!("({left} natural {kind} {right})"),
        }
    }
}

fn names(columns: &[Ident]) -> String {
    match columns {
        [] => String::new(),
        _ => format!(" ({})", joined(columns, ",", Ident::to_string)),
    }
}
