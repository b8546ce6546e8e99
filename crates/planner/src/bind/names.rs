//! Finding what a column's name means.
//!
//! Names of columns and aliases of the select list ignore letter case. Names of tables do not.

use porpoise_functions::Expr;
use porpoise_functions::declare::Stability;
use porpoise_syntax::ast::{ColumnName, TableName};
use porpoise_types::{Code, Error, Result, Span};

use super::Binder;
use super::block::{Block, Clause, Table, Use};

/// The form in which names of columns are compared.
pub fn fold(name: &str) -> String {
    name.to_lowercase()
}

enum Meaning {
    Input(usize),
    Item(usize),
}

impl Binder<'_> {
    pub(super) fn column(&mut self, name: &ColumnName, span: Span) -> Result<Expr> {
        let mut in_aggregate = false;
        for level in (0..self.blocks.len()).rev() {
            let block = &self.blocks[level];
            in_aggregate |= block.open_aggregates > 0;
            match block.find(name, level < self.level(), in_aggregate)? {
                Some(Meaning::Input(input)) => return Ok(self.use_input(level, input, span)),
                Some(Meaning::Item(item)) => return self.use_item(level, item, in_aggregate),
                None => {}
            }
        }
        let clause = self.block().clause;
        Err(match &name.table {
            Some(table) if clause == Clause::GlobalOrderBy => table_in_global_order(table),
            Some(table) => unknown_column(&format!("{}.{}", spell(table), name.name.name), clause),
            None => unknown_column(&name.name.name, clause),
        })
    }

    pub(super) fn use_input(&mut self, level: usize, input: usize, span: Span) -> Expr {
        let block = &mut self.blocks[level];
        block.references += 1;
        block.uses.push(Use::Input(input, span));
        self.read(&self.blocks[level].inputs[input].column)
    }

    /// An alias stands for a copy of its expression.
    fn use_item(&mut self, level: usize, index: usize, in_aggregate: bool) -> Result<Expr> {
        let is_own = level == self.level();
        let may_see_aggregates = is_own || self.block().clause == Clause::Having;
        let block = &mut self.blocks[level];
        block.references += 1;
        if block.items[index].term.has_window() {
            let name = &block.items[index].name;
            match block.clause {
                Clause::GroupBy => return Err(cannot_group_on(name)),
                Clause::OrderBy if is_own && !in_aggregate && block.open_window.is_none() => {}
                _ => return Err(alias_of_window(name)),
            }
        }
        if block.items[index].term.has_aggregate() {
            let name = &block.items[index].name;
            if block.clause == Clause::GroupBy {
                return Err(cannot_group_on(name));
            }
            if !may_see_aggregates {
                return Err(illegal_reference(name, "reference to group function"));
            }
            block.uses.push(Use::Aggregate);
        } else if in_aggregate || block.clause == Clause::GroupBy {
            block.evaluate_before_grouping(index);
        }
        let expr = block.items[index].term.expr.clone();
        self.spend_on_copy(&expr)?;
        if !is_own && !in_aggregate && expr.stability() == Stability::Interleaved {
            return self.alias_of_variable(level, expr);
        }
        Ok(expr)
    }
}

impl Block {
    fn find(
        &self,
        name: &ColumnName,
        from_subquery: bool,
        in_aggregate: bool,
    ) -> Result<Option<Meaning>> {
        let input = match self.clause {
            Clause::Having if !in_aggregate => self.find_among(self.grouped.iter().copied(), name),
            _ => self.find_input(name),
        };
        if let Some(input) = input? {
            return Ok(Some(Meaning::Input(input)));
        }
        match self.clause {
            Clause::GroupBy | Clause::Having | Clause::OrderBy => {
                Ok(self.find_item(name)?.map(Meaning::Item))
            }
            Clause::Select if from_subquery && name.table.is_none() => {
                match self.find_item(name)? {
                    None if self.aliases.contains(&fold(&name.name.name)) => Err(
                        illegal_reference(&name.name.name, "forward reference in item list"),
                    ),
                    item => Ok(item.map(Meaning::Item)),
                }
            }
            _ => Ok(None),
        }
    }

    /// Looks among the columns of the tables in scope.
    pub fn find_input(&self, name: &ColumnName) -> Result<Option<usize>> {
        match &name.table {
            None => self.find_among(self.scope.inputs.iter().copied(), name),
            Some(table) => self.find_among(self.inputs_of(table), name),
        }
    }

    /// The columns of the tables in scope that have this name.
    pub fn inputs_of(&self, name: &TableName) -> impl Iterator<Item = usize> {
        let tables = self.scope.tables.iter().map(|&table| &self.tables[table]);
        let named = tables.filter(|table| table.is_named(name));
        named.flat_map(|table| table.inputs.clone())
    }

    pub fn find_among(
        &self,
        inputs: impl Iterator<Item = usize>,
        name: &ColumnName,
    ) -> Result<Option<usize>> {
        let folded = fold(&name.name.name);
        let mut found = inputs.filter(|&input| self.input_is_named(input, &folded, name));
        let first = found.next();
        if found.any(|other| Some(other) != first) {
            return Err(self.ambiguous(name));
        }
        Ok(first)
    }

    /// Looks in the select list: by alias, or else for a column that an alias hides.
    pub fn find_item(&self, name: &ColumnName) -> Result<Option<usize>> {
        let folded = fold(&name.name.name);
        let items = || self.items.iter().enumerate();
        let mut found: Vec<_> = items()
            .filter(|(_, item)| name.table.is_none() && item.folded_name == folded)
            .collect();
        if found.is_empty() {
            let is_named = |input| self.input_is_named(input, &folded, name);
            found.extend(items().filter(|(_, item)| item.input.is_some_and(is_named)));
        }
        let Some(((index, first), others)) = found.split_first() else {
            return Ok(None);
        };
        if others
            .iter()
            .any(|(_, other)| other.term.expr != first.term.expr)
        {
            return Err(self.ambiguous(name));
        }
        Ok(Some(*index))
    }

    fn input_is_named(&self, input: usize, folded: &str, name: &ColumnName) -> bool {
        let input = &self.inputs[input];
        let in_table = |table| self.tables[input.table].is_named(table);
        input.folded_name == folded && name.table.as_ref().is_none_or(in_table)
    }

    fn ambiguous(&self, name: &ColumnName) -> Error {
        let (column, clause) = (&name.name.name, self.clause.name());
        let message = format!("Column '{column}' in {clause} is ambiguous");
        Error::new(Code::AMBIGUOUS_COLUMN, message).at(name.name.span)
    }
}

impl Table {
    fn is_named(&self, name: &TableName) -> bool {
        let database = name.database.as_ref();
        self.alias == name.name.name && database.is_none_or(|ident| ident.name == self.database)
    }
}

/// A table's name as it was written.
pub fn spell(table: &TableName) -> String {
    match &table.database {
        Some(database) => format!("{}.{}", database.name, table.name.name),
        None => table.name.name.clone(),
    }
}

pub fn unknown_column(name: &str, clause: Clause) -> Error {
    let message = format!("Unknown column '{name}' in '{}'", clause.name());
    Error::new(Code::BAD_FIELD, message)
}

pub fn cannot_group_on(name: &str) -> Error {
    Error::new(Code::WRONG_GROUP_FIELD, format!("Can't group on '{name}'"))
}

pub fn no_database() -> Error {
    Error::new(Code::NO_DB, "No database selected")
}

pub fn not_unique(table: &str) -> Error {
    let message = format!("Not unique table/alias: '{table}'");
    Error::new(Code::NON_UNIQUE_TABLE, message)
}

fn illegal_reference(name: &str, reason: &str) -> Error {
    let message = format!("Reference '{name}' not supported ({reason})");
    Error::new(Code::ILLEGAL_REFERENCE, message)
}

fn alias_of_window(name: &str) -> Error {
    let message = format!(
        "You cannot use the alias '{name}' of an expression containing a window function in this \
         context.'"
    );
    Error::new(Code::new(3594, "HY000"), message)
}

fn table_in_global_order(table: &TableName) -> Error {
    let message = format!(
        "Table '{}' from one of the SELECTs cannot be used in global ORDER clause",
        table.name.name
    );
    Error::new(Code::TABLE_NAME_NOT_ALLOWED, message)
}
