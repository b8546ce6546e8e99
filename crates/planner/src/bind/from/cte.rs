//! Common table expressions. As in MySQL, one that is never used is never checked.

use std::collections::{HashMap, HashSet};

use porpoise_functions::ColumnId;
use porpoise_syntax::ast;
use porpoise_types::Result;

use super::recursive::{Step, no_start, read_again};
use crate::bind::Binder;
use crate::bind::dependence::Dependencies;
use crate::bind::names::not_unique;
use crate::bind::query::Purpose;
use crate::bind::rows::{Output, Rows};
use crate::logical::{Plan, SortKey};

pub struct Cte<'a> {
    pub(super) definition: &'a ast::Cte,
    recursive: bool,
    /// How many blocks were open at the WITH. The definition can see only those.
    blocks: usize,
    pub(super) state: State,
}

pub(super) enum State {
    /// Not used yet, or correlated and so bound afresh at each use.
    Unbound,
    /// Its own definition is being bound.
    Open,
    /// A part of its own definition that may read it is being bound.
    Recurring(Step),
    Shared(Body),
}

/// A shared plan, described in terms of its own columns.
#[derive(Clone)]
pub(super) struct Body {
    index: usize,
    columns: Vec<Output>,
    order: Vec<SortKey>,
    stores_order: bool,
    dependencies: Dependencies,
}

impl<'a> Binder<'a> {
    pub(in crate::bind) fn declare_ctes(&mut self, with: &'a ast::With) -> Result<()> {
        self.spend(with.tables.len())?;
        let mut names = HashSet::new();
        for definition in &with.tables {
            if !names.insert(&definition.name.name) {
                return Err(not_unique(&definition.name.name).at(definition.name.span));
            }
            self.ctes.push(Cte {
                definition,
                recursive: with.recursive,
                blocks: self.blocks.len(),
                state: State::Unbound,
            });
        }
        Ok(())
    }

    /// The rows of the common table expression of this name, if one is in scope.
    pub(super) fn use_cte(&mut self, name: &str, alias: &str) -> Result<Option<Rows>> {
        let is_visible = |cte: &Cte<'_>| cte.recursive || !matches!(cte.state, State::Open);
        let is_meant = |cte: &Cte<'_>| cte.definition.name.name == name && is_visible(cte);
        let Some(index) = self.ctes.iter().rposition(is_meant) else {
            return Ok(None);
        };
        let body = match &self.ctes[index].state {
            State::Open if self.level() > self.ctes[index].blocks => {
                return Err(read_again(self.ctes[index].definition));
            }
            State::Open => return Err(no_start(self.ctes[index].definition)),
            State::Recurring(_) => return self.recurrence(index).map(Some),
            State::Shared(body) => body.clone(),
            State::Unbound => {
                let (rows, correlated) = self.bind_definition(index)?;
                if correlated {
                    return Ok(Some(rows));
                }
                let visible = rows.ids();
                let body = Body {
                    index: self.share(rows.plan),
                    columns: rows.columns,
                    order: rows.order,
                    stores_order: rows.stores_order,
                    dependencies: rows.dependencies.condensed(&visible),
                };
                self.ctes[index].state = State::Shared(body.clone());
                body
            }
        };
        self.refer_to(body, alias).map(Some)
    }

    /// Binds a definition with only what was in scope where it was written.
    fn bind_definition(&mut self, index: usize) -> Result<(Rows, bool)> {
        let Cte {
            definition, blocks, ..
        } = self.ctes[index];
        let later_ctes = self.ctes.split_off(index + 1);
        let inner_blocks = self.blocks.split_off(blocks);
        self.ctes[index].state = State::Open;
        let bound = self.as_table(&super::names(&definition.columns), |binder| {
            match binder.ctes[index].recursive {
                true => binder.recursive_query(index),
                false => binder.query(&definition.query, Purpose::Values),
            }
        });
        self.ctes[index].state = State::Unbound;
        self.blocks.extend(inner_blocks);
        self.ctes.extend(later_ctes);
        bound
    }

    /// One use of a shared plan, with columns of its own.
    fn refer_to(&mut self, mut body: Body, alias: &str) -> Result<Rows> {
        self.spend(body.dependencies.columns_mut().count())?;
        let table = &mut self.statement.columns;
        let mut renamed: HashMap<ColumnId, ColumnId> = HashMap::new();
        let mut columns = Vec::new();
        let outputs = body
            .columns
            .iter_mut()
            .map(|column| (&mut column.id, Some(&column.name)));
        let sort_keys = body.order.iter_mut().map(|key| (&mut key.column, None));
        for (id, name) in outputs.chain(sort_keys) {
            let theirs = *id;
            *id = *renamed.entry(theirs).or_insert_with(|| {
                let ours = match name {
                    Some(name) => table.add(format!("{alias}.{name}"), table.ty(theirs).clone()),
                    None => table.add_like(theirs),
                };
                columns.push((ours, theirs));
                ours
            });
        }
        for id in body.dependencies.columns_mut() {
            *id = *renamed.entry(*id).or_insert_with(|| table.add_like(*id));
        }
        let plan = Plan::Shared {
            body: body.index,
            columns,
        };
        Ok(Rows {
            order: body.order,
            stores_order: body.stores_order,
            dependencies: body.dependencies,
            ..Rows::new(plan, body.columns)
        })
    }
}
