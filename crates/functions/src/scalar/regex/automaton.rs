//! The engine that takes linear time.

use std::ops::Range;

use porpoise_types::{Control, Result};
use regex_automata::nfa::thompson::NFA;
use regex_automata::util::captures::Captures;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, meta};

use super::engine::{MAX_AUTOMATON_BYTES, read_groups};
use super::fault::too_large;
use super::stepper::{Stepper, Trail};

const MAX_CACHE_BYTES: usize = 2 << 20;
/// Each of the groups that ICU lets nest becomes several levels.
const MAX_NESTING: u32 = 1000;

pub struct Automaton {
    source: String,
    regex: meta::Regex,
    cache: meta::Cache,
    captures: Captures,
    /// Made when a long text has many matches.
    stepper: Option<Stepper>,
}

impl Automaton {
    /// `None` if it would be too large.
    pub fn new(source: String) -> Option<Automaton> {
        let limits = meta::Config::new()
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES))
            .hybrid_cache_capacity(MAX_CACHE_BYTES);
        let regex = meta::Builder::new()
            .configure(limits)
            .syntax(syntax_limits())
            .build(&source)
            .ok()?;
        Some(Automaton {
            source,
            cache: regex.create_cache(),
            captures: regex.create_captures(),
            regex,
            stepper: None,
        })
    }

    pub fn bytes(&self) -> usize {
        let stepper = self.stepper.as_ref().map_or(0, Stepper::bytes);
        self.source.capacity() + self.regex.memory_usage() + self.cache.memory_usage() + stepper
    }

    #[inline]
    pub fn is_match(&mut self, text: &[u8], only_at: Option<usize>) -> bool {
        let anchored = only_at.map_or(Anchored::No, |_| Anchored::Yes);
        let input = Input::new(text).range(only_at.unwrap_or(0)..);
        let input = input.anchored(anchored).earliest(true);
        let found = self.regex.search_half_with(&mut self.cache, &input);
        found.is_some()
    }

    #[inline]
    pub fn find(
        &mut self,
        text: &[u8],
        from: usize,
        groups: &mut [Range<usize>],
        trail: &mut Trail,
        control: &Control,
    ) -> Result<Option<Range<usize>>> {
        let end = match trail.runs_over() || trail.samples(text) {
            true => self.stepper()?.match_end(text, from, trail, control)?,
            false => Some(text.len()),
        };
        let Some(end) = end else { return Ok(None) };
        let input = Input::new(text).range(from..end);
        if groups.is_empty() {
            let found = self.regex.search_with(&mut self.cache, &input);
            return Ok(found.map(|found| found.range()));
        }
        let captures = &mut self.captures;
        self.regex
            .search_captures_with(&mut self.cache, &input, captures);
        Ok(read_groups(groups, |group| {
            Some(captures.get_group(group)?.range())
        }))
    }

    #[cold]
    fn stepper(&mut self) -> Result<&mut Stepper> {
        Ok(match &mut self.stepper {
            Some(stepper) => stepper,
            slot => {
                let nfa = NFA::compiler().syntax(syntax_limits()).build(&self.source);
                let nfa = nfa.map_err(|_| too_large())?;
                slot.insert(Stepper::new(nfa, self.source.len()))
            }
        })
    }
}

fn syntax_limits() -> syntax::Config {
    syntax::Config::new().nest_limit(MAX_NESTING)
}
