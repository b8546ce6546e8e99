//! The texts in which an engine would not read a pattern as ICU does.

use std::sync::LazyLock;

use porpoise_types::{Error, Result};

use super::classes::{self, Class, MARKS};
use super::fault::too_large;
use super::fold::{Expansion, add_cases, fold, respelled};
use super::syntax::{Assertion, Group, Node, Quantifier};
use super::translate::{Dialect, Repertoire};

/// A longer text gets a backtracker with limits of its own.
const MAX_SHORT_TEXT: usize = 256 << 10;
const MAX_CAPTURE_TABLE_BYTES: usize = 8 << 20;
/// An automaton keeps both ends of each group for each state, before and after a step.
const BYTES_PER_STATE_AND_GROUP: usize = 4 * size_of::<usize>();

/// What in a text keeps an automaton from searching it for a pattern.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    anything: bool,
    any_unicode: bool,
    final_break: bool,
    /// Any line break but a line feed.
    odd_break: bool,
    mark: bool,
}

impl Limits {
    pub fn of(root: &Node) -> Limits {
        use Assertion::{LastLineEnd, LineEnd, LineStart, WordBoundary};
        let asserts = |test: fn(Assertion) -> bool| {
            root.has(&|node| matches!(node, Node::Assertion(it) if test(*it)))
        };
        Limits {
            anything: root.has(&needs_backtracking) || has_large_capture_table(root, true),
            any_unicode: has_large_capture_table(root, false),
            final_break: asserts(|it| matches!(it, LastLineEnd { .. } | LineStart { unix: false })),
            odd_break: root.has(&|node| matches!(node, Node::SetOrCrLf(_)))
                || asserts(|it| matches!(it, LineStart { unix: false } | LineEnd { unix: false })),
            mark: asserts(|it| matches!(it, WordBoundary { .. })),
        }
    }

    /// The quickest that is right for a text.
    #[inline]
    pub fn dialect(self, text: &[u8], fast_paths: bool) -> Dialect {
        let repertoire = if fast_paths && text.is_ascii() {
            Repertoire::Ascii
        } else if self.mark && has_mark(text) {
            Repertoire::Marked
        } else {
            Repertoire::Unicode
        };
        let backtracks = self.anything
            || (self.any_unicode && repertoire != Repertoire::Ascii)
            || repertoire == Repertoire::Marked
            || (self.final_break && ends_with_break(text))
            || (self.odd_break && has_odd_break(text));
        let reach = match text.len() {
            ..=MAX_SHORT_TEXT => 0,
            length => length.next_power_of_two(),
        };
        Dialect {
            repertoire,
            backtracks,
            reach,
        }
    }
}

fn needs_backtracking(node: &Node) -> bool {
    match node {
        Node::Group(kind, _) => *kind != Group::Capture,
        // An automaton has its own view of a turn that matches nothing.
        Node::Repeat(quantifier, body) => quantifier.loops() && body.may_be_empty(),
        Node::BackReference { .. } | Node::Assertion(Assertion::PreviousMatchEnd) => true,
        _ => false,
    }
}

/// Whether an automaton would take too much memory to keep track of the groups.
fn has_large_capture_table(node: &Node, is_ascii: bool) -> bool {
    let (states, groups) = states_and_groups(node, is_ascii);
    states.saturating_mul(groups) > MAX_CAPTURE_TABLE_BYTES / BYTES_PER_STATE_AND_GROUP
}

/// About how many states an automaton has, and how many capture groups.
fn states_and_groups(node: &Node, is_ascii: bool) -> (usize, usize) {
    let inner = |node| states_and_groups(node, is_ascii);
    let sum = |a: (usize, usize), b: (usize, usize)| (a.0.saturating_add(b.0), a.1 + b.1);
    match node {
        Node::Text(text) => (text.len(), 0),
        Node::Folded(text) => (2 * text.len(), 0),
        Node::Set(_) | Node::SetOrCrLf(_) if is_ascii => (1, 0),
        Node::Set(class) | Node::SetOrCrLf(class) => (class.iter().count() / 2 + 1, 0),
        Node::Assertion(_) | Node::BackReference { .. } => (1, 0),
        Node::Sequence(nodes) | Node::Alternatives(nodes) => {
            nodes.iter().map(inner).fold((1, 0), sum)
        }
        Node::Group(kind, body) => {
            let own = (2, usize::from(*kind == Group::Capture));
            sum(own, inner(body))
        }
        Node::Repeat(quantifier, body) => {
            let (states, groups) = sum((1, 0), inner(body));
            let copies = quantifier.max.unwrap_or(quantifier.min).max(1);
            (states.saturating_mul(copies as usize), groups)
        }
    }
}

/// Even the backtracker leaves a look-behind to an automaton.
pub fn check_look_behinds(root: &Node) -> Result<()> {
    let is_large = |node: &Node| matches!(node, Node::Group(Group::Behind { .. }, body) if has_large_capture_table(body, false));
    match root.has(&is_large) {
        true => Err(too_large()),
        false => Ok(()),
    }
}

/// Whether a look-ahead or an atomic group has a greedy loop over a class. MySQL counts no steps
/// for what that reads, and so answers however long all its searches take.
pub fn scans_uncounted(root: &Node) -> bool {
    let scans = |node: &Node| {
        matches!(node, Node::Repeat(Quantifier { max: None, lazy: false, .. }, body)
            if matches!(**body, Node::Set(_) | Node::SetOrCrLf(_)))
    };
    root.has(&|node| match node {
        // This is a possessive quantifier, of which each turn is counted.
        Node::Group(Group::Atomic, body) if matches!(**body, Node::Repeat(..)) => false,
        Node::Group(Group::Atomic | Group::Ahead { .. }, body) => body.has(&scans),
        _ => false,
    })
}

fn ends_with_break(text: &[u8]) -> bool {
    matches!(
        text,
        [.., b'\n'..=b'\r'] | [.., 0xC2, 0x85] | [.., 0xE2, 0x80, 0xA8 | 0xA9]
    )
}

fn has_odd_break(text: &[u8]) -> bool {
    (0..text.len()).any(|at| text[at] != b'\n' && ends_with_break(&text[..=at]))
}

fn has_mark(text: &[u8]) -> bool {
    static CLASS: LazyLock<Class> = LazyLock::new(|| classes::known(MARKS));
    let is_mark = |character: char| !character.is_ascii() && classes::contains(&CLASS, character);
    text.utf8_chunks().any(|it| it.valid().contains(is_mark))
}

/// The backtracker compares a back-reference a character at a time, and so takes `ß` to differ
/// from `ss`. This refuses a text in which that could matter.
pub fn check_back_references(root: &Node, text: &str) -> Result<()> {
    let folds =
        |node: &Node| matches!(node, Node::BackReference { ignore_case, .. } if *ignore_case);
    let may_capture = |expansion| {
        root.has(&|node| {
            matches!(node, Node::Group(Group::Capture, body) if body.has(&|it| may_match(it, expansion)))
        })
    };
    if root.has(&folds) && respelled(text).into_iter().any(may_capture) {
        let what = "a back-reference that ignores case in text with both ß and ss, or the like";
        return Err(Error::unsupported(what));
    }
    Ok(())
}

/// Whether a node may match the character, or the start of another spelling of it.
fn may_match(node: &Node, expansion: &Expansion) -> bool {
    let start = expansion.folded[0];
    match node {
        Node::Text(text) => fold(text).contains(&start),
        Node::Folded(text) => text.contains(&start),
        Node::Set(class) | Node::SetOrCrLf(class) => {
            let mut class = class.clone();
            add_cases(&mut class);
            classes::contains(&class, start) || classes::contains(&class, expansion.character)
        }
        _ => false,
    }
}
