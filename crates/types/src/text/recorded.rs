//! Tests against what was recorded: MySQL's answers for every character, and our own keys.

use super::{Case, Collation, known_collations};

fn characters(collation: Collation) -> impl Iterator<Item = u32> {
    let points = ('\0'..=char::MAX).map(u32::from);
    points.filter(move |&point| collation.charset().has(point))
}

/// Adds a group of numbers to a checksum, as `tools/collation_data.py` does.
fn digest(sum: u32, group: impl IntoIterator<Item = u32>) -> u32 {
    let add = |sum: u32, number: u32| sum.wrapping_mul(31).wrapping_add(number + 1);
    group.into_iter().fold(sum, add).wrapping_mul(31)
}

fn weight_digest(collation: Collation) -> u32 {
    let mut bytes = Vec::new();
    let letters = characters(collation).filter_map(char::from_u32);
    letters.fold(0, |sum, letter| {
        bytes.clear();
        let write = |piece: &[u8]| bytes.extend_from_slice(piece);
        collation.weight_string(letter.encode_utf8(&mut [0; 4]).as_bytes(), write);
        digest(sum, bytes.iter().copied().map(u32::from))
    })
}

fn case_digest(collation: Collation) -> u32 {
    // No letter lies past the first two planes. If MySQL had one, its digest would differ.
    let letters = characters(collation).take_while(|&point| point < 0x2_0000);
    letters.fold(0, |sum, point| {
        let change = |case: Case| case.look_up(point, collation).map_or(point, u32::from);
        match [Case::Upper, Case::Lower].map(change) {
            [upper, lower] if upper != lower => digest(sum, [point, upper, lower]),
            _ => sum,
        }
    })
}

#[test]
fn every_character_has_the_weights_and_the_cases_that_mysql_gives() {
    let recorded: Vec<&str> = include_str!("data/digests.txt").lines().collect();
    let texts = Collation::ALL
        .into_iter()
        .filter(|&c| c != Collation::Binary);
    let lines = texts.map(|c| format!("{} {} {}", c.name(), weight_digest(c), case_digest(c)));
    let differing: Vec<String> = lines.filter(|line| !recorded.contains(&&**line)).collect();
    assert_eq!(differing, [""; 0]);
}

#[test]
fn names_and_numbers_are_mysqls() {
    for collation in Collation::ALL {
        assert!(known_collations().any(|known| known == (collation.name(), collation.id())));
        assert!(collation.name().starts_with(collation.charset().name()));
    }
}

/// Indexes on disk hold keys, so changing one changes the format of a data directory.
#[test]
fn keys_never_change() {
    let line = |collation: Collation| {
        let texts = ["", "aZ9  ", "a \t b", "Éß€", "я中한", "\0😀"];
        let keys = texts.map(|text| {
            let mut key = Vec::new();
            if collation.charset().is_valid(text.as_bytes()) {
                collation.append_key(text.as_bytes(), &mut key);
            }
            let digits: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
            format!(" [{digits}]")
        });
        format!("{}{}\n", collation.name(), keys.concat())
    };
    let keys = Collation::ALL.map(line).concat();
    assert!(keys == include_str!("data/keys.txt"), "\n{keys}");
}
