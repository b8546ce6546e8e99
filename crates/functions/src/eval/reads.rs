//! Which of a chunk's columns an expression reads.

/// An expression over more columns than this is not tried on their dictionaries.
const FEW: usize = 3;

#[derive(Clone, PartialEq)]
pub enum Reads {
    /// Positions in ascending order.
    Few(Vec<usize>),
    /// More columns, or something other than columns, such as chance.
    Much,
}

impl Reads {
    pub const NOTHING: Reads = Reads::Few(Vec::new());

    pub fn and(self, other: &Reads) -> Reads {
        let (Reads::Few(mut positions), Reads::Few(more)) = (self, other) else {
            return Reads::Much;
        };
        positions.extend(more);
        positions.sort_unstable();
        positions.dedup();
        match positions.len() {
            ..=FEW => Reads::Few(positions),
            _ => Reads::Much,
        }
    }
}
