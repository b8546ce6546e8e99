//! The characters that LIKE may take for a given one.

use std::sync::OnceLock;

use crate::Collation;

/// For each collation, a digest of the weights of each character of the first plane.
static LOOKS: [OnceLock<Vec<u32>>; Collation::ALL.len()] =
    [const { OnceLock::new() }; Collation::ALL.len()];

const PLANE: u32 = 0x1_0000;
/// So many digests are ruled out at once, in a loop that vectorizes.
const BLOCK: usize = 64;

/// `character` and all that are like it in the first plane, perhaps with a few others.
pub(super) fn of(character: char, collation: Collation) -> Vec<char> {
    let mut variants = vec![character];
    if collation.is_exact() {
        return variants;
    }
    let all = || (0..PLANE).map(|point| look(point, collation)).collect();
    let (looks, wanted) = (
        LOOKS[collation as usize].get_or_init(all),
        look(character.into(), collation),
    );
    for (first, block) in (0..).step_by(BLOCK).zip(looks.chunks(BLOCK)) {
        if block.iter().fold(false, |any, &it| any | (it == wanted)) {
            let alike = (first..).zip(block).filter(|&(_, &it)| it == wanted);
            variants.extend(alike.filter_map(|(point, _)| char::from_u32(point)));
        }
    }
    variants
}

#[inline]
fn look(point: u32, collation: Collation) -> u32 {
    let mut digest: u32 = 0;
    collation.rule().weigh(0, point, |weight| {
        digest = digest.wrapping_mul(0x9E37_79B1).wrapping_add(weight);
    });
    digest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_character_that_is_alike_is_missed() {
        for collation in Collation::ALL {
            for character in ['e', '\0', 'ß', 'Р', '修', '😀'] {
                let (rule, variants) = (collation.rule(), of(character, collation));
                let mut alike = ('\0'..='\u{FFFF}')
                    .filter(|&it| collation.charset().has(it.into()))
                    .filter(|&it| it == character || rule.are_alike(it.into(), character.into()));
                assert!(alike.all(|it| variants.contains(&it)), "{collation:?}");
            }
        }
    }
}
