//! UPDATE and DELETE.

use porpoise_types::Result;

use super::wrong_usage;
use crate::ast::{Chosen, ColumnAssignment, Delete, Statement, TableName, TableRef, Update, With};
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn at_change(&self) -> bool {
        self.at_any(&["UPDATE", "DELETE"])
            || (self.at("WITH") && (self.has_ahead(") UPDATE") || self.has_ahead(") DELETE")))
    }

    pub(super) fn change(&mut self) -> Result<Statement> {
        let with = self.after("WITH", |parser| parser.subtree(Self::with))?;
        if self.eat("UPDATE") {
            return self.update(with).map(Statement::Update);
        }
        self.expect("DELETE")?;
        self.delete(with).map(Statement::Delete)
    }

    pub(super) fn column_assignments(&mut self) -> Result<Vec<ColumnAssignment>> {
        self.list(|parser| {
            let column = parser.column_name()?;
            parser.assignment_operator()?;
            let value = parser.expr_or_default()?;
            Ok(ColumnAssignment { column, value })
        })
    }

    fn update(&mut self, with: Option<With>) -> Result<Box<Update>> {
        self.read_hints(false);
        self.eat("LOW_PRIORITY");
        let ignore = self.eat("IGNORE");
        let from = self.table_refs()?;
        self.expect("SET")?;
        let assignments = self.column_assignments()?;
        let mut rows = self.chosen(with, from)?;
        if matches!(rows.from[..], [TableRef::Join(_)] | [_, _, ..])
            && let Some(clause) = self.look_up(&[("ORDER", "ORDER BY"), ("LIMIT", "LIMIT")])
        {
            return Err(wrong_usage("UPDATE", clause, self.peek().span));
        }
        self.order_and_limit(&mut rows)?;
        Ok(Box::new(Update {
            ignore,
            rows,
            assignments,
        }))
    }

    fn delete(&mut self, with: Option<With>) -> Result<Box<Delete>> {
        self.read_hints(false);
        let mut ignore = false;
        while let Some(option) = self.pick(&["LOW_PRIORITY", "QUICK", "IGNORE"]) {
            ignore |= option == "IGNORE";
        }
        let (targets, from) = self.delete_tables()?;
        let mut rows = self.chosen(with, from)?;
        if targets.is_empty() {
            self.order_and_limit(&mut rows)?;
        }
        Ok(Box::new(Delete {
            ignore,
            rows,
            targets,
        }))
    }

    /// `targets FROM tables`, `FROM targets USING tables` or `FROM table`.
    fn delete_tables(&mut self) -> Result<(Vec<TableName>, Vec<TableRef>)> {
        let begins_with_from = self.eat("FROM");
        let first = self.table_name()?;
        if begins_with_from && !self.at_any(&[".", ",", "USING"]) {
            let alias = self.optional_alias()?;
            self.refuse("", &["PARTITION"])?;
            return Ok((Vec::new(), vec![TableRef::Named { name: first, alias }]));
        }
        let mut targets = vec![first];
        self.eat(". *");
        while self.eat(",") {
            targets.push(self.table_name()?);
            self.eat(". *");
        }
        self.expect(if begins_with_from { "USING" } else { "FROM" })?;
        Ok((targets, self.table_refs()?))
    }

    fn chosen(&mut self, with: Option<With>, from: Vec<TableRef>) -> Result<Chosen> {
        Ok(Chosen {
            with,
            from,
            filter: self.after("WHERE", Self::expr)?,
            order_by: Vec::new(),
            limit: None,
        })
    }

    fn order_and_limit(&mut self, rows: &mut Chosen) -> Result<()> {
        rows.order_by = self.order_by()?;
        rows.limit = self.after("LIMIT", Self::row_count)?;
        Ok(())
    }
}
