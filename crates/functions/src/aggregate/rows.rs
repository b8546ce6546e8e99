//! Skipping NULLs, and knowing which groups have had a value.

use std::borrow::Cow;

use porpoise_vector::{Flat, NullBuffer, Values};

/// The groups and the values of the rows that are not NULL.
pub fn without_nulls<'a>(groups: &'a [u32], arg: &Flat) -> (Cow<'a, [u32]>, Values) {
    let Some(nulls) = arg.nulls() else {
        return (Cow::Borrowed(groups), arg.values().clone());
    };
    let rows: Vec<u32> = nulls.valid_indices().map(|row| row as u32).collect();
    let groups = rows.iter().map(|&row| groups[row as usize]).collect();
    (groups, arg.values().take(&rows))
}

/// Which groups have had a value. Usually all have but the newest, and then it costs little.
#[derive(Default)]
pub struct Seen {
    flags: Vec<bool>,
    /// Every group below this one has had a value.
    settled: usize,
}

impl Seen {
    pub fn grow(&mut self, groups: usize) {
        grow(&mut self.flags, groups, false);
    }

    pub fn mark(&mut self, groups: &[u32]) {
        if self.settled == self.flags.len() {
            return;
        }
        // Settled groups all write to one flag, which stays in the cache.
        let floor = self.settled.saturating_sub(1);
        for &group in groups {
            self.flags[floor.max(group as usize)] = true;
        }
        self.settled += self.flags[self.settled..]
            .iter()
            .take_while(|&&seen| seen)
            .count();
    }

    pub fn cascade(&mut self, linked: &[bool]) {
        cascade(&mut self.flags, linked, |earlier, own| *own |= earlier);
    }

    /// The mask that makes NULL the groups with no value.
    pub fn nulls(&self) -> Option<NullBuffer> {
        (self.settled < self.flags.len()).then(|| NullBuffer::from(&self.flags[..]))
    }

    pub fn bytes(&self) -> usize {
        self.flags.capacity()
    }
}

/// Adds copies of `empty` until there are `groups` states.
pub fn grow<T: Clone>(states: &mut Vec<T>, groups: usize, empty: T) {
    states.resize(groups.max(states.len()), empty);
}

pub fn bytes_of<T>(states: &Vec<T>) -> usize {
    states.capacity() * size_of::<T>()
}

/// See [`Accumulator::cascade`](super::Accumulator::cascade).
pub fn cascade<T>(states: &mut [T], linked: &[bool], mut add: impl FnMut(&T, &mut T)) {
    for group in (1..states.len()).filter(|&group| linked[group]) {
        let (earlier, rest) = states.split_at_mut(group);
        add(&earlier[group - 1], &mut rest[0]);
    }
}
