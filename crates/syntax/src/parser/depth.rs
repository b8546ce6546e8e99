//! The limit on nesting, which lets all later code recurse over a tree without care.

use porpoise_types::{Code, Error, Result, Span};

use super::Parser;

/// The greatest height of a syntax tree, and the deepest nesting of parentheses.
pub const MAX_DEPTH: usize = 1000;

/// The parser recurses at most once for each level of the tree and for each parenthesis.
const MAX_RECURSION: usize = 2 * MAX_DEPTH;

/// Counting recursion is not enough, because a loop builds `1 + 1 + ...` from the bottom up.
#[derive(Default)]
pub struct Depth {
    /// The calls of [`Parser::subtree`] in progress.
    recursion: usize,
    /// The height of what the innermost of them has built so far.
    height: usize,
}

impl Parser<'_> {
    /// Parses a subtree. Every cycle in the grammar passes through here.
    pub(super) fn subtree<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth.recursion == MAX_RECURSION {
            return Err(too_deep(self.peek().span));
        }
        let siblings = std::mem::take(&mut self.depth.height);
        self.depth.recursion += 1;
        let tree = parse(self);
        self.depth.recursion -= 1;
        self.depth.height = self.depth.height.max(siblings);
        tree
    }

    /// Counts a new node above all that the current subtree holds.
    pub(super) fn grow(&mut self) -> Result<()> {
        self.depth.height += 1;
        if self.depth.height > MAX_DEPTH {
            return Err(too_deep(self.peek().span));
        }
        Ok(())
    }
}

pub fn too_deep(span: Span) -> Error {
    let message = format!("Too high level of nesting: the limit is {MAX_DEPTH} levels");
    Error::new(Code::NESTING_TOO_DEEP, message).at(span)
}
