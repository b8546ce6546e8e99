//! Which of a call's arguments are evaluated.

/// It matters for an argument that can fail, warn or change something. The kernel finds NULL
/// wherever one was not evaluated.
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    /// Each of them, once.
    All,
    /// Those up to the first NULL.
    UntilNull,
    /// None after a first that is NULL.
    UnlessFirstIsNull,
    /// Those of the later ones, numbered from 0, that pass a test with the first, an integer.
    Chosen(fn(i128, usize) -> bool),
    /// The second, as many times as the first says. The kernel gets only the first.
    Repeated,
}
