//! Ignoring letter case. Sets compare single characters, and in literal text `ß` also equals `ss`.

use std::sync::LazyLock;

use super::classes::{self, Class};

/// A character that folds to several.
pub struct Expansion {
    pub character: char,
    pub folded: Vec<char>,
}

/// In the order of their characters.
pub static EXPANSIONS: LazyLock<Vec<Expansion>> = LazyLock::new(|| {
    let blocks = ['ß'..='\u{587}', '\u{1E96}'..='\u{1FFC}', 'ﬀ'..='\u{FB17}'];
    let expansion = |character: char| {
        let capitals = character.to_lowercase().flat_map(char::to_uppercase);
        let folded: Vec<char> = capitals.map(first_variant).collect();
        (folded.len() > 1).then_some(Expansion { character, folded })
    };
    blocks.into_iter().flatten().filter_map(expansion).collect()
});

/// Adds the other cases of a class's letters.
pub fn add_cases(class: &mut Class) {
    static CASED: LazyLock<Class> = LazyLock::new(|| classes::known(r"\p{CWCM}"));
    // Folding visits every character, and most have no case.
    let mut letters = class.clone();
    letters.intersect(&CASED);
    letters.case_fold_simple();
    class.union(&letters);
}

/// A character in all its cases.
pub fn variants(character: char) -> Class {
    let mut class = classes::range(character, character);
    class.case_fold_simple();
    class
}

fn first_variant(character: char) -> char {
    match character.is_ascii() {
        true => character.to_ascii_uppercase(),
        false => variants(character).ranges()[0].start(),
    }
}

pub fn expansion(character: char) -> Option<&'static Expansion> {
    if character.is_ascii() {
        return None;
    }
    let at = EXPANSIONS.binary_search_by_key(&character, |it| it.character);
    Some(&EXPANSIONS[at.ok()?])
}

/// What is the same for all texts that differ only in case.
pub fn fold(text: &str) -> Vec<char> {
    let mut folded = Vec::with_capacity(text.len());
    for character in text.chars() {
        match expansion(character) {
            Some(expansion) => folded.extend(&expansion.folded),
            None => folded.push(first_variant(character)),
        }
    }
    folded
}

/// The characters such as `ß` that a text both has and spells in another way.
pub fn respelled(text: &str) -> Vec<&'static Expansion> {
    let mut present: Vec<_> = text.chars().filter_map(expansion).collect();
    if present.is_empty() {
        return present;
    }
    present.sort_by_key(|it| it.character);
    let folded = fold(text);
    let uses = present.chunk_by(|a, b| a.character == b.character);
    let is_respelled = |uses: &&[&Expansion]| {
        let spelling = uses[0].folded.as_slice();
        let places = folded.windows(spelling.len()).filter(|it| *it == spelling);
        places.count() > uses.len()
    };
    uses.filter(is_respelled).map(|uses| uses[0]).collect()
}
