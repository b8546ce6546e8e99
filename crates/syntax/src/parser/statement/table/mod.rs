//! CREATE TABLE, and the parts that it shares with ALTER TABLE.

mod alter;
mod column;
mod constraint;
mod options;
mod partition;

use porpoise_types::Result;

use crate::ast::{
    CheckDef, ColumnDef, CreateTable, ForeignKeyDef, KeyDef, TableName, TableOptions,
};
use crate::parser::Parser;

/// What a table is made of. One item of the list may declare several.
enum Element {
    Column(Box<ColumnDef>),
    Key(KeyDef),
    ForeignKey(ForeignKeyDef),
    Check(CheckDef),
}

impl Parser<'_> {
    /// What follows CREATE.
    pub(super) fn create_table(&mut self) -> Result<Box<CreateTable>> {
        let temporary = self.eat("TEMPORARY");
        self.expect("TABLE")?;
        let mut table = Box::new(CreateTable {
            temporary,
            if_not_exists: self.eat("IF NOT EXISTS"),
            name: self.table_name()?,
            like: self.like()?,
            columns: Vec::new(),
            keys: Vec::new(),
            foreign_keys: Vec::new(),
            checks: Vec::new(),
            options: TableOptions::default(),
            partitioning: None,
            query: None,
            ignore: false,
            replace: false,
        });
        if table.like.is_none() {
            self.table_body(&mut table)?;
        }
        Ok(table)
    }

    fn like(&mut self) -> Result<Option<TableName>> {
        if self.at("( LIKE") {
            return self.parenthesized(|parser| parser.after("LIKE", Self::table_name));
        }
        self.after("LIKE", Self::table_name)
    }

    fn table_body(&mut self, table: &mut CreateTable) -> Result<()> {
        if self.at("(") && !self.at_subquery() {
            for element in self.elements()? {
                match element {
                    Element::Column(column) => table.columns.push(*column),
                    Element::Key(key) => table.keys.push(key),
                    Element::ForeignKey(key) => table.foreign_keys.push(key),
                    Element::Check(check) => table.checks.push(check),
                }
            }
        }
        while self.table_option(&mut table.options)? {
            self.eat(",");
        }
        table.partitioning = self.after("PARTITION BY", Self::partitioning)?;
        table.ignore = self.eat("IGNORE");
        table.replace = !table.ignore && self.eat("REPLACE");
        if self.eat("AS") || self.at_query() || table.ignore || table.replace {
            table.query = Some(self.query()?);
        }
        Ok(())
    }

    /// `(element, ...)`
    fn elements(&mut self) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        self.tuple(|parser| {
            if !parser.constraint(&mut elements)? {
                let column = parser.column_def(&mut elements)?;
                elements.push(Element::Column(Box::new(column)));
            }
            Ok(())
        })?;
        Ok(elements)
    }
}
