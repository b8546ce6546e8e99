//! Lowering every kind of node but joins.

use std::sync::Arc;

use porpoise_exec::plan::{self, Node, Op};
use porpoise_functions::aggregate::AggregateCall;
use porpoise_functions::declare::Stability;
use porpoise_functions::window::Window;
use porpoise_functions::{ColumnId, ColumnTable, Context, Expr};
use porpoise_types::Result;

use super::estimate::{Estimate, Estimator, selectivity};
use super::lookup::known_values;
use super::partitions;
use crate::Rules;
use crate::logical::{ColumnSet, Plan, Scan, SortKey};

/// What a round of a recursion is taken to give, and how many rounds it is taken to have.
const ROUND_ROWS: f64 = 10.0;
/// What JSON_TABLE is taken to make of a document.
const DOCUMENT_ROWS: f64 = 4.0;

pub struct Lowering<'a> {
    pub columns: &'a mut ColumnTable,
    pub context: &'a Arc<Context>,
    pub rules: Rules,
    pub estimator: Estimator<'a>,
    /// Each is lowered at its first use, into `shared`.
    pub bodies: Vec<Plan>,
    pub shared: Vec<Option<Lowered>>,
    pub shared_columns: ColumnSet,
    /// Whether outer joins and subqueries must leave rows in the order of their left input.
    pub shows_order: bool,
    pub node_count: usize,
}

pub struct Lowered {
    pub node: Node,
    pub estimate: Estimate,
}

impl Lowered {
    /// Its columns that are among `wanted`.
    pub fn kept(&self, wanted: &ColumnSet) -> Vec<ColumnId> {
        self.node
            .output
            .iter()
            .copied()
            .filter(|id| wanted.contains(id))
            .collect()
    }
}

impl Lowering<'_> {
    /// A node that produces at least those of the plan's columns that are `wanted`.
    pub fn lower(&mut self, plan: Plan, wanted: &ColumnSet) -> Result<Lowered> {
        match plan {
            Plan::Scan(scan) => self.scan(scan, Vec::new(), wanted),
            Plan::Values { columns, rows } => {
                let estimate = Estimate::exactly(rows.len() as f64);
                Ok(self.node(Op::Values(rows), Vec::new(), columns, estimate))
            }
            Plan::Shared { body, columns } => self.shared(body, columns, wanted),
            Plan::Filter { input, conditions } => self.filter(*input, conditions, wanted),
            Plan::Map { input, columns } => self.map(*input, columns, wanted),
            Plan::Join(join) => self.join(*join, wanted),
            Plan::Aggregate {
                input,
                keys,
                mut aggregates,
            } => {
                aggregates.retain(|(id, _)| wanted.contains(id));
                self.aggregate(*input, keys, aggregates)
            }
            Plan::Sort { input, keys } => self.sort(*input, keys, None, wanted),
            Plan::Limit {
                input,
                offset,
                count,
                per,
            } => self.limit(*input, (offset, count), per, wanted),
            Plan::Union { inputs, columns } => self.union(inputs, columns, wanted),
            Plan::Unnest {
                input,
                document,
                table,
                columns,
            } => {
                let input = self.lower(*input, &with_reads(wanted, [&document]))?;
                let output = [input.kept(wanted), columns].concat();
                let estimate = Estimate::exactly(input.estimate.rows * DOCUMENT_ROWS);
                Ok(self.node(Op::Unnest(document, table), vec![input], output, estimate))
            }
            Plan::Window { input, window } => self.window(*input, window, wanted),
            Plan::Recursive {
                recursion,
                inputs,
                columns,
            } => {
                let mut whole =
                    self.union(inputs, columns.clone(), &columns.into_iter().collect())?;
                if let Op::Union(sources) = whole.node.op {
                    whole.node.op = Op::Recursive(recursion, sources);
                }
                Ok(whole)
            }
            Plan::Recurrence {
                recurrence,
                columns,
            } => {
                let rows = if recurrence.all {
                    ROUND_ROWS * ROUND_ROWS
                } else {
                    ROUND_ROWS
                };
                Ok(self.node(
                    Op::Recurrence(recurrence),
                    Vec::new(),
                    columns,
                    Estimate::exactly(rows),
                ))
            }
        }
    }

    pub fn optimizes(&self) -> bool {
        self.rules == Rules::All
    }

    pub fn node(
        &mut self,
        op: Op,
        inputs: Vec<Lowered>,
        output: Vec<ColumnId>,
        estimate: Estimate,
    ) -> Lowered {
        let (id, estimated_rows) = (self.node_count, estimate.rows);
        self.node_count += 1;
        let inputs = inputs.into_iter().map(|input| input.node).collect();
        Lowered {
            node: Node {
                id,
                op,
                inputs,
                output,
                estimated_rows,
            },
            estimate,
        }
    }

    fn scan(&mut self, mut scan: Scan, filters: Vec<Expr>, wanted: &ColumnSet) -> Result<Lowered> {
        let read = with_reads(wanted, &filters);
        scan.columns.retain(|(id, _)| read.contains(id));
        if let Some(source) = scan.source.as_remote().cloned() {
            let estimate = self.estimator.scan(&scan, &[])?;
            let (output, columns) = scan.columns.into_iter().unzip();
            let alias = scan.alias;
            let fetch = Op::Fetch {
                source,
                alias,
                columns,
            };
            let fetch = self.node(fetch, Vec::new(), output, estimate);
            return Ok(self.selection(fetch, filters, wanted));
        }
        partitions::open(&mut scan, &filters, self.context)?;
        if let Some(found) = scan.source.look_up(&known_values(&scan, &filters))? {
            scan.source = found;
        }
        let estimate = self.estimator.scan(&scan, &filters)?;
        let Scan {
            source,
            alias,
            columns,
        } = scan;
        let output = columns
            .iter()
            .map(|(id, _)| *id)
            .filter(|id| wanted.contains(id))
            .collect();
        let scan = plan::Scan {
            source,
            alias,
            columns,
            filters,
            join_filters: Vec::new(),
            threshold: None,
        };
        Ok(self.node(Op::Scan(scan), Vec::new(), output, estimate))
    }

    fn shared(
        &mut self,
        body: usize,
        mut columns: Vec<(ColumnId, ColumnId)>,
        wanted: &ColumnSet,
    ) -> Result<Lowered> {
        let lowered = match self.shared[body].take() {
            Some(lowered) => lowered,
            None => {
                let plan = self.bodies[body].take();
                let wanted = &plan.output() & &self.shared_columns;
                self.lower(plan, &wanted)?
            }
        };
        let estimate = self.shared[body].insert(lowered).estimate;
        columns.retain(|(id, _)| wanted.contains(id));
        for &(id, own) in &columns {
            self.estimator.define(id, &self.columns.expr(own), estimate);
        }
        let (output, columns) = columns.into_iter().unzip();
        Ok(self.node(Op::Shared { body, columns }, Vec::new(), output, estimate))
    }

    fn filter(
        &mut self,
        input: Plan,
        conditions: Vec<Expr>,
        wanted: &ColumnSet,
    ) -> Result<Lowered> {
        if self.optimizes() && conditions == [Expr::boolean(false)] {
            let output = Vec::from_iter(&input.output() & wanted);
            return Ok(self.node(
                Op::Values(Vec::new()),
                Vec::new(),
                output,
                Estimate::exactly(0.0),
            ));
        }
        let mut input = match input {
            Plan::Scan(scan) if self.optimizes() && !conditions.iter().any(Expr::is_volatile) => {
                return self.scan(scan, conditions, wanted);
            }
            input => self.lower(input, &with_reads(wanted, &conditions))?,
        };
        if self.optimizes() {
            self.shortlist(&mut input.node, &conditions);
        }
        Ok(self.selection(input, conditions, wanted))
    }

    pub fn selection(
        &mut self,
        input: Lowered,
        conditions: Vec<Expr>,
        wanted: &ColumnSet,
    ) -> Lowered {
        if conditions.is_empty() {
            return input;
        }
        let (output, estimate) = (
            input.kept(wanted),
            input.estimate.scaled(selectivity(&conditions)),
        );
        self.node(
            Op::Selection(Expr::and(conditions)),
            vec![input],
            output,
            estimate,
        )
    }

    fn map(
        &mut self,
        input: Plan,
        mut columns: Vec<(ColumnId, Expr)>,
        wanted: &ColumnSet,
    ) -> Result<Lowered> {
        columns
            .retain(|(id, expr)| wanted.contains(id) || expr.stability() >= Stability::Sequential);
        let input = self.lower(
            input,
            &with_reads(wanted, columns.iter().map(|(_, expr)| expr)),
        )?;
        if columns.is_empty() {
            return Ok(input);
        }
        let estimate = input.estimate;
        columns
            .iter()
            .for_each(|(id, expr)| self.estimator.define(*id, expr, estimate));
        let kept = input
            .kept(wanted)
            .into_iter()
            .map(|id| (id, self.columns.expr(id)));
        let (output, exprs) = kept.chain(columns).unzip();
        Ok(self.node(Op::Projection(exprs), vec![input], output, estimate))
    }

    fn aggregate(
        &mut self,
        input: Plan,
        keys: Vec<(ColumnId, Expr)>,
        aggregates: Vec<(ColumnId, AggregateCall)>,
    ) -> Result<Lowered> {
        let (mut output, mut keys): (Vec<ColumnId>, Vec<Expr>) = keys.into_iter().unzip();
        let (results, mut aggregates): (Vec<_>, Vec<AggregateCall>) =
            aggregates.into_iter().unzip();
        let exprs = keys
            .iter()
            .chain(aggregates.iter().flat_map(|call| &call.args));
        let mut input = self.lower(input, &with_reads(&ColumnSet::new(), exprs))?;
        for (id, key) in output.iter().zip(&keys) {
            self.estimator.define(*id, key, input.estimate);
        }
        let estimate = self.estimator.groups(&keys, input.estimate);
        output.extend(results);
        if self.optimizes() {
            self.group_early(&mut input.node, &mut keys, &mut aggregates);
        }
        Ok(self.node(
            Op::HashAggregate {
                keys,
                aggregates,
                is_early: false,
            },
            vec![input],
            output,
            estimate,
        ))
    }

    fn window(&mut self, input: Plan, mut window: Window, wanted: &ColumnSet) -> Result<Lowered> {
        window.calls.retain(|(id, _)| wanted.contains(id));
        if window.calls.is_empty() {
            return self.lower(input, wanted);
        }
        let input = self.lower(input, &with_reads(wanted, window.exprs()))?;
        let (mut output, estimate) = (input.kept(wanted), input.estimate);
        output.extend(window.calls.iter().map(|(id, _)| id));
        Ok(self.node(Op::Window(window), vec![input], output, estimate))
    }

    fn sort(
        &mut self,
        input: Plan,
        keys: Vec<SortKey>,
        limit: Option<usize>,
        wanted: &ColumnSet,
    ) -> Result<Lowered> {
        let read = wanted
            .iter()
            .copied()
            .chain(keys.iter().map(|key| key.column))
            .collect();
        let input = self.lower(input, &read)?;
        let estimate = input
            .estimate
            .at_most(limit.map_or(f64::INFINITY, |limit| limit as f64));
        let output = input.kept(wanted);
        Ok(self.node(Op::Sort { keys, limit }, vec![input], output, estimate))
    }

    fn limit(
        &mut self,
        input: Plan,
        (offset, count): (u64, u64),
        per: Vec<ColumnId>,
        wanted: &ColumnSet,
    ) -> Result<Lowered> {
        let input = match input {
            Plan::Sort { input, keys }
                if self.optimizes() && per.is_empty() && count > 0 && !keys.is_empty() =>
            {
                let limit = usize::try_from(offset.saturating_add(count)).ok();
                let top = self.sort(*input, keys, limit, wanted)?;
                if offset == 0 {
                    return Ok(top);
                }
                top
            }
            input => {
                let read = wanted.iter().chain(&per).copied().collect();
                self.lower(sorted_first_by(input, &per), &read)?
            }
        };
        let most = if per.is_empty() {
            count as f64
        } else {
            f64::INFINITY
        };
        let (output, estimate) = (input.node.output.clone(), input.estimate.at_most(most));
        Ok(self.node(
            Op::Limit { offset, count, per },
            vec![input],
            output,
            estimate,
        ))
    }

    fn union(
        &mut self,
        inputs: Vec<(Plan, Vec<ColumnId>)>,
        columns: Vec<ColumnId>,
        wanted: &ColumnSet,
    ) -> Result<Lowered> {
        let keep = |own: &[ColumnId]| -> Vec<ColumnId> {
            let kept = own
                .iter()
                .zip(&columns)
                .filter(|(_, id)| wanted.contains(id));
            kept.map(|(own, _)| *own).collect()
        };
        let (mut lowered, mut sources) = (Vec::new(), Vec::new());
        let mut estimate = Estimate::exactly(0.0);
        for (input, own) in inputs {
            let own = keep(&own);
            let input = self.lower(input, &own.iter().copied().collect())?;
            estimate.rows += input.estimate.rows;
            estimate.unfiltered += input.estimate.unfiltered;
            lowered.push(input);
            sources.push(own);
        }
        Ok(self.node(Op::Union(sources), lowered, keep(&columns), estimate))
    }
}

/// Brings together the rows that are equal in `columns`, and keeps their order.
fn sorted_first_by(mut plan: Plan, columns: &[ColumnId]) -> Plan {
    if columns.is_empty() {
        return plan;
    }
    let ascending = |&column| SortKey {
        column,
        descending: false,
        collation: None,
    };
    let first = columns.iter().map(ascending);
    Plan::Sort {
        keys: first.chain(take_sort(&mut plan)).collect(),
        input: Box::new(plan),
    }
}

/// Removes the sort that gives `plan` its order, if there is one, and gives its keys.
fn take_sort(plan: &mut Plan) -> Vec<SortKey> {
    match plan {
        Plan::Map { input, .. } => take_sort(input),
        Plan::Sort { input, keys } => {
            let keys = std::mem::take(keys);
            *plan = input.take();
            keys
        }
        _ => Vec::new(),
    }
}

/// `columns`, and those that `exprs` read.
pub fn with_reads<'a>(columns: &ColumnSet, exprs: impl IntoIterator<Item = &'a Expr>) -> ColumnSet {
    columns
        .iter()
        .copied()
        .chain(exprs.into_iter().flat_map(Expr::columns))
        .collect()
}
