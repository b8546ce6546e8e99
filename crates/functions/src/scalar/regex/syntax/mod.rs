//! Patterns in the syntax of ICU, the library that MySQL uses.

mod lexer;
mod parser;
mod set;

pub use lexer::split_code_point;
pub use parser::parse;

use super::classes::Class;

pub struct Pattern {
    pub root: Node,
    /// For each capture group from the first on, its name if it has one.
    pub groups: Vec<Option<String>>,
    /// About how much memory it takes.
    pub bytes: usize,
}

/// The modes that a match type or `(?i)` sets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub ignore_case: bool,
    pub multi_line: bool,
    pub dot_matches_all: bool,
    /// Only a line feed ends a line.
    pub unix_lines: bool,
    /// White space and `#` comments are skipped.
    pub free_spacing: bool,
    /// Words end where Unicode's rules for breaking text say.
    pub unicode_words: bool,
}

/// A part of a pattern, with the flags in force there worked in.
pub enum Node {
    Text(String),
    /// Text in any case, [folded](super::fold::fold).
    Folded(Vec<char>),
    Set(Class),
    /// A carriage return with its line feed, or else one character of the class.
    SetOrCrLf(Class),
    Assertion(Assertion),
    BackReference {
        group: usize,
        ignore_case: bool,
    },
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Group(Group, Box<Node>),
    Repeat(Quantifier, Box<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    TextStart,
    TextEnd,
    /// The end of the text, or the line break that ends it.
    LastLineEnd {
        unix: bool,
    },
    LineStart {
        unix: bool,
    },
    LineEnd {
        unix: bool,
    },
    WordBoundary {
        negated: bool,
    },
    PreviousMatchEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Capture,
    Atomic,
    Ahead { negated: bool },
    Behind { negated: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Quantifier {
    pub min: u32,
    pub max: Option<u32>,
    pub lazy: bool,
}

impl Quantifier {
    pub fn loops(self) -> bool {
        self.max.is_none_or(|max| max > 1)
    }
}

impl Node {
    /// Whether this node or one inside it passes a test.
    pub fn has(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        test(self)
            || match self {
                Node::Sequence(nodes) | Node::Alternatives(nodes) => {
                    nodes.iter().any(|node| node.has(test))
                }
                Node::Group(_, node) | Node::Repeat(_, node) => node.has(test),
                _ => false,
            }
    }

    pub fn may_be_empty(&self) -> bool {
        match self {
            Node::Text(_) | Node::Folded(_) | Node::Set(_) | Node::SetOrCrLf(_) => false,
            Node::Sequence(nodes) => nodes.iter().all(Node::may_be_empty),
            Node::Alternatives(nodes) => nodes.iter().any(Node::may_be_empty),
            Node::Group(Group::Capture | Group::Atomic, node) => node.may_be_empty(),
            Node::Repeat(quantifier, node) => quantifier.min == 0 || node.may_be_empty(),
            Node::Assertion(_) | Node::BackReference { .. } | Node::Group(..) => true,
        }
    }
}
