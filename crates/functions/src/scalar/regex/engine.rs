//! A compiled pattern, with the scratch space of its searches.

use std::ops::Range;

use porpoise_memory::Pool;
use porpoise_types::{Control, Result};

use super::automaton::Automaton;
use super::backtracker::Backtracker;
use super::limits::{check_look_behinds, scans_uncounted};
use super::stepper::Trail;
use super::syntax::Node;
use super::translate::{Dialect, translate};

pub const MAX_AUTOMATON_BYTES: usize = 4 << 20;
/// What the libraries' syntax trees take while they compile, for each byte of their source.
const COMPILER_BYTES: usize = 16;

pub enum Engine {
    Automaton(Box<Automaton>),
    Backtracker(Box<Backtracker>),
}

/// Where in a text a search begins. Assertions still see what lies before.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub at: usize,
    /// Whether the previous match ended there, as one is taken to have at the start of the text.
    pub continues: bool,
}

/// What each engine carries from one search of a text to the next.
#[derive(Default)]
pub struct Effort {
    trail: Trail,
    reads: usize,
}

impl Engine {
    /// A pattern with too large an automaton, such as `\w{500}`, backtracks instead.
    pub fn new(root: &Node, dialect: Dialect, memory: &Pool) -> Result<Engine> {
        let source = translate(root, dialect)?;
        let compiler = memory.reserve(source.len() * COMPILER_BYTES)?;
        if dialect.backtracks {
            check_look_behinds(root)?;
            let backtracker = Backtracker::new(source, dialect.reach, !scans_uncounted(root))?;
            return Ok(Engine::Backtracker(Box::new(backtracker)));
        }
        if let Some(automaton) = Automaton::new(source) {
            return Ok(Engine::Automaton(Box::new(automaton)));
        }
        drop(compiler);
        let backtracking = Dialect {
            backtracks: true,
            ..dialect
        };
        Engine::new(root, backtracking, memory)
    }

    /// Whether its limits are those for a text of this dialect.
    #[inline]
    pub fn suits(&self, dialect: Dialect) -> bool {
        !matches!(self, Engine::Backtracker(it) if it.reach != dialect.reach)
    }

    /// Its size, which grows as it searches.
    pub fn bytes(&self) -> usize {
        match self {
            Engine::Automaton(automaton) => automaton.bytes(),
            Engine::Backtracker(backtracker) => backtracker.bytes(),
        }
    }

    /// Whether there is a match, which must start at `only_at` if that is given.
    #[inline]
    pub fn is_match(&mut self, text: &[u8], only_at: Option<usize>) -> Result<bool> {
        match self {
            Engine::Automaton(automaton) => Ok(automaton.is_match(text, only_at)),
            Engine::Backtracker(backtracker) => backtracker.is_match(text, only_at),
        }
    }

    /// Also fills in the capture groups from the first on. One that took no part is empty.
    #[inline]
    pub fn find(
        &mut self,
        text: &[u8],
        start: Start,
        groups: &mut [Range<usize>],
        effort: &mut Effort,
        control: &Control,
    ) -> Result<Option<Range<usize>>> {
        match self {
            Engine::Automaton(it) => it.find(text, start.at, groups, &mut effort.trail, control),
            Engine::Backtracker(it) => it.find(text, start, groups, &mut effort.reads),
        }
    }
}

/// Fills in `groups` by their numbers, and gives the whole match.
pub fn read_groups(
    groups: &mut [Range<usize>],
    group: impl Fn(usize) -> Option<Range<usize>>,
) -> Option<Range<usize>> {
    for (at, range) in groups.iter_mut().enumerate() {
        *range = group(at + 1).unwrap_or_default();
    }
    group(0)
}
