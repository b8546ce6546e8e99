//! Keeping all the searches of one text linear together, and not just each by itself.
//!
//! A search reads past its match for as long as a better one may yet come. For `a*b|a` in
//! `aaa...`, that is to the end of the text each time. The fast automaton does not tell how far it
//! read, so a slow one repeats a few of its searches. If those run far over, the slow one takes
//! the rest of the text, since it can remember which states have led nowhere.

use std::mem;

use porpoise_types::{Control, Result};
use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::primitives::StateID;

use super::fault::Fault;

/// In a shorter text, even the square of the length is little.
const MIN_TEXT_BYTES: usize = 4096;
/// One search in about so many is repeated.
const SAMPLING: usize = 256;
/// How far those may run over in all.
const MAX_OVERRUN: usize = 64 << 10;
/// The steps that a text may spend on states that lead nowhere: a sum, and more for each byte.
const MAX_LOST_STEPS: (usize, usize) = (4 << 20, 32);

/// What the searches of one text have shown so far.
#[derive(Default)]
pub struct Trail {
    searches: usize,
    skipped: usize,
    overrun: usize,
    /// The end of the latest match, and the states from which none can be reached there.
    lost: (usize, Vec<StateID>),
    lost_steps: usize,
}

impl Trail {
    /// Whether the [`Stepper`] must find the end of the next match.
    #[inline]
    pub fn runs_over(&self) -> bool {
        self.overrun > MAX_OVERRUN
    }

    /// Counts a search, and says whether to repeat it. The gaps vary, as a text may have a period.
    #[inline]
    pub fn samples(&mut self, text: &[u8]) -> bool {
        self.searches += 1;
        if self.searches < self.skipped + SAMPLING / 2 || text.len() < MIN_TEXT_BYTES {
            return false;
        }
        let mut rng = fastrand::Rng::with_seed(self.searches as u64);
        self.skipped = self.searches + rng.usize(..SAMPLING);
        true
    }
}

/// Follows all of a pattern's states through a text at once, a byte at a time.
pub struct Stepper {
    nfa: NFA,
    /// As far as the pattern can run over without a loop.
    slack: usize,
    /// The states that wait for the next byte, the preferred ones first.
    threads: Vec<StateID>,
    previous: Vec<StateID>,
    pending: Vec<StateID>,
    /// For each state, the latest round that reached it.
    reached: Vec<u64>,
    round: u64,
}

impl Stepper {
    pub fn new(nfa: NFA, slack: usize) -> Stepper {
        Stepper {
            reached: vec![0; nfa.states().len()],
            nfa,
            slack,
            threads: Vec::new(),
            previous: Vec::new(),
            pending: Vec::new(),
            round: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of::<u64>() + 4 * size_of::<StateID>();
        self.nfa.memory_usage() + self.reached.len() * lists
    }

    /// Where the first match at or after `from` ends.
    pub fn match_end(
        &mut self,
        text: &[u8],
        from: usize,
        trail: &mut Trail,
        control: &Control,
    ) -> Result<Option<usize>> {
        let mut at = self.resume(trail).unwrap_or(from);
        // The lost threads come first, so that a new one ends as soon as it joins them.
        let mut lost = self.threads.len();
        let mut end = None;
        loop {
            if at == from {
                self.follow(self.nfa.start_unanchored(), text, at);
            }
            if self.cut_at_match() {
                end = Some(at);
                trail.lost.0 = at;
                trail.lost.1.clone_from(&self.threads);
            }
            if at == text.len() || (at >= from && self.threads.len() == lost) {
                break;
            }
            control.check()?;
            trail.lost_steps += lost;
            if trail.lost_steps > MAX_LOST_STEPS.0 + MAX_LOST_STEPS.1 * text.len() {
                return Err(Fault::Timeout.into());
            }
            lost = self.step(text, at, lost);
            at += 1;
        }
        trail.overrun += (at - end.unwrap_or(at)).saturating_sub(self.slack);
        Ok(end)
    }

    /// Starts with the threads that the previous search lost, and gives their place.
    fn resume(&mut self, trail: &mut Trail) -> Option<usize> {
        self.round += 1;
        self.threads.clear();
        if trail.runs_over() {
            self.threads.append(&mut trail.lost.1);
        }
        for thread in &self.threads {
            self.reached[thread.as_usize()] = self.round;
        }
        (!self.threads.is_empty()).then_some(trail.lost.0)
    }

    /// If a thread has matched, leaves only those that are preferred to it.
    fn cut_at_match(&mut self) -> bool {
        let has_matched = |&id: &StateID| matches!(self.nfa.state(id), State::Match { .. });
        let matched = self.threads.iter().position(has_matched);
        matched.inspect(|&at| self.threads.truncate(at)).is_some()
    }

    /// Reads the byte at `at`. Gives the number of threads that the first `lost` have become.
    fn step(&mut self, text: &[u8], at: usize, lost: usize) -> usize {
        self.round += 1;
        mem::swap(&mut self.threads, &mut self.previous);
        self.threads.clear();
        let mut still_lost = 0;
        for index in 0..self.previous.len() {
            let next = match self.nfa.state(self.previous[index]) {
                State::ByteRange { trans } => trans.matches_byte(text[at]).then_some(trans.next),
                State::Sparse(transitions) => transitions.matches_byte(text[at]),
                State::Dense(transitions) => transitions.matches_byte(text[at]),
                _ => None,
            };
            if let Some(next) = next {
                self.follow(next, text, at + 1);
            }
            if index < lost {
                still_lost = self.threads.len();
            }
        }
        still_lost
    }

    /// Adds the threads that a state leads to without reading a byte.
    fn follow(&mut self, state: StateID, text: &[u8], at: usize) {
        self.pending.push(state);
        while let Some(id) = self.pending.pop() {
            if mem::replace(&mut self.reached[id.as_usize()], self.round) == self.round {
                continue;
            }
            match self.nfa.state(id) {
                State::Look { look, next } => {
                    let holds = self.nfa.look_matcher().matches(*look, text, at);
                    self.pending.extend(holds.then_some(*next));
                }
                State::Union { alternates } => self.pending.extend(alternates.iter().rev()),
                State::BinaryUnion { alt1, alt2 } => self.pending.extend([*alt2, *alt1]),
                State::Capture { next, .. } => self.pending.push(*next),
                _ => self.threads.push(id),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use regex_automata::{Input, meta};

    use super::*;

    #[test]
    fn remembering_lost_states_changes_no_match() {
        let pieces = [
            "a", "b", "c", "a*", "b+?", "[ab]*", ".*", "(?:ab)+", "|", "|", r"\b", "$", "c?",
        ];
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let pattern: String = (0..6).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let text: Vec<u8> = (0..40).map(|_| b"aaabbc "[rng.usize(..7)]).collect();
            let regex = meta::Regex::new(&pattern).unwrap();
            let mut stepper = Stepper::new(NFA::new(&pattern).unwrap(), 0);
            let mut trail = Trail {
                overrun: MAX_OVERRUN + 1,
                ..Trail::default()
            };
            let mut from = 0;
            while from <= text.len() {
                let expected = regex.find(Input::new(&text).range(from..));
                let end = stepper.match_end(&text, from, &mut trail, &Control::default());
                assert_eq!(end.unwrap(), expected.map(|it| it.end()), "{pattern}");
                let Some(found) = expected else { break };
                from = found.end() + usize::from(found.is_empty());
            }
        }
    }
}
