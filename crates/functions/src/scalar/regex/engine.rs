//! A compiled pattern, with the scratch space of its searches.

use std::ops::Range;

use fancy_regex::{RegexInput, RegexOptionsBuilder, RuntimeError};
use porpoise_types::{Error, Result};
use regex_automata::util::captures::Captures;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, meta};

use super::fault::Fault;
use super::syntax::Node;
use super::translate::{Dialect, translate};

const MAX_AUTOMATON_BYTES: usize = 4 << 20;
const MAX_CACHE_BYTES: usize = 2 << 20;
/// Of one search. MySQL's default `regexp_time_limit` allows 320,000, but counts fewer kinds.
const MAX_STEPS: usize = 4_000_000;
/// Each of the groups that ICU lets nest becomes several levels.
const MAX_NESTING: u32 = 1000;

pub enum Engine {
    /// Takes linear time.
    Automaton(Box<Automaton>),
    Backtracker(Box<fancy_regex::Regex>),
}

pub struct Automaton {
    regex: meta::Regex,
    cache: meta::Cache,
    captures: Captures,
}

/// Where in a text a search begins. Assertions still see what lies before.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub at: usize,
    /// Whether the previous match ended there, as one is taken to have at the start of the text.
    pub continues: bool,
}

impl Engine {
    /// A pattern with too large an automaton, such as `\w{500}`, backtracks instead.
    pub fn new(root: &Node, dialect: Dialect) -> Result<Engine> {
        if !dialect.backtracks
            && let Some(automaton) = Automaton::new(&translate(root, dialect)?)
        {
            return Ok(Engine::Automaton(Box::new(automaton)));
        }
        let backtracks = true;
        let source = translate(
            root,
            Dialect {
                backtracks,
                ..dialect
            },
        )?;
        let regex = RegexOptionsBuilder::new()
            .allow_input_assertion_overrides(true)
            .backtrack_limit(MAX_STEPS)
            .delegate_size_limit(MAX_AUTOMATON_BYTES)
            .build(source)
            .map_err(failure)?;
        Ok(Engine::Backtracker(Box::new(regex)))
    }

    /// Whether there is a match, which must start at `only_at` if that is given.
    #[inline]
    pub fn is_match(&mut self, text: &[u8], only_at: Option<usize>) -> Result<bool> {
        let at = only_at.unwrap_or(0);
        match self {
            Engine::Automaton(automaton) => {
                let anchored = only_at.map_or(Anchored::No, |_| Anchored::Yes);
                let input = Input::new(text).range(at..).anchored(anchored);
                let Automaton { regex, cache, .. } = &mut **automaton;
                Ok(regex
                    .search_half_with(cache, &input.earliest(true))
                    .is_some())
            }
            Engine::Backtracker(regex) => {
                let continues = at == 0;
                let input = backtracker_input(text, Start { at, continues });
                let found = regex.is_match_input(input.anchored(only_at.is_some()));
                found.map_err(failure)
            }
        }
    }

    #[inline]
    pub fn find(&mut self, text: &[u8], start: Start) -> Result<Option<Range<usize>>> {
        Ok(match self {
            Engine::Automaton(automaton) => {
                let Automaton { regex, cache, .. } = &mut **automaton;
                let found = regex.search_with(cache, &Input::new(text).range(start.at..));
                found.map(|found| found.range())
            }
            Engine::Backtracker(regex) => {
                let found = regex.find_input(backtracker_input(text, start));
                found.map_err(failure)?.map(|found| found.range())
            }
        })
    }

    /// Also fills in the capture groups from the first on. One that took no part is empty.
    pub fn capture(
        &mut self,
        text: &[u8],
        start: Start,
        groups: &mut [Range<usize>],
    ) -> Result<Option<Range<usize>>> {
        let mut read = |group: &dyn Fn(usize) -> Option<Range<usize>>| {
            for (at, range) in groups.iter_mut().enumerate() {
                *range = group(at + 1).unwrap_or_default();
            }
            group(0)
        };
        Ok(match self {
            Engine::Automaton(automaton) => {
                let Automaton {
                    regex,
                    cache,
                    captures,
                } = &mut **automaton;
                regex.search_captures_with(cache, &Input::new(text).range(start.at..), captures);
                read(&|group| Some(captures.get_group(group)?.range()))
            }
            Engine::Backtracker(regex) => {
                let found = regex.captures_input(backtracker_input(text, start));
                let found = found.map_err(failure)?;
                read(&|group| Some(found.as_ref()?.get(group)?.range()))
            }
        })
    }
}

impl Automaton {
    fn new(source: &str) -> Option<Automaton> {
        let limits = meta::Config::new()
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES))
            .hybrid_cache_capacity(MAX_CACHE_BYTES);
        let regex = meta::Builder::new()
            .configure(limits)
            .syntax(syntax::Config::new().nest_limit(MAX_NESTING))
            .build(source)
            .ok()?;
        Some(Automaton {
            cache: regex.create_cache(),
            captures: regex.create_captures(),
            regex,
        })
    }
}

fn backtracker_input(text: &[u8], start: Start) -> RegexInput<'_, [u8]> {
    let input = RegexInput::new(text).from_pos(start.at);
    input.continue_from_previous_match_end(start.continues)
}

fn failure(error: fancy_regex::Error) -> Error {
    use fancy_regex::Error::RuntimeError as Stopped;
    match error {
        Stopped(RuntimeError::StackOverflow) => Fault::StackOverflow.into(),
        Stopped(_) => Fault::Timeout.into(),
        _ => Error::unsupported("a regular expression this intricate"),
    }
}
