//! The groups that one worker is filling for one aggregation.
//!
//! Where the same groups keep coming, making them anew for each morsel is most of the work. A tray
//! may then be *carried* into the worker's next morsel. Its groups are numbered as they appear, so
//! it can still be cut into those that each morsel began, and each part filed under its morsel.
//! Groups thus keep their first spelling and their order. Rows do not, which is why only
//! aggregates that take them in any order allow this.

use std::sync::Arc;

use porpoise_types::Result;

use super::HashAggregation;
use super::groups::Groups;
use super::phases::Partials;

/// Later morsels of other workers wait for these before they are merged.
const MOST_CARRIED: usize = 32;

pub struct Tray {
    aggregation: Arc<HashAggregation>,
    /// What its groups may weigh.
    room: usize,
    pub groups: Groups,
    /// What has been flushed of the morsel in hand.
    partials: Partials,
    carried: Vec<Carried>,
    /// Cleared once carrying has not paid.
    may_carry: bool,
}

struct Carried {
    morsel: usize,
    /// How many groups there were at its end.
    groups: usize,
    partials: Partials,
}

impl Tray {
    pub fn new(aggregation: &Arc<HashAggregation>, room: usize, may_carry: bool) -> Tray {
        Tray {
            aggregation: aggregation.clone(),
            room,
            groups: aggregation.groups(),
            partials: Partials::default(),
            carried: Vec::new(),
            may_carry,
        }
    }

    /// Groups may only be carried forwards.
    pub fn begin_morsel(&mut self, morsel: usize) -> Result<()> {
        match self.carried.last() {
            Some(last) if last.morsel > morsel => self.start_anew(),
            _ => Ok(()),
        }
    }

    /// Flushes before the morsel ends if it must, as a join can make a morsel any size.
    pub fn make_room(&mut self) -> Result<()> {
        let (aggregation, groups) = (&self.aggregation, &self.groups);
        let is_full = groups.weight() > self.room || groups.len() > aggregation.sizes.morsel_rows;
        match is_full && !aggregation.key_types.is_empty() {
            true => self.start_anew(),
            false => Ok(()),
        }
    }

    pub fn end_morsel(&mut self, morsel: usize, rows: usize) -> Result<()> {
        self.begin_morsel(morsel)?;
        let earlier = self.carried.last().map_or(0, |it| it.groups);
        let new = self.groups.len() - earlier;
        // The first morsel must repeat its own groups, and each later one those of the first. A
        // few groups are too little to tell by.
        let expected = self.carried.first().map_or(rows, |first| first.groups);
        let is_early = self.groups.len() <= self.aggregation.sizes.morsel_rows / 4;
        let recurs = is_early || 4 * new <= 3 * expected;
        let was_in_vain = self.carried.len() == 1 && !recurs;
        self.may_carry &= !was_in_vain;
        self.carried.push(Carried {
            morsel,
            groups: self.groups.len(),
            partials: std::mem::take(&mut self.partials),
        });
        let fits = self.carried.len() < MOST_CARRIED && self.groups.weight() <= self.room / 2;
        match self.may_carry && recurs && fits && self.aggregation.welcomes_carrying() {
            true => Ok(()),
            false => self.start_anew(),
        }
    }

    /// The next groups are likely to be as many.
    fn start_anew(&mut self) -> Result<()> {
        let count = self.groups.len();
        self.flush()?;
        match count {
            0 => Ok(()),
            _ => self.groups.reserve(count, self.room),
        }
    }

    /// Empties it into the stash.
    pub fn flush(&mut self) -> Result<()> {
        let (aggregation, count) = (&*self.aggregation, self.groups.len());
        if count > 0 {
            let groups = std::mem::replace(&mut self.groups, aggregation.groups());
            let carried = self.carried.iter_mut();
            let shares = carried.map(|it| (it.groups, &mut it.partials));
            aggregation.flush(groups, shares.chain([(count, &mut self.partials)]))?;
        }
        let mut carried = self.carried.drain(..);
        carried.try_for_each(|it| aggregation.deposit(it.morsel, it.partials))
    }
}
