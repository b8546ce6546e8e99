//! Awkward strings for property tests.

/// A short string with letter cases, accents, expansions, ignorables and malformed bytes.
pub(super) fn random_text(rng: &mut fastrand::Rng) -> Vec<u8> {
    const PIECES: [&str; 19] = [
        "a", "A", "s", "S", "ß", "á", "à", " ", " ", "\t", "\0", "\u{301}", "_", "中", "한", "😀",
        "z", "€", "\u{A0}",
    ];
    let mut text = Vec::new();
    for _ in 0..rng.usize(..5) {
        match PIECES.get(rng.usize(..=PIECES.len())) {
            Some(piece) => text.extend(piece.bytes()),
            None => text.push([0xC3, 0xA1, 0xFF][rng.usize(..3)]),
        }
    }
    text
}
