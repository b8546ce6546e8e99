//! Random choices that can be taken back one by one, which is how a query is shrunk.

use std::collections::HashSet;

use fastrand::Rng;

/// The first of any set of choices is the simplest, and is what a muted throw gives.
pub struct Dice {
    rng: Rng,
    /// A throw is known by its 64 random bits.
    muted: HashSet<u64>,
    /// Those that gave something other than the first choice.
    throws: Vec<u64>,
}

impl Dice {
    pub fn new(seed: u64, muted: HashSet<u64>) -> Dice {
        Dice {
            rng: Rng::with_seed(seed).fork(),
            muted,
            throws: Vec::new(),
        }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.throw(|bits| (bits % bound as u64) as usize)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.weighted(&[100 - percent, percent]) == 1
    }

    /// A position among `weights`.
    pub fn weighted(&mut self, weights: &[usize]) -> usize {
        self.throw(|bits| {
            let point = (bits % weights.iter().sum::<usize>() as u64) as usize;
            let ends = weights.iter().scan(0, |end, weight| {
                *end += weight;
                Some(*end)
            });
            ends.take_while(|&end| end <= point).count()
        })
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn pick_any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices = Vec::from_iter(choices);
        let position = self.below(choices.len().max(1));
        (!choices.is_empty()).then(|| choices.swap_remove(position))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for first in 0..items.len() {
            items.swap(first, first + self.below(items.len() - first));
        }
    }

    /// Starts a new sequence, and gives the old one for [`Dice::resume`].
    pub fn branch(&mut self) -> Rng {
        let branch = self.rng.fork();
        std::mem::replace(&mut self.rng, branch)
    }

    pub fn resume(&mut self, rest: Rng) {
        self.rng = rest;
    }

    pub fn into_throws(self) -> Vec<u64> {
        self.throws
    }

    fn throw(&mut self, choose: impl FnOnce(u64) -> usize) -> usize {
        let bits = self.rng.u64(..);
        let choice = choose(bits);
        if choice == 0 || self.muted.contains(&bits) {
            return 0;
        }
        self.throws.push(bits);
        choice
    }
}
