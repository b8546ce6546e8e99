//! The pattern of each row, compiled when a text first needs it and kept for the next.

use std::borrow::Cow;
use std::ops::Range;

use porpoise_memory::Reservation;
use porpoise_types::text::Charset;
use porpoise_types::{Code, Collation, Control, Error, Result};
use regex_automata::util::pool::{Pool, PoolGuard};

use super::engine::{Effort, Engine, Start};
use super::limits::{Limits, check_back_references};
use super::sieve::Required;
use super::syntax::{self, Flags, Pattern};
use super::translate::Repertoire;
use crate::Context;
use crate::declare::{Batch, Call};

/// What a call's batches share. Its first arguments are the text and the pattern.
pub struct Matchers {
    /// A batch takes one for itself, so a thread compiles a constant pattern once and locks
    /// nothing for a row.
    idle: Pool<Recent>,
    function: &'static str,
    /// Where the match type is among the arguments, if it is given.
    match_type: usize,
    is_constant: bool,
    ignore_case: bool,
    /// MySQL reads a binary string as latin1. Other text is searched as it is held.
    pub encoding: Charset,
}

impl Matchers {
    pub fn new(
        call: &Call<'_>,
        function: &'static str,
        collation: Collation,
        match_type: usize,
    ) -> Matchers {
        let is_fixed = |index| index >= call.args().len() || call.constant(index).is_some();
        Matchers {
            idle: Pool::new(Vec::new),
            function,
            match_type,
            is_constant: is_fixed(1) && is_fixed(match_type),
            ignore_case: collation.ignores_case(),
            encoding: match collation {
                Collation::Binary => Charset::Latin1,
                _ => Charset::Utf8mb4,
            },
        }
    }

    pub fn is_constant(&self) -> bool {
        self.is_constant
    }

    pub fn rows<'a>(&'a self, batch: &'a Batch<'a>) -> Rows<'a> {
        Rows {
            call: self,
            batch,
            recent: self.idle.get(),
        }
    }

    fn parse(&self, source: &[u8], match_type: &[u8], context: &Context) -> Result<Matcher> {
        let mut flags = Flags {
            ignore_case: self.ignore_case,
            ..Flags::default()
        };
        for letter in match_type {
            match letter {
                b'c' | b'i' => flags.ignore_case = *letter == b'i',
                b'm' => flags.multi_line = true,
                b'n' => flags.dot_matches_all = true,
                b'u' => flags.unix_lines = true,
                _ => {
                    let message = format!("Incorrect arguments to {}", self.function);
                    return Err(Error::new(Code::WRONG_ARGUMENTS, message));
                }
            }
        }
        let pattern = syntax::parse(well_formed(&self.encoding.decode(source))?, flags)?;
        Ok(Matcher {
            source: source.to_vec(),
            match_type: match_type.to_vec(),
            limits: Limits::of(&pattern.root),
            required: Required::of(&pattern.root),
            memory: context.pattern_memory.reserve(pattern.bytes)?,
            unmeasured: 0,
            pattern,
            engines: Default::default(),
        })
    }
}

/// The patterns that a thread used last, the latest at the end.
type Recent = Vec<Box<Matcher>>;

/// Enough for a join with a small table of rules.
const KEPT_PATTERNS: usize = 16;
/// Once a statement's patterns take this part of the memory limit, only those in use are kept.
const MEMORY_SHARE: usize = 8;
/// An engine is measured again when it has searched so many bytes.
const MEASURING_INTERVAL: usize = 4 << 10;

pub struct Rows<'a> {
    call: &'a Matchers,
    batch: &'a Batch<'a>,
    recent: PoolGuard<'a, Recent, fn() -> Recent>,
}

impl<'a> Rows<'a> {
    /// A row's text in UTF-8, and its pattern.
    #[inline]
    pub fn get(&mut self, row: usize) -> Result<(Cow<'a, [u8]>, &mut Matcher)> {
        let (call, batch) = (self.call, self.batch);
        batch.context.control.check()?;
        if let Some(latest) = self.recent.last_mut()
            && latest.unmeasured > MEASURING_INTERVAL
        {
            latest.measure()?;
            self.forget_oldest(1);
        }
        let arguments = || {
            let is_given = call.match_type < batch.args.len();
            let match_type = is_given.then(|| batch.texts(call.match_type).get(row));
            (batch.texts(1).get(row), match_type.unwrap_or_default())
        };
        let is_wanted =
            |it: &Matcher| call.is_constant || (&it.source[..], &it.match_type[..]) == arguments();
        let position = match self.recent.iter().rposition(|it| is_wanted(it)) {
            Some(position) => position,
            None => {
                self.forget_oldest(0);
                let (source, match_type) = arguments();
                let matcher = call.parse(source, match_type, batch.context)?;
                self.recent.push(Box::new(matcher));
                self.recent.len() - 1
            }
        };
        let last = self.recent.len() - 1;
        if position != last {
            self.recent[position..].rotate_left(1);
        }
        let text = call.encoding.decode(batch.texts(0).get(row));
        Ok((text, &mut self.recent[last]))
    }

    /// Makes room, but keeps the latest `in_use` patterns.
    #[cold]
    fn forget_oldest(&mut self, in_use: usize) {
        let pool = &self.batch.context.pattern_memory;
        while self.recent.len() > in_use
            && (self.recent.len() - in_use >= KEPT_PATTERNS
                || pool.used() > pool.limit() / MEMORY_SHARE)
        {
            self.recent.remove(0);
        }
    }
}

pub struct Matcher {
    source: Vec<u8>,
    match_type: Vec<u8>,
    pattern: Pattern,
    limits: Limits,
    pub required: Option<Required>,
    /// For each repertoire, without backtracking and with it.
    engines: [[Option<Engine>; 2]; 3],
    memory: Reservation,
    /// The bytes searched since `memory` was made to fit.
    unmeasured: usize,
}

impl Matcher {
    /// Reserves what the engines have grown to. Only by dropping one is a large stack freed.
    #[cold]
    fn measure(&mut self) -> Result<()> {
        let share = self.memory.pool().limit() / MEMORY_SHARE;
        let mut bytes = self.pattern.bytes;
        for slot in self.engines.as_flattened_mut() {
            slot.take_if(|it| matches!(it, Engine::Backtracker(it) if it.stack_bytes() > share));
            bytes += slot.as_ref().map_or(0, Engine::bytes);
        }
        self.unmeasured = 0;
        self.memory.resize(bytes)
    }

    /// The matches in a text, from a byte on.
    #[inline]
    pub fn search<'a>(
        &'a mut self,
        text: &'a [u8],
        at: usize,
        context: &'a Context,
    ) -> Result<Search<'a>> {
        let dialect = self.limits.dialect(text, context.fast_paths);
        let root = &self.pattern.root;
        let slot = &mut self.engines[dialect.repertoire as usize][usize::from(dialect.backtracks)];
        slot.take_if(|engine| !engine.suits(dialect));
        let engine = match slot {
            Some(engine) => engine,
            None => {
                let engine = Engine::new(root, dialect, self.memory.pool())?;
                self.memory.grow(engine.bytes())?;
                self.unmeasured = MEASURING_INTERVAL;
                slot.insert(engine)
            }
        };
        self.unmeasured += text.len();
        if dialect.repertoire != Repertoire::Ascii && matches!(engine, Engine::Backtracker(_)) {
            check_back_references(root, well_formed(text)?)?;
        }
        let continues = at == 0;
        Ok(Search {
            engine,
            text,
            groups: &self.pattern.groups,
            start: Start { at, continues },
            effort: Effort::default(),
            control: &context.control,
        })
    }
}

pub struct Search<'a> {
    engine: &'a mut Engine,
    text: &'a [u8],
    /// The names of the pattern's capture groups.
    pub groups: &'a [Option<String>],
    start: Start,
    effort: Effort,
    control: &'a Control,
}

impl Search<'_> {
    /// Whether the text has any match, which must start at `only_at` if that is given.
    #[inline]
    pub fn matches(self, only_at: Option<usize>) -> Result<bool> {
        self.engine.is_match(self.text, only_at)
    }

    /// The match with this number, counted from 1 for the next. It fills in as many capture
    /// groups as there is room for.
    pub fn advance(
        &mut self,
        occurrence: i64,
        groups: &mut [Range<usize>],
    ) -> Result<Option<Range<usize>>> {
        for _ in 1..occurrence {
            if self.step(&mut [])?.is_none() {
                return Ok(None);
            }
        }
        self.step(groups)
    }

    fn step(&mut self, groups: &mut [Range<usize>]) -> Result<Option<Range<usize>>> {
        self.control.check()?;
        if self.start.at > self.text.len() {
            return Ok(None);
        }
        let (effort, control) = (&mut self.effort, self.control);
        let found = (self.engine).find(self.text, self.start, groups, effort, control)?;
        if let Some(found) = &found {
            // An empty match may follow any other, but must not be found again.
            let continues = !found.is_empty();
            let skipped = match continues {
                true => 0,
                false => Charset::Utf8mb4
                    .char_offset(&self.text[found.end..], 1)
                    .max(1),
            };
            let at = found.end + skipped;
            self.start = Start { at, continues };
        }
        Ok(found)
    }
}

pub fn well_formed(text: &[u8]) -> Result<&str> {
    let message = "Invalid utf8mb4 character string in a regular expression search";
    str::from_utf8(text).map_err(|_| Error::new(Code::INVALID_CHARACTER_STRING, message))
}
