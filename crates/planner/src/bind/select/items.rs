//! The select list, and the ways in which GROUP BY and ORDER BY point into it.

use porpoise_syntax::ast::{self, ExprKind, Literal, SelectItem, TableName};
use porpoise_types::{Code, Error, Result, Span};

use crate::bind::block::{Clause, Item, Term};
use crate::bind::budget::check_column_count;
use crate::bind::names::{fold, spell, unknown_column};
use crate::bind::query::Purpose;
use crate::bind::{Binder, Origin};

impl<'a> Binder<'a> {
    pub(super) fn select_list(&mut self, items: &'a [SelectItem], purpose: Purpose) -> Result<()> {
        self.enter(Clause::Select);
        let aliases = items.iter().filter_map(|item| match item {
            SelectItem::Expr(item) => Some(fold(&item.alias.as_ref()?.name)),
            SelectItem::Wildcard(_) => None,
        });
        self.block().aliases = aliases.collect();
        for item in items {
            match item {
                SelectItem::Wildcard(table) => self.wildcard(table.as_ref(), purpose)?,
                SelectItem::Expr(item) => {
                    let term = self.term(&item.expr)?;
                    let input = lone_input(&item.expr, &term);
                    let name = self.item_name(item, input);
                    self.add_item(name, term, input);
                }
            }
            check_column_count(self.block().items.len())?;
        }
        Ok(())
    }

    /// A merged table spells its column's name itself, whatever the letter case in the query.
    fn item_name(&mut self, item: &ast::SelectExpr, input: Option<usize>) -> String {
        match input.map(|input| &self.block().inputs[input]) {
            Some(input) if input.is_merged && item.alias.is_none() => input.column.name.clone(),
            _ => item.name().to_owned(),
        }
    }

    pub(in crate::bind) fn term(&mut self, expr: &'a ast::Expr) -> Result<Term> {
        let expr = self.expr(expr)?;
        Ok(self.block().finish_term(expr))
    }

    pub(super) fn wildcard(&mut self, table: Option<&TableName>, purpose: Purpose) -> Result<()> {
        let block = self.block();
        let mut inputs: Vec<usize> = match table {
            Some(table) => block.inputs_of(table).collect(),
            None => block.scope.inputs.clone(),
        };
        inputs.retain(|&input| !block.inputs[input].is_invisible);
        if inputs.is_empty() {
            return Err(nothing_to_expand(table));
        }
        self.spend(inputs.len())?;
        let span = table.map_or(Span::default(), |table| table.name.span);
        for input in inputs {
            let expr = self.use_input(self.level(), input, span);
            let mut term = self.block().finish_term(expr);
            if purpose == Purpose::Existence {
                term.uses.clear();
            }
            let name = self.block().inputs[input].column.name.clone();
            self.add_item(name, term, Some(input));
        }
        Ok(())
    }

    fn add_item(&mut self, name: String, term: Term, input: Option<usize>) {
        let block = self.block();
        let origin = input.map_or_else(Origin::default, |i| block.inputs[i].column.origin.clone());
        block.items.push(Item {
            folded_name: fold(&name),
            name,
            term,
            input,
            origin,
        });
    }

    /// A CASE shows the scale of the result that it chose, unless MySQL keeps it in a temporary
    /// table, as it does whatever it can compute before grouping.
    pub(super) fn show_chosen_scales(&self, items: &mut [Item], is_grouped: bool) -> Result<()> {
        for Item { term, .. } in items {
            // ORDER BY must share a volatile item's value, and finds it by its expression.
            if (!is_grouped || term.has_aggregate()) && !term.expr.is_volatile() {
                term.expr = term.expr.clone().with_chosen_scale(self.settings)?;
            }
        }
        Ok(())
    }

    /// The item that `expr` stands for, if it is a position or an item's name.
    pub(super) fn designated_item(&mut self, expr: &ast::Expr) -> Result<Option<usize>> {
        let block = self.block();
        match &expr.kind {
            ExprKind::Column(name) => block.find_item(name),
            ExprKind::Literal(Literal::Number(digits)) => match digits.parse::<usize>() {
                Ok(position) if (1..=block.items.len()).contains(&position) => {
                    Ok(Some(position - 1))
                }
                Ok(_) => Err(unknown_column(digits, block.clause).at(expr.span)),
                Err(_) => Ok(None),
            },
            _ => Ok(None),
        }
    }
}

/// The input that `expr` names, if it is only the name of one.
pub fn lone_input(expr: &ast::Expr, term: &Term) -> Option<usize> {
    let (input, _) = term.inputs().next()?;
    matches!(expr.kind, ExprKind::Column(_)).then_some(input)
}

fn nothing_to_expand(table: Option<&TableName>) -> Error {
    match table {
        None => Error::new(Code::NO_TABLES_USED, "No tables used"),
        Some(table) => {
            let message = format!("Unknown table '{}'", spell(table));
            Error::new(Code::BAD_TABLE, message).at(table.name.span)
        }
    }
}
