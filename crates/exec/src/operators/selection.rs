//! The operator that keeps the rows for which a condition is true.

use porpoise_functions::Evaluator;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::Refill;
use crate::pipeline::{Next, Operator};

pub struct Selection {
    child: Box<dyn Operator>,
    condition: Evaluator,
    /// The positions of the child's columns to pass on.
    output: Vec<usize>,
    refill: Refill,
}

impl Selection {
    pub fn new(
        child: Box<dyn Operator>,
        condition: Evaluator,
        output: Vec<usize>,
        chunk_rows: usize,
    ) -> Selection {
        Selection {
            child,
            condition,
            output,
            refill: Refill::new(chunk_rows),
        }
    }
}

impl Operator for Selection {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.refill.reset();
        self.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        self.refill.next(chunk, |part| {
            let next = self.child.next(part)?;
            if next == Next::Ready {
                let survivors = self.condition.select(part)?;
                *part = part.project(&self.output).select(&survivors);
            }
            Ok(next)
        })
    }

    fn close(&mut self) {
        self.refill.reset();
        self.child.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Script, drain, first_column};

    /// Chunks in which only the nonzero numbers survive.
    fn selection(chunks: Vec<Vec<i64>>, capacity: usize) -> Selection {
        Selection::new(Script::of(chunks).0, first_column(), vec![0], capacity)
    }

    #[test]
    fn sparse_survivors_are_gathered_from_several_chunks() {
        let chunks = vec![vec![0, 1, 0], vec![0, 0, 0], vec![2, 0, 3], vec![0, 4, 0]];
        assert_eq!(drain(&mut selection(chunks, 16), 0), [vec![1, 2, 3, 4]]);
    }

    #[test]
    fn a_full_output_resumes_in_the_middle_of_a_chunk() {
        let chunks = vec![vec![1, 0], (2..=12).collect(), vec![0, 13]];
        let output = drain(&mut selection(chunks, 10), 0);
        assert_eq!(output, [(1..=10).collect(), vec![11, 12, 13]]);
    }

    #[test]
    fn dense_chunks_pass_through() {
        let chunks = vec![vec![1, 0, 2], vec![3, 4, 0]];
        assert_eq!(
            drain(&mut selection(chunks, 4), 0),
            [vec![1, 2], vec![3, 4]]
        );
    }
}
