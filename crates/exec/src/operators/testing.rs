//! Stand-ins for testing operators alone.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use porpoise_functions::{ColumnId, Evaluator, Expr};
use porpoise_types::{DataType, Error, Result};
use porpoise_vector::{Chunk, Flat};

use crate::pipeline::{Next, Operator};

/// A source that plays back chunks of one integer column. An empty chunk stands for a failure.
pub struct Script {
    chunks: VecDeque<Vec<i64>>,
    closed: Arc<AtomicBool>,
}

impl Script {
    /// The source, and a flag that it sets when it is closed.
    pub fn of(chunks: Vec<Vec<i64>>) -> (Box<dyn Operator>, Arc<AtomicBool>) {
        let closed = Arc::new(AtomicBool::new(false));
        (
            Box::new(Script {
                chunks: chunks.into(),
                closed: closed.clone(),
            }),
            closed,
        )
    }
}

impl Operator for Script {
    fn open(&mut self, _morsel: usize) -> Result<()> {
        Ok(())
    }

    fn next(&mut self, out: &mut Chunk) -> Result<Next> {
        match self.chunks.pop_front() {
            None => return Ok(Next::Done),
            Some(numbers) if numbers.is_empty() => return Err(Error::internal("scripted")),
            Some(numbers) => *out = chunk(numbers),
        }
        Ok(Next::Ready)
    }

    fn close(&mut self) {
        self.closed.store(true, Ordering::Relaxed);
    }
}

pub fn chunk(numbers: Vec<i64>) -> Chunk {
    let rows = numbers.len();
    Chunk::new(vec![Flat::from(numbers).into()], rows)
}

pub fn numbers(chunk: &Chunk, column: usize) -> Vec<i64> {
    chunk.columns()[column]
        .to_flat()
        .values()
        .exact::<i64>()
        .into_owned()
}

pub fn first_column() -> Evaluator {
    let column = Expr::column(ColumnId(0), DataType::BIGINT, false);
    Evaluator::new(&column, &[ColumnId(0)], &Arc::default()).unwrap()
}

/// The first column of each chunk of a morsel.
pub fn drain(operator: &mut dyn Operator, morsel: usize) -> Vec<Vec<i64>> {
    operator.open(morsel).unwrap();
    let (mut chunk, mut output) = (Chunk::default(), Vec::new());
    while operator.next(&mut chunk).unwrap() == Next::Ready {
        output.push(numbers(&chunk, 0));
    }
    output
}
