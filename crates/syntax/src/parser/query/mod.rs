//! Queries: WITH, set operations, ORDER BY and LIMIT.

mod from;
mod into;
mod item_name;
mod select;

use porpoise_types::{Code, Error, Result};

use super::Parser;
use crate::ast::{
    Cte, Expr, Limit, OrderItem, Query, QueryBody, SetOperand, SetOperation, SetOperator, With,
};
pub use into::Outfile;

const UNSUPPORTED_ENDINGS: &[&str] = &["FOR UPDATE", "FOR SHARE", "LOCK IN SHARE MODE"];

impl Parser<'_> {
    fn query_expression(&mut self) -> Result<Query> {
        self.subtree(|parser| {
            let query = Query {
                with: parser.after("WITH", Self::with)?,
                body: parser.unions()?,
                order_by: parser.order_by()?,
                limit: parser.after("LIMIT", Self::limit)?,
            };
            parser.optional_into()?;
            parser.refuse("SELECT ...", UNSUPPORTED_ENDINGS)?;
            parser.grow()?;
            let bare = has_only_body(&query);
            Ok(match query.body {
                QueryBody::Nested(inner) if bare => *inner,
                _ => query,
            })
        })
    }

    /// `(query)`
    pub(super) fn subquery(&mut self) -> Result<Box<Query>> {
        self.parenthesized(Self::query).map(Box::new)
    }

    fn with(&mut self) -> Result<With> {
        let with = With {
            recursive: self.eat("RECURSIVE"),
            tables: self.list(Self::cte)?,
        };
        self.refuse("", &["UPDATE", "DELETE"])?;
        Ok(with)
    }

    fn cte(&mut self) -> Result<Cte> {
        let name = self.ident()?;
        let columns = self.optional_columns()?;
        self.expect("AS")?;
        Ok(Cte {
            name,
            columns,
            query: self.parenthesized(Self::query)?,
        })
    }

    fn unions(&mut self) -> Result<QueryBody> {
        let operators = [
            ("UNION", SetOperator::Union),
            ("EXCEPT", SetOperator::Except),
        ];
        self.set_operation(&operators, |parser| parser.subtree(Self::intersections))
    }

    fn intersections(&mut self) -> Result<QueryBody> {
        self.set_operation(
            &[("INTERSECT", SetOperator::Intersect)],
            Self::query_primary,
        )
    }

    fn set_operation(
        &mut self,
        operators: &[(&str, SetOperator)],
        operand: fn(&mut Self) -> Result<QueryBody>,
    ) -> Result<QueryBody> {
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(op) = self.choose(operators) {
            into::refuse_misplaced(self.outfile.as_ref())?;
            let all = !self.eat("DISTINCT") && self.eat("ALL");
            let body = operand(self)?;
            rest.push(SetOperand { op, all, body });
        }
        if rest.is_empty() {
            return Ok(first);
        }
        self.grow()?;
        let operation = SetOperation { first, rest };
        Ok(QueryBody::SetOperation(Box::new(operation)))
    }

    fn query_primary(&mut self) -> Result<QueryBody> {
        if self.eat("SELECT") {
            self.select().map(QueryBody::Select)
        } else if self.eat("TABLE") {
            self.explicit_table().map(QueryBody::Select)
        } else if self.eat("VALUES") {
            self.list(Self::values_row).map(QueryBody::Values)
        } else if self.at("(") {
            let query = self.parenthesized(Self::query_expression)?;
            if has_only_body(&query) {
                return Ok(query.body);
            }
            Ok(QueryBody::Nested(Box::new(query)))
        } else {
            Err(self.expected("a query"))
        }
    }

    fn values_row(&mut self) -> Result<Vec<Expr>> {
        if self.at("ROW ( )") {
            let message = "Each row of a VALUES clause must have at least one column, \
                           unless when used as source in an INSERT statement.";
            return Err(Error::new(Code::EMPTY_VALUES_ROW, message).at(self.peek().span));
        }
        self.expect("ROW")?;
        self.tuple(Self::expr)
    }

    fn order_by(&mut self) -> Result<Vec<OrderItem>> {
        if !self.eat("ORDER") {
            return Ok(Vec::new());
        }
        self.expect("BY")?;
        self.list(|parser| {
            Ok(OrderItem {
                expr: parser.expr()?,
                descending: !parser.eat("ASC") && parser.eat("DESC"),
            })
        })
    }

    fn limit(&mut self) -> Result<Limit> {
        let first = self.unsigned()?;
        let (offset, count) = match self.after(",", Self::unsigned)? {
            Some(count) => (first, count),
            None => (self.after("OFFSET", Self::unsigned)?.unwrap_or(0), first),
        };
        Ok(Limit { count, offset })
    }
}

fn has_only_body(query: &Query) -> bool {
    query.with.is_none() && query.order_by.is_empty() && query.limit.is_none()
}
