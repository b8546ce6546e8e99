//! ENUM and SET values as their names, which match byte for byte.

use foldhash::HashMap;
use porpoise_types::{DataType, Members, Settings, display};
use porpoise_vector::{Strings, StringsBuilder, Values};

/// The names of SET values can take thousands of times the room of their bits.
const MAX_NAMES_BYTES: usize = 16 << 20;

/// Finds values by their names.
pub struct Names {
    is_set: bool,
    /// From 0. Of members with the same name, the first has it.
    positions: HashMap<Vec<u8>, usize>,
}

impl Names {
    pub fn new(ty: &DataType, members: &Members) -> Names {
        Names {
            is_set: matches!(ty, DataType::Set(_)),
            positions: members
                .names
                .iter()
                .cloned()
                .enumerate()
                .rev()
                .map(|(at, name)| (name, at))
                .collect(),
        }
    }

    pub fn parse(&self, text: &[u8]) -> Option<i128> {
        if !self.is_set {
            return Some(*self.positions.get(text)? as i128 + 1);
        }
        if text.is_empty() {
            return Some(0);
        }
        text.split(|&byte| byte == b',').try_fold(0, |bits, name| {
            let bit = 1_u64.checked_shl(*self.positions.get(name)? as u32)?;
            Some(bits | i128::from(bit))
        })
    }
}

/// `None` if the names would not lead back to the values, or are too long.
pub fn spell(values: &Values, ty: &DataType, members: &Members) -> Option<Strings> {
    let (names, settings) = (Names::new(ty, members), Settings::default());
    let (mut texts, mut bytes) = (StringsBuilder::default(), 0);
    for (row, &value) in values.exact::<i128>().iter().enumerate() {
        texts.write(|out| display::write_value(out, values.get(row), ty, &settings));
        bytes += texts.get(row).len();
        if names.parse(texts.get(row)) != Some(value) || bytes > MAX_NAMES_BYTES {
            return None;
        }
    }
    Some(texts.finish())
}
