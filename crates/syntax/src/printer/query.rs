//! Printing queries.

use std::fmt::{Display, Formatter, Result, from_fn};

use super::literal::quoted;
use super::{backticked, between, commas, list_between, parenthesized_if, separated, word_if};
use crate::ast::{
    Cte, ExprKind, FileTable, Join, JoinCondition, JoinKind, Limit, Literal, Lock, OrderItem,
    Query, QueryBody, Select, SelectExpr, SelectItem, SetOperation, SetOperator, TableRef, With,
};

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "{}{}{}{}{}",
            between("", &self.with, " "),
            self.body,
            list_between(" ORDER BY ", &self.order_by, ""),
            between(" ", &self.limit, ""),
            between(" ", &self.lock, ""),
        )
    }
}

impl Display for With {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let recursive = word_if(self.recursive, "RECURSIVE ");
        write!(f, "WITH {recursive}{}", commas(&self.tables))
    }
}

impl Display for Cte {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let columns = list_between(" (", &self.columns, ")");
        write!(f, "{}{columns} AS ({})", self.name, self.query)
    }
}

impl Display for QueryBody {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            QueryBody::Select(select) => select.fmt(f),
            QueryBody::Values(rows) => {
                let rows = rows.iter().map(|row| list_between("ROW(", row, ")"));
                write!(f, "VALUES {}", separated(rows, ", "))
            }
            QueryBody::SetOperation(operation) => operation.fmt(f),
            QueryBody::Nested(query) => write!(f, "({query})"),
        }
    }
}

impl Display for SetOperation {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        set_operand(&self.first).fmt(f)?;
        for operand in &self.rest {
            let op = match operand.op {
                SetOperator::Union => "UNION",
                SetOperator::Intersect => "INTERSECT",
                SetOperator::Except => "EXCEPT",
            };
            let all = word_if(operand.all, " ALL");
            write!(f, " {op}{all} {}", set_operand(&operand.body))?;
        }
        Ok(())
    }
}

fn set_operand(body: &QueryBody) -> impl Display {
    parenthesized_if(matches!(body, QueryBody::SetOperation(_)), body)
}

impl Display for Select {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "SELECT {}{}{}{}{}{}{}{}",
            word_if(self.distinct, "DISTINCT "),
            word_if(self.counts_all_rows, "SQL_CALC_FOUND_ROWS "),
            commas(&self.items),
            list_between(" FROM ", &self.from, ""),
            between(" WHERE ", &self.filter, ""),
            list_between(
                " GROUP BY ",
                &self.group_by,
                word_if(self.rollup, " WITH ROLLUP")
            ),
            between(" HAVING ", &self.having, ""),
            list_between(" WINDOW ", &self.windows, ""),
        )
    }
}

impl Display for SelectItem {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            SelectItem::Wildcard(table) => write!(f, "{}*", between("", table, ".")),
            SelectItem::Expr(item) => write!(f, "{}{}", item.expr, column_alias(item)),
        }
    }
}

/// Printing changes an expression's text, so an alias has to keep the column's name.
fn column_alias(item: &SelectExpr) -> impl Display {
    let names_itself = matches!(
        item.expr.kind,
        ExprKind::Column(_) | ExprKind::Literal(Literal::Number(_))
    );
    from_fn(move |f| match item.alias {
        None if names_itself => Ok(()),
        _ => write!(f, " AS {}", backticked(item.name())),
    })
}

impl Display for TableRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            TableRef::Named { name, alias } => write!(f, "{name}{}", between(" AS ", alias, "")),
            TableRef::File { files, alias } => {
                write!(f, "{files}{}", between(" AS ", alias, ""))
            }
            TableRef::Derived {
                lateral,
                query,
                alias,
                columns,
            } => {
                let lateral = word_if(*lateral, "LATERAL ");
                let columns = list_between(" (", columns, ")");
                write!(f, "{lateral}({query}) AS {alias}{columns}")
            }
            TableRef::Json(table) => table.fmt(f),
            TableRef::Join(join) => join.fmt(f),
        }
    }
}

impl Display for FileTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let path = quoted(&self.path.name);
        let Some(reader) = self.reader else {
            return path.fmt(f);
        };
        write!(f, "{}({path}", reader.name())?;
        for (name, value) in &self.options {
            write!(f, ", {} => {value}", name.name)?;
        }
        f.write_str(")")
    }
}

impl Display for Join {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let natural = word_if(self.condition == JoinCondition::Natural, "NATURAL ");
        let kind = match self.kind {
            JoinKind::Inner => "JOIN",
            JoinKind::Left => "LEFT JOIN",
            JoinKind::Right => "RIGHT JOIN",
        };
        let right = parenthesized_if(matches!(self.right, TableRef::Join(_)), &self.right);
        write!(f, "{} {natural}{kind} {right}", self.left)?;
        match &self.condition {
            JoinCondition::On(condition) => write!(f, " ON {condition}"),
            JoinCondition::Using(columns) => write!(f, " USING ({})", commas(columns)),
            JoinCondition::None | JoinCondition::Natural => Ok(()),
        }
    }
}

impl Display for OrderItem {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}{}", self.expr, word_if(self.descending, " DESC"))
    }
}

impl Display for Limit {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.offset {
            0 => write!(f, "LIMIT {}", self.count),
            offset => write!(f, "LIMIT {} OFFSET {offset}", self.count),
        }
    }
}

impl Display for Lock {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let strength = if self.exclusive { "UPDATE" } else { "SHARE" };
        write!(f, "FOR {strength}{}", word_if(self.nowait, " NOWAIT"))
    }
}
