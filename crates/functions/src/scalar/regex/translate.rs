//! Writes a pattern in the syntax that `regex-automata` and `fancy-regex` share.
//!
//! Cases and classes are spelled out, so nothing rests on what those libraries take them to mean.

use porpoise_types::Result;

use super::classes::{self, Class, LINE_BREAKS, MARKS};
use super::fault::too_large;
use super::fold::{EXPANSIONS, variants};
use super::syntax::{Assertion, Group, Node, Quantifier};

const MAX_BYTES: usize = 2 << 20;
/// A word boundary that looks through marks compiles to about as much as this much other text.
const BOUNDARY_BYTES: usize = 64 << 10;
const NOT_INSIDE_CRLF: &str = r"(?!(?<=\r)\n)";
/// Matches nothing, and costs one step of backtracking. With it in each turn of each loop, the
/// limit on those steps bounds all the work.
const STEP: &str = "(?!(*FAIL))";
/// The turns of a loop that share one entry of the backtracker's stack, in a long text.
const STRIDE: u32 = 128;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub repertoire: Repertoire,
    /// Without backtracking, line breaks and word boundaries are right only in some texts. See
    /// [`Limits`](super::limits::Limits).
    pub backtracks: bool,
    /// For long texts, a power of two that bounds their length. Otherwise 0.
    pub reach: usize,
}

/// The characters that the texts may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repertoire {
    /// Classes are small.
    Ascii,
    /// Any but [`MARKS`] that bear on a word boundary.
    Unicode,
    Marked,
}

pub fn translate(root: &Node, dialect: Dialect) -> Result<String> {
    let mut writer = Writer {
        out: String::new(),
        room: MAX_BYTES,
        dialect,
        counts_steps: dialect.backtracks,
    };
    // ICU looks for such a pattern line by line. Elsewhere its `^` also matches inside a CRLF.
    if dialect.backtracks && starts_with_line(root) {
        writer.out += NOT_INSIDE_CRLF;
    }
    writer.node(root);
    match writer.is_full() {
        true => Err(too_large()),
        false => Ok(writer.out),
    }
}

fn starts_with_line(node: &Node) -> bool {
    match node {
        Node::Assertion(Assertion::LineStart { unix }) => !unix,
        Node::Sequence(nodes) => nodes.first().is_some_and(starts_with_line),
        Node::Group(Group::Capture | Group::Atomic, body) => starts_with_line(body),
        _ => false,
    }
}

struct Writer {
    out: String,
    room: usize,
    dialect: Dialect,
    counts_steps: bool,
}

impl Writer {
    fn is_full(&self) -> bool {
        self.out.len() > self.room
    }

    fn is_ascii(&self) -> bool {
        self.dialect.repertoire == Repertoire::Ascii
    }

    fn node(&mut self, node: &Node) {
        match node {
            _ if self.is_full() => {}
            Node::Text(text) => self.out.extend(text.chars().map(escaped)),
            Node::Folded(text) => self.folded(text),
            Node::SetOrCrLf(class) if self.dialect.backtracks => {
                self.out += &format!(r"(?:\r\n|(?!\r\n){})", self.class(class));
            }
            Node::Set(class) | Node::SetOrCrLf(class) => self.out += &self.class(class),
            Node::Assertion(assertion) => {
                let written = self.assertion(*assertion);
                self.out += &written;
            }
            Node::BackReference { group, ignore_case } => {
                let flag = if *ignore_case { "i" } else { "" };
                self.out += &format!(r"(?{flag}:\{group})");
            }
            Node::Sequence(nodes) => nodes.iter().for_each(|node| self.node(node)),
            Node::Alternatives(nodes) => {
                for (at, node) in nodes.iter().enumerate() {
                    self.out += if at == 0 { "(?:" } else { "|" };
                    self.node(node);
                }
                self.out += ")";
            }
            Node::Group(kind, body) => self.group(*kind, body),
            Node::Repeat(quantifier, body) => self.repeat(*quantifier, body),
        }
    }

    fn group(&mut self, kind: Group, body: &Node) {
        self.out += match kind {
            Group::Capture => "(",
            Group::Atomic => "(?>",
            Group::Ahead { negated: false } => "(?=",
            Group::Ahead { negated: true } => "(?!",
            Group::Behind { negated: false } => "(?<=",
            Group::Behind { negated: true } => "(?<!",
        };
        // That keeps the library from handing the group to an automaton, with its capture table.
        if kind == Group::Capture && self.counts_steps {
            self.out += STEP;
        }
        // The loops of a look-behind are bounded, and are searched backwards if they are plain.
        let outer = self.counts_steps;
        self.counts_steps &= !matches!(kind, Group::Behind { .. });
        self.node(body);
        self.counts_steps = outer;
        self.out += ")";
    }

    /// The backtracker's stack has a fixed depth. So in a long text, a greedy loop over a class
    /// takes whole strides and then the rest, which tries the same lengths in the same order.
    fn repeat(&mut self, quantifier: Quantifier, body: &Node) {
        let is_greedy = quantifier.max.is_none() && !quantifier.lazy;
        let is_class = matches!(body, Node::Set(_) | Node::SetOrCrLf(_));
        if !(self.counts_steps && self.dialect.reach > 0 && is_greedy && is_class) {
            return self.turns(quantifier, body);
        }
        let between = |min: u32, max| Quantifier {
            min,
            max: Some(max),
            lazy: false,
        };
        self.out += "(?:";
        self.turns(between(STRIDE, STRIDE), body);
        self.out += ")*";
        let rest = between(quantifier.min, quantifier.min.saturating_add(STRIDE - 1));
        self.turns(rest, body);
    }

    fn turns(&mut self, Quantifier { min, max, lazy }: Quantifier, body: &Node) {
        self.out += "(?:";
        if self.counts_steps {
            self.out += STEP;
        }
        self.node(body);
        let max = max.map_or_else(String::new, |max| max.to_string());
        let lazy = if lazy { "?" } else { "" };
        self.out += &format!("){{{min},{max}}}{lazy}");
    }

    fn class(&self, class: &Class) -> String {
        let last = if self.is_ascii() { '\x7F' } else { char::MAX };
        let ranges = class.iter().take_while(|range| range.start() <= last);
        let ranges = ranges.map(|it| escaped(it.start()) + "-" + &escaped(it.end().min(last)));
        match ranges.collect::<String>().as_str() {
            "" => r"[^\x00-\x{10FFFF}]".to_owned(),
            ranges => format!("[{ranges}]"),
        }
    }

    fn assertion(&mut self, assertion: Assertion) -> String {
        use Assertion::*;
        let backtracks = self.dialect.backtracks;
        match assertion {
            TextStart => r"\A".into(),
            TextEnd => r"\z".into(),
            PreviousMatchEnd => r"\G".into(),
            LineStart { unix } if unix || !backtracks => "(?m:^)".into(),
            LineEnd { unix } if unix || !backtracks => "(?m:$)".into(),
            LastLineEnd { .. } if !backtracks => r"\z".into(),
            LastLineEnd { unix: true } => r"(?=\n?\z)".into(),
            LastLineEnd { .. } => format!(r"(?=(?:\r\n|{LINE_BREAKS})?\z){NOT_INSIDE_CRLF}"),
            LineStart { .. } => format!(r"(?:\A|(?<={LINE_BREAKS})(?!\z))"),
            LineEnd { .. } => format!(r"(?={LINE_BREAKS}|\z){NOT_INSIDE_CRLF}"),
            WordBoundary { negated } if self.dialect.repertoire == Repertoire::Marked => {
                self.room = self.room.saturating_sub(BOUNDARY_BYTES);
                let sense = if negated { '!' } else { '=' };
                format!("(?{sense}{})", word_boundary())
            }
            WordBoundary { negated } => {
                let letter = if negated { 'B' } else { 'b' };
                let flag = if self.is_ascii() && !backtracks {
                    "-u"
                } else {
                    ""
                };
                format!(r"(?{flag}:\{letter})")
            }
        }
    }

    /// Writes each stretch by itself that no character such as `ß` could reach out of.
    fn folded(&mut self, text: &[char]) {
        let mut start = 0;
        for cut in 1..=text.len() {
            let is_end = cut == text.len() || self.is_ascii() || self.is_full();
            if is_end || straddlers(text, cut).next().is_none() {
                self.spellings(&text[start..cut]);
                start = cut;
            }
        }
    }

    /// Either the halves are spelled apart, or one character has some of both. Halving keeps a
    /// run such as `ssss` from taking exponential room.
    fn spellings(&mut self, text: &[char]) {
        match text {
            _ if self.is_full() => {}
            [only] => self.out += &self.class(&variants(*only)),
            _ => {
                let cut = text.len() / 2;
                self.out += "(?:";
                self.folded(&text[..cut]);
                self.folded(&text[cut..]);
                for (before, character, after) in straddlers(text, cut) {
                    self.out += "|";
                    self.folded(before);
                    self.out += &self.class(&classes::range(character, character));
                    self.folded(after);
                }
                self.out += ")";
            }
        }
    }
}

/// The characters that fold to some of the text on both sides of `cut`, each between the rest.
fn straddlers(text: &[char], cut: usize) -> impl Iterator<Item = (&[char], char, &[char])> {
    // None folds to more than three.
    (cut.saturating_sub(2)..cut).flat_map(move |start| {
        EXPANSIONS.iter().filter_map(move |expansion| {
            let after = text[start..].strip_prefix(expansion.folded.as_slice())?;
            let reaches = start + expansion.folded.len() > cut;
            reaches.then_some((&text[..start], expansion.character, after))
        })
    })
}

/// No word starts or ends before a mark, and a mark counts as the character that it follows.
fn word_boundary() -> String {
    let word = format!(r"[\w--{MARKS}]{MARKS}*");
    format!(r"(?!{MARKS})(?:(?=\w)(?<!{word})|(?!\w)(?<={word}))")
}

fn escaped(character: char) -> String {
    match character.is_ascii() && !character.is_ascii_alphanumeric() {
        true => format!(r"\x{:02X}", u32::from(character)),
        false => character.into(),
    }
}
