//! One SELECT, up to HAVING.

use porpoise_types::{Code, Error, Result};

use super::item_name::trim_name;
use crate::ast::{Ident, Query, QueryBody, Select, SelectExpr, SelectItem, TableRef};
use crate::lexer::TokenKind;
use crate::parser::Parser;

/// Options that change no row of the result.
const IGNORED_OPTIONS: &[&str] = &[
    "HIGH_PRIORITY",
    "STRAIGHT_JOIN",
    "SQL_SMALL_RESULT",
    "SQL_BIG_RESULT",
    "SQL_BUFFER_RESULT",
    "SQL_NO_CACHE",
];

const MAX_ALIAS_BYTES: usize = 256;

impl Parser<'_> {
    /// What follows SELECT.
    pub(super) fn select(&mut self) -> Result<Box<Select>> {
        let is_main = std::mem::take(&mut self.awaits_main_select);
        self.read_hints(is_main);
        let mut select = Box::<Select>::default();
        self.select_options(&mut select)?;
        select.items = self.select_items()?;
        self.optional_into()?;
        if !self.eat("FROM DUAL") && self.eat("FROM") {
            select.from = self.table_refs()?;
        }
        select.filter = self.after("WHERE", Self::expr)?;
        if self.eat("GROUP") {
            self.expect("BY")?;
            self.refuse_features(&[("CUBE (", "GROUP BY CUBE (...)")])?;
            (select.group_by, select.rollup) = if self.at("ROLLUP (") {
                self.advance();
                (self.tuple(Self::expr)?, true)
            } else {
                (self.list(Self::expr)?, self.eat("WITH ROLLUP"))
            };
        }
        select.having = self.after("HAVING", Self::expr)?;
        let windows = self.after("WINDOW", |parser| parser.list(Self::named_window))?;
        select.windows = windows.unwrap_or_default();
        self.refuse("", &["QUALIFY"])?;
        Ok(select)
    }

    /// A query of nothing but a select list.
    pub(in crate::parser) fn bare_select_list(&mut self) -> Result<Box<Query>> {
        let select = Select {
            items: self.select_items()?,
            ..Select::default()
        };
        Ok(Box::new(Query {
            with: None,
            body: QueryBody::Select(Box::new(select)),
            order_by: Vec::new(),
            limit: None,
            lock: None,
        }))
    }

    /// What follows TABLE.
    pub(super) fn explicit_table(&mut self) -> Result<Box<Select>> {
        let name = self.table_name()?;
        Ok(Box::new(Select {
            items: vec![SelectItem::Wildcard(None)],
            from: vec![TableRef::Named { name, alias: None }],
            ..Select::default()
        }))
    }

    fn select_options(&mut self, select: &mut Select) -> Result<()> {
        let start = self.offset();
        let mut all = false;
        loop {
            if self.eat("ALL") {
                all = true;
            } else if self.eat_any(&["DISTINCT", "DISTINCTROW"]) {
                select.distinct = true;
            } else if self.eat("SQL_CALC_FOUND_ROWS") {
                select.counts_all_rows = true;
            } else if !self.eat_any(IGNORED_OPTIONS) {
                break;
            }
        }
        if all && select.distinct {
            let error = Error::new(Code::WRONG_USAGE, "Incorrect usage of ALL and DISTINCT");
            return Err(error.at(self.span_from(start)));
        }
        Ok(())
    }

    /// A bare `*` may only come first.
    fn select_items(&mut self) -> Result<Vec<SelectItem>> {
        let mut items = vec![if self.eat("*") {
            SelectItem::Wildcard(None)
        } else {
            self.select_item()?
        }];
        while self.eat(",") {
            items.push(self.select_item()?);
        }
        Ok(items)
    }

    fn select_item(&mut self) -> Result<SelectItem> {
        let first = self.position;
        let qualified = self.is_at(first + 1, ".");
        if qualified && (self.is_at(first + 2, "*") || self.is_at(first + 3, ". *")) {
            let table = self.table_name()?;
            self.expect(". *")?;
            return Ok(SelectItem::Wildcard(Some(table)));
        }
        let expr = self.expr()?;
        Ok(SelectItem::Expr(SelectExpr {
            text: self.item_name(&expr, first),
            alias: self.column_alias()?,
            expr,
        }))
    }

    fn column_alias(&mut self) -> Result<Option<Ident>> {
        if !(self.eat("AS") || self.at_ident() || self.peek().kind == TokenKind::String) {
            return Ok(None);
        }
        let mut alias = self.ident_or_string()?;
        alias.name = trim_name(&alias.name, MAX_ALIAS_BYTES);
        Ok(Some(alias))
    }
}
