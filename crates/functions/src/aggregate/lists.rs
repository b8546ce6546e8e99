//! A growing string for each group, as the state of the aggregates that list their rows.

use arrow_buffer::NullBufferBuilder;
use porpoise_types::{Code, Error, Result};
use porpoise_vector::{Extent, Flat, Strings, StringsBuilder};

use super::rows::{bytes_of, grow};

#[derive(Default)]
pub struct Lists {
    lists: Vec<Vec<u8>>,
    capacity: usize,
}

impl Lists {
    pub fn grow(&mut self, groups: usize) {
        grow(&mut self.lists, groups, Vec::new());
    }

    #[inline]
    pub fn change(&mut self, group: u32, change: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let list = &mut self.lists[group as usize];
        self.capacity -= list.capacity();
        change(list);
        self.capacity += list.capacity();
        match list.len() < Extent::MAX_LENGTH / 2 {
            true => Ok(()),
            false => Err(too_long()),
        }
    }

    pub fn into_states(self) -> Vec<Flat> {
        vec![self.lists.into_iter().collect::<Strings>().into()]
    }

    /// What `write` makes of each list, or NULL of an empty one.
    pub fn finish(self, mut write: impl FnMut(&[u8], &mut Vec<u8>) -> Result<()>) -> Result<Flat> {
        let mut results = StringsBuilder::default();
        let mut nulls = NullBufferBuilder::new(self.lists.len());
        for list in self.lists {
            nulls.append(!list.is_empty());
            results.write(|out| {
                if list.is_empty() {
                    Ok(())
                } else {
                    write(&list, out)
                }
            })?;
        }
        Ok(Flat::new(results.finish(), nulls.finish()))
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.lists) + self.capacity
    }
}

pub fn too_long() -> Error {
    let message = format!(
        "The list of one group is over {} MiB",
        Extent::MAX_LENGTH.div_ceil(2 << 20)
    );
    Error::new(Code::CAPACITY_EXCEEDED, message)
}
