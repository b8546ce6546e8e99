//! INSERT.

use porpoise_types::Result;

use crate::ast::{Expr, Ident, Insert, InsertSource};
use crate::parser::Parser;

impl Parser<'_> {
    /// What follows INSERT.
    pub(super) fn insert(&mut self) -> Result<Box<Insert>> {
        self.eat_any(&["LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY"]);
        self.refuse("INSERT", &["IGNORE"])?;
        self.eat("INTO");
        let table = self.table_name()?;
        self.refuse("", &["PARTITION"])?;
        let (columns, source) = if self.eat("SET") {
            let (columns, row) = self.list(Self::column_and_value)?.into_iter().unzip();
            (columns, InsertSource::Values(vec![row]))
        } else {
            (self.insert_columns()?, self.insert_source()?)
        };
        self.refuse("INSERT ...", &["AS", "ON DUPLICATE KEY UPDATE"])?;
        Ok(Box::new(Insert {
            table,
            columns,
            source,
        }))
    }

    fn insert_columns(&mut self) -> Result<Vec<Ident>> {
        if !self.at("(") || self.at_subquery() {
            return Ok(Vec::new());
        }
        self.tuple_or_empty(Self::insert_column)
    }

    fn insert_column(&mut self) -> Result<Ident> {
        let column = self.ident()?;
        self.refuse_features(&[(".", "a qualified column name in INSERT")])?;
        Ok(column)
    }

    fn column_and_value(&mut self) -> Result<(Ident, Option<Expr>)> {
        let column = self.insert_column()?;
        self.assignment_operator()?;
        Ok((column, self.expr_or_default()?))
    }

    fn insert_source(&mut self) -> Result<InsertSource> {
        if !self.eat_any(&["VALUES", "VALUE"]) {
            return Ok(InsertSource::Query(Box::new(self.query()?)));
        }
        let has_row_keyword = self.at("ROW");
        let rows = self.list(|parser| {
            if has_row_keyword {
                parser.expect("ROW")?;
            }
            parser.tuple_or_empty(Self::expr_or_default)
        })?;
        if has_row_keyword {
            let clauses = ["UNION", "INTERSECT", "EXCEPT", "ORDER BY", "LIMIT"];
            self.refuse("INSERT ... VALUES ROW ...", &clauses)?;
        }
        Ok(InsertSource::Values(rows))
    }

    pub(super) fn expr_or_default(&mut self) -> Result<Option<Expr>> {
        if !self.at("DEFAULT (") && self.eat("DEFAULT") {
            return Ok(None);
        }
        self.expr().map(Some)
    }
}
