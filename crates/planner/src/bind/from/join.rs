//! JOIN, with ON, USING or NATURAL.

use std::collections::HashSet;
use std::mem::take;

use porpoise_functions::ColumnId;
use porpoise_syntax::ast::{self, ColumnName, Ident, JoinCondition};
use porpoise_types::{Result, Span};

use super::Joined;
use crate::bind::Binder;
use crate::bind::block::{Clause, Scope, attach};
use crate::bind::conditions::Conditions;
use crate::bind::names::unknown_column;
use crate::logical::JoinKind;

/// Two inputs that USING or NATURAL merges, the first of which stays visible.
type Pair = (usize, usize);

impl<'a> Binder<'a> {
    pub(super) fn join(&mut self, join: &'a ast::Join, preceding: &Scope) -> Result<Joined> {
        let swapped = join.kind == ast::JoinKind::Right;
        let left = self.table(&join.left, preceding)?;
        let right = match swapped {
            true => self.table(&join.right, preceding)?,
            false => self.table(&join.right, &preceding.with(&left.scope))?,
        };
        let mut scope = left.scope.with(&right.scope);
        let (first, second) = if swapped {
            (right, left)
        } else {
            (left, right)
        };
        scope.mergeable = first.scope.with(&second.scope).mergeable;

        let conditions = match &join.condition {
            JoinCondition::None => Conditions::default(),
            JoinCondition::On(condition) => {
                self.enter(Clause::On);
                self.block().scope = scope.clone();
                self.conditions(Some(condition))?
            }
            JoinCondition::Using(names) => {
                self.merge_columns(names, &first.scope, &second.scope, &mut scope)?
            }
            JoinCondition::Natural => {
                let names = self.common_names(&first.scope, &second.scope);
                self.merge_columns(&names, &first.scope, &second.scope, &mut scope)?
            }
        };
        let joined = match join.kind {
            ast::JoinKind::Inner => inner_join(first, second, conditions),
            _ => self.outer_join(first, second, conditions),
        };
        Ok(Joined { scope, ..joined })
    }

    fn outer_join(&mut self, mut kept: Joined, mut padded: Joined, mut on: Conditions) -> Joined {
        let block = self.block();
        let mut ids = HashSet::new();
        for &table in &padded.scope.tables {
            for input in &mut block.inputs[block.tables[table].inputs.clone()] {
                input.column.nullable = true;
                ids.insert(input.column.id);
            }
        }
        let is_padded = |id: ColumnId| ids.contains(&id);
        padded.dependencies = padded.dependencies.padded();
        on.facts
            .apply_to_padded(is_padded, &mut padded.dependencies);

        // The join's conditions read the subqueries' results, so these go on one of its inputs.
        // That which is padded can see the columns of both.
        let mut reads_padded = false;
        for subquery in &mut on.subqueries {
            subquery.for_each_expr(&mut |expr| {
                reads_padded |= expr.columns().into_iter().any(is_padded);
            });
        }
        if reads_padded {
            padded.plan = attach(padded.plan, on.subqueries);
        } else {
            kept.plan = attach(kept.plan, on.subqueries);
        }
        on.plain.extend(on.dependent);
        kept.join(JoinKind::Left, padded, on.plain)
    }

    fn common_names(&mut self, first: &Scope, second: &Scope) -> Vec<Ident> {
        let inputs = &self.block().inputs;
        let others: HashSet<_> = second
            .inputs
            .iter()
            .filter(|&&i| !inputs[i].is_invisible)
            .map(|&i| &inputs[i].folded_name)
            .collect();
        let common = first.inputs.iter().map(|&input| &inputs[input]);
        let common =
            common.filter(|input| !input.is_invisible && others.contains(&input.folded_name));
        let names = common.map(|input| Ident {
            name: input.column.name.clone(),
            span: Span::default(),
        });
        names.collect()
    }

    /// Equates the named columns of both sides, and leaves one of each at the front of `scope`.
    fn merge_columns(
        &mut self,
        names: &[Ident],
        first: &Scope,
        second: &Scope,
        scope: &mut Scope,
    ) -> Result<Conditions> {
        self.enter(Clause::From);
        let mut pairs: Vec<Pair> = Vec::new();
        for name in names {
            pairs.push((self.find_in(first, name)?, self.find_in(second, name)?));
        }
        let merged: HashSet<usize> = pairs.iter().flat_map(|&(a, b)| [a, b]).collect();
        let is_merged = |input: &usize| merged.contains(input);
        let (front, rest): (Vec<_>, Vec<_>) = first.mergeable.iter().copied().partition(is_merged);
        let others = second
            .mergeable
            .iter()
            .copied()
            .filter(|input| !is_merged(input));
        scope.inputs = front.into_iter().chain(rest).chain(others).collect();
        scope.mergeable.clone_from(&scope.inputs);

        let mut conditions = Conditions::default();
        for (a, b) in pairs {
            let [a, b] = [a, b].map(|input| &self.blocks[self.level()].inputs[input].column);
            conditions
                .plain
                .push(self.call("=", vec![self.read(a), self.read(b)])?);
            conditions.facts.add_equality(a.id, b.id);
            conditions.facts.read.extend([a.id, b.id]);
        }
        Ok(conditions)
    }

    fn find_in(&mut self, scope: &Scope, name: &Ident) -> Result<usize> {
        let column = ColumnName {
            table: None,
            name: name.clone(),
        };
        let found = self
            .block()
            .find_among(scope.inputs.iter().copied(), &column)?;
        found.ok_or_else(|| unknown_column(&name.name, Clause::From).at(name.span))
    }
}

fn inner_join(left: Joined, right: Joined, mut on: Conditions) -> Joined {
    let mut joined = left.join(JoinKind::Inner, right, take(&mut on.plain));
    on.facts.apply_to_all(&mut joined.dependencies);
    joined.plan = on.filter(joined.plan);
    joined
}
