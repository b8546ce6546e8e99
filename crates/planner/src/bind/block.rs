//! What is known of one SELECT while it is being bound.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use porpoise_functions::aggregate::AggregateCall;
use porpoise_functions::window::Window;
use porpoise_functions::{ColumnId, Expr};
use porpoise_types::{DataType, Span};

use super::Origin;
use super::expr::VariableUses;
use super::rows::Output;
use crate::logical::{Join, JoinKind, Plan};

#[derive(Default)]
pub struct Block {
    /// The clause being bound, which decides what a name may mean.
    pub clause: Clause,
    pub tables: Vec<Table>,
    /// The columns of all the tables.
    pub inputs: Vec<Input>,
    /// The part of the tables that names can reach at present.
    pub scope: Scope,
    /// The select list, as far as it has been bound.
    pub items: Vec<Item>,
    /// The folded aliases of the whole select list.
    pub aliases: Vec<String>,
    /// The inputs that GROUP BY names.
    pub grouped: Vec<usize>,
    pub aggregates: Vec<(ColumnId, AggregateCall)>,
    /// The result of each aggregate, by its function, arguments and DISTINCT.
    pub aggregate_ids: HashMap<(&'static str, Vec<Expr>, bool), ColumnId>,
    /// The results of MIN and MAX of an ENUM or a SET, each with that type.
    pub extremes_of_members: HashMap<ColumnId, DataType>,
    pub windows: Vec<Window>,
    /// The keys of the windows, which ONLY_FULL_GROUP_BY checks on their own.
    pub window_keys: Vec<Term>,
    /// The window whose arguments or keys are being bound.
    pub open_window: Option<String>,
    /// The column and the arguments of each call of GROUPING. `None` without ROLLUP.
    pub groupings: Option<Vec<(ColumnId, Vec<Expr>)>>,
    /// How many subqueries have been met in expressions.
    pub subquery_count: usize,
    /// How many aggregates written in this block are having their arguments bound.
    pub open_aggregates: usize,
    /// The subqueries of the expression being bound.
    pub pending: Vec<Subquery>,
    /// The subqueries that are evaluated before grouping, for keys and aggregates.
    pub before_grouping: Vec<Subquery>,
    /// A column that differs in each row, for the subquery being bound to depend on.
    pub row_token: Option<(ColumnId, Expr)>,
    /// Whether it is a subquery in an expression, and so evaluated for each row around it.
    pub is_in_expression: bool,
    pub variable_uses: VariableUses,
    /// What the expression being bound has read of this block, outside aggregates.
    pub uses: Vec<Use>,
    /// How often anything of this block has been referred to.
    pub references: usize,
    /// The columns that this block's plan produces, as opposed to those of outer blocks.
    pub own: HashSet<ColumnId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clause {
    /// A value in VALUES or outside any query.
    #[default]
    Value,
    From,
    On,
    Where,
    Select,
    GroupBy,
    Having,
    OrderBy,
    /// The ORDER BY of a set operation or of a query in parentheses.
    GlobalOrderBy,
    WindowPartition,
    WindowOrder,
    TableFunction,
}

impl Clause {
    /// What MySQL's messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Clause::Value | Clause::Select => "field list",
            Clause::From => "from clause",
            Clause::On => "on clause",
            Clause::Where => "where clause",
            Clause::GroupBy => "group statement",
            Clause::Having => "having clause",
            Clause::OrderBy | Clause::GlobalOrderBy => "order clause",
            Clause::WindowPartition => "window partition by",
            Clause::TableFunction => "a table function argument",
            Clause::WindowOrder => "window order by",
        }
    }

    pub fn allows_aggregates(self) -> bool {
        use Clause::{From, GroupBy, On, TableFunction, Value, Where};
        !matches!(self, Value | From | TableFunction | On | Where | GroupBy)
    }
}

pub struct Table {
    /// Empty for a derived table, a common table expression or a file.
    pub database: String,
    pub alias: String,
    pub inputs: Range<usize>,
}

/// A column of a table in FROM.
pub struct Input {
    pub column: Output,
    pub folded_name: String,
    /// Whether it is stored, and NOT NULL there, although an outer join may yet pad it.
    pub is_stored_not_null: bool,
    pub is_invisible: bool,
    /// Whether it is of a view or a derived table that MySQL merges into the query.
    pub is_merged: bool,
    pub table: usize,
}

/// Some of a block's tables, by position.
#[derive(Clone, Default)]
pub struct Scope {
    pub tables: Vec<usize>,
    /// The inputs that `*` and unqualified names reach. USING hides one of each pair.
    pub inputs: Vec<usize>,
    /// The same, in the order that a join with USING gives them: a RIGHT JOIN's right side first.
    pub mergeable: Vec<usize>,
}

impl Scope {
    pub fn with(&self, other: &Scope) -> Scope {
        Scope {
            tables: [&self.tables[..], &other.tables].concat(),
            inputs: [&self.inputs[..], &other.inputs].concat(),
            mergeable: [&self.mergeable[..], &other.mergeable].concat(),
        }
    }
}

/// An entry of the select list.
pub struct Item {
    pub name: String,
    pub folded_name: String,
    pub term: Term,
    /// The input, if the item is nothing more than that.
    pub input: Option<usize>,
    pub origin: Origin,
}

/// An expression with what it needs from its block. It reads the block's inputs even where the
/// block turns out to be grouped; it is rewritten once that is known.
pub struct Term {
    pub expr: Expr,
    pub subqueries: Vec<Subquery>,
    pub uses: Vec<Use>,
}

impl Term {
    pub fn has_aggregate(&self) -> bool {
        self.uses.contains(&Use::Aggregate)
    }

    pub fn has_window(&self) -> bool {
        self.uses.contains(&Use::Window)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (usize, Span)> {
        self.uses.iter().filter_map(Use::input)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Input(usize, Span),
    Aggregate,
    Window,
}

impl Use {
    pub fn input(&self) -> Option<(usize, Span)> {
        match *self {
            Use::Input(input, span) => Some((input, span)),
            Use::Aggregate | Use::Window => None,
        }
    }
}

/// A join that still lacks its left input.
pub struct Subquery {
    pub kind: JoinKind,
    pub plan: Plan,
    pub test: Option<Expr>,
    /// The columns through which expressions read its result.
    pub results: Vec<ColumnId>,
    /// The volatile columns that its left input must gain first.
    pub drawn: Vec<(ColumnId, Expr)>,
}

impl Subquery {
    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.drawn.iter_mut().for_each(|(_, expr)| visit(expr));
        self.test.iter_mut().for_each(&mut *visit);
        self.plan
            .walk_mut(&mut |node| node.exprs_mut().into_iter().for_each(&mut *visit));
    }
}

/// Joins each of the subqueries onto `plan`.
pub fn attach(plan: Plan, subqueries: impl IntoIterator<Item = Subquery>) -> Plan {
    subqueries.into_iter().fold(plan, |left, subquery| {
        Plan::Join(Box::new(Join {
            kind: subquery.kind,
            left: left.map(subquery.drawn),
            right: subquery.plan,
            conditions: Vec::new(),
            test: subquery.test,
        }))
    })
}

impl Block {
    /// Completes `expr` with all that was gathered while it was bound.
    pub fn finish_term(&mut self, expr: Expr) -> Term {
        Term {
            expr,
            subqueries: std::mem::take(&mut self.pending),
            uses: std::mem::take(&mut self.uses),
        }
    }

    /// Makes an item's expression usable before grouping. Its subqueries may refer to earlier
    /// items, so theirs move too.
    pub fn evaluate_before_grouping(&mut self, item: usize) {
        if self.items[item].term.subqueries.is_empty() {
            return;
        }
        for item in &mut self.items[..=item] {
            if !item.term.has_aggregate() {
                self.before_grouping.append(&mut item.term.subqueries);
            }
        }
    }

    pub fn id(&self, input: usize) -> ColumnId {
        self.inputs[input].column.id
    }

    /// An input's name as messages give it.
    pub fn full_name(&self, input: usize) -> String {
        let input = &self.inputs[input];
        let table = &self.tables[input.table];
        let parts = [&table.database, &table.alias, &input.column.name];
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        parts.map(String::as_str).collect::<Vec<_>>().join(".")
    }
}
