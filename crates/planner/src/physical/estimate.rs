//! Guessing how many rows there will be.

use std::collections::HashMap;
use std::sync::Arc;

use porpoise_exec::source::Source;
use porpoise_exec::{Engine, TableScan, estimate_selectivity};
use porpoise_functions::{ColumnId, Context, Expr};
use porpoise_types::Result;

use crate::logical::Scan;

/// The share of rows taken to pass a condition that cannot be tried on a sample.
const EQUALITY_SELECTIVITY: f64 = 0.1;
const OTHER_SELECTIVITY: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub rows: f64,
    /// The rows there would be without any filter. A filter does not shrink the set of values
    /// that keys are drawn from, so this is what bounds it.
    pub unfiltered: f64,
}

impl Estimate {
    pub fn exactly(rows: f64) -> Estimate {
        Estimate {
            rows,
            unfiltered: rows,
        }
    }

    pub fn scaled(self, selectivity: f64) -> Estimate {
        Estimate {
            rows: self.rows * selectivity,
            ..self
        }
    }

    pub fn at_most(self, rows: f64) -> Estimate {
        Estimate {
            rows: self.rows.min(rows),
            ..self
        }
    }
}

pub struct Estimator<'a> {
    context: &'a Arc<Context>,
    engine: &'a Engine,
    /// Sampling reads the data, which pays only if there is a join to plan.
    sample: bool,
    /// Upper bounds on the number of distinct values of columns.
    domains: HashMap<ColumnId, f64>,
}

impl<'a> Estimator<'a> {
    pub fn new(context: &'a Arc<Context>, engine: &'a Engine, sample: bool) -> Estimator<'a> {
        Estimator {
            context,
            engine,
            sample,
            domains: HashMap::new(),
        }
    }

    pub fn scan(&mut self, scan: &Scan, filters: &[Expr]) -> Result<Estimate> {
        let rows = scan.source.rows();
        for &(id, field) in &scan.columns {
            let range = value_range(&*scan.source, field).unwrap_or(f64::INFINITY);
            self.domains.insert(id, range.min(rows as f64));
        }
        let share = if self.sample && !filters.is_empty() {
            let (pool, sizes) = (self.engine.memory().child("a scan"), self.engine.sizes());
            let scan = TableScan::new(
                &scan.source,
                &scan.columns,
                filters,
                self.context,
                pool,
                sizes,
            )?;
            estimate_selectivity(scan, rows, self.engine)?
        } else {
            selectivity(filters)
        };
        Ok(Estimate::exactly(rows as f64).scaled(share))
    }

    /// A bound on the distinct values of `expr` in a relation.
    pub fn domain(&self, expr: &Expr, relation: Estimate) -> f64 {
        let known = |id| {
            self.domains
                .get(&id)
                .copied()
                .unwrap_or(f64::INFINITY)
                .max(1.0)
        };
        expr.columns()
            .into_iter()
            .map(known)
            .product::<f64>()
            .min(relation.unfiltered)
            .max(1.0)
    }

    /// Records that column `id` holds the values of `expr`.
    pub fn define(&mut self, id: ColumnId, expr: &Expr, relation: Estimate) {
        self.domains.insert(id, self.domain(expr, relation));
    }

    pub fn groups(&self, keys: &[Expr], input: Estimate) -> Estimate {
        let combinations: f64 = keys.iter().map(|key| self.domain(key, input)).product();
        Estimate {
            rows: combinations.min(input.rows),
            unfiltered: combinations.min(input.unfiltered),
        }
    }
}

pub fn selectivity(conditions: &[Expr]) -> f64 {
    let share = |condition: &Expr| match condition.as_call() {
        Some(("=" | "<=>", _)) => EQUALITY_SELECTIVITY,
        Some(("<>" | "not", _)) => 1.0 - EQUALITY_SELECTIVITY,
        _ => OTHER_SELECTIVITY,
    };
    // Conditions tend to be correlated, so each further one counts for less.
    (1..)
        .zip(conditions)
        .map(|(rank, it)| share(it).powf(1.0 / f64::from(rank)))
        .product()
}

/// How many integers lie between a column's least and greatest value.
fn value_range(source: &dyn Source, field: usize) -> Option<f64> {
    let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
    for block in 0..source.block_count() {
        let (low, high) = source.zone(block, field).bounds?;
        least = least.min(low.as_i128()? as f64);
        greatest = greatest.max(high.as_i128()? as f64);
    }
    Some((greatest - least + 1.0).max(1.0))
}
