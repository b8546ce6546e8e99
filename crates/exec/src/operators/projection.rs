//! The operator that computes columns.

use std::collections::HashMap;
use std::sync::Arc;

use porpoise_functions::{ColumnId, Context, Evaluator, Expr};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::pipeline::{Next, Operator};

/// Evaluates a list of expressions. One that contains an earlier one reuses its result.
#[derive(Clone)]
pub struct Projector {
    /// Each appends a column to the chunk.
    steps: Vec<Evaluator>,
    output: Vec<usize>,
}

impl Projector {
    pub fn new(exprs: &[Expr], input: &[ColumnId], context: &Arc<Context>) -> Result<Projector> {
        let mut layout = input.to_vec();
        let mut computed = HashMap::new();
        let (mut steps, mut output) = (Vec::new(), Vec::new());
        for expr in exprs {
            let reduced = reuse(expr, &computed);
            let position = layout
                .iter()
                .position(|&id| Some(id) == reduced.as_column());
            output.push(position.unwrap_or(layout.len()));
            if position.is_none() {
                steps.push(Evaluator::new(&reduced, &layout, context)?);
                // Counting down keeps these clear of the query's own ids.
                let id = ColumnId(u32::MAX - steps.len() as u32);
                layout.push(id);
                if !expr.is_constant() {
                    computed.insert(expr, id);
                }
            }
        }
        Ok(Projector { steps, output })
    }

    pub fn project(&mut self, mut chunk: Chunk) -> Result<Chunk> {
        for step in &mut self.steps {
            let column = step.evaluate(&chunk)?;
            chunk.push(column);
        }
        Ok(chunk.project(&self.output))
    }
}

fn reuse(expr: &Expr, computed: &HashMap<&Expr, ColumnId>) -> Expr {
    fn replace(expr: &mut Expr, computed: &HashMap<&Expr, ColumnId>) {
        match computed.get(&*expr) {
            Some(&id) => *expr = Expr::column(id, expr.ty.clone(), expr.nullable),
            None => expr
                .args_mut()
                .iter_mut()
                .for_each(|arg| replace(arg, computed)),
        }
    }
    let mut reduced = expr.clone();
    replace(&mut reduced, computed);
    reduced
}

pub struct Projection {
    pub child: Box<dyn Operator>,
    pub projector: Projector,
}

impl Operator for Projection {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        let next = self.child.next(chunk)?;
        if next == Next::Ready {
            *chunk = self.projector.project(std::mem::take(chunk))?;
        }
        Ok(next)
    }

    fn close(&mut self) {
        self.child.close();
    }
}
