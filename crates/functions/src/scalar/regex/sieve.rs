//! Ruling out most of a batch with one search for text that every match has.
//!
//! A SIMD search is at its best over a long stretch of bytes, and a string is short.

use memchr::memmem::Finder;
use porpoise_vector::{Extent, Strings};

use super::syntax::{Group, Node};

/// Strings that fill more are long enough to be searched one by one.
const MAX_SPAN: usize = 1 << 20;
/// Anything shorter is in too many strings.
const MIN_REQUIRED_BYTES: usize = 2;
/// Setting this bit makes letters lower case. It merges other bytes too, which only lets a few
/// more strings pass.
const CASE_BIT: u8 = 0x20;

/// Bytes that any ASCII string with a match has, in one case or another.
pub struct Required {
    finder: Finder<'static>,
    /// Whether each match starts with them.
    leads: bool,
}

/// A row that may match.
pub struct Candidate {
    pub row: usize,
    /// Where a match would start, if there is only one such place.
    pub only_at: Option<usize>,
}

impl Required {
    pub fn of(root: &Node) -> Option<Required> {
        let (text, leads) = longest_text(root)?;
        let finder = Finder::new(&lowered(text.as_bytes())).into_owned();
        (text.len() >= MIN_REQUIRED_BYTES).then_some(Required { finder, leads })
    }

    /// `None` unless the strings lie close together and in order.
    pub fn candidates(&self, texts: &Strings) -> Option<Vec<Candidate>> {
        let span = texts.dense_span().filter(|span| span.len() <= MAX_SPAN)?;
        if !are_in_order(texts.extents()) {
            return None;
        }
        let haystack = lowered(&texts.data()[span.clone()]);
        let mut candidates = self.hits(&haystack, span.start, texts.extents());
        if !haystack.is_ascii() {
            candidates.retain(|hit| texts.get(hit.row).is_ascii());
            let others = (0..texts.len()).filter(|&row| !texts.get(row).is_ascii());
            candidates.extend(others.map(|row| Candidate { row, only_at: None }));
            candidates.sort_by_key(|candidate| candidate.row);
        }
        Some(candidates)
    }

    /// The haystack is the strings' buffer from `offset` on.
    fn hits(&self, haystack: &[u8], offset: usize, extents: &[u64]) -> Vec<Candidate> {
        let find = |from: usize| Some(from + self.finder.find(&haystack[from - offset..])?);
        let length = self.finder.needle().len();
        let (mut hits, mut next) = (Vec::new(), find(offset));
        for (row, &extent) in extents.iter().enumerate() {
            let is_within = |hit: &usize| hit + length <= end(extent);
            // A hit before the row's start lay in a gap, or ran over the end of a string.
            if next
                .filter(is_within)
                .is_some_and(|hit| hit < Extent::start(extent))
            {
                next = find(Extent::start(extent));
            }
            if let Some(hit) = next.filter(is_within) {
                next = find(hit + 1);
                let is_only = self.leads && next.filter(is_within).is_none();
                let only_at = is_only.then(|| hit - Extent::start(extent));
                hits.push(Candidate { row, only_at });
            }
        }
        hits
    }
}

/// The longest literal text that is in every match, and whether it comes first.
fn longest_text(node: &Node) -> Option<(String, bool)> {
    match node {
        Node::Text(text) => Some((text.clone(), true)),
        Node::Folded(text) => Some((text.iter().collect(), true)),
        Node::Group(Group::Capture | Group::Atomic, body) => longest_text(body),
        Node::Repeat(quantifier, body) if quantifier.min > 0 => longest_text(body),
        Node::Sequence(nodes) => {
            let texts = nodes.iter().enumerate().filter_map(|(at, node)| {
                longest_text(node).map(|(text, leads)| (text, leads && at == 0))
            });
            texts.max_by_key(|(text, leads)| (text.len(), *leads))
        }
        _ => None,
    }
}

#[inline]
fn end(extent: u64) -> usize {
    Extent::start(extent) + Extent::length(extent)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn are_in_order(extents: &[u64]) -> bool {
    let mut overlaps = 0;
    for at in 1..extents.len() {
        overlaps |= Extent::start(extents[at]) as i64 - end(extents[at - 1]) as i64;
    }
    overlaps >= 0
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn lowered(text: &[u8]) -> Vec<u8> {
    text.iter().map(|byte| byte | CASE_BIT).collect()
}
