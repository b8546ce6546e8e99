//! Which other servers may evaluate a function in Porpoise's place.

use std::fmt;

/// A release series of MySQL, such as `(8, 4)`.
pub type Series = (u8, u8);

/// The MySQL servers on which a function gives the same results, under the same session settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushDown {
    Never,
    /// Every release since 8.0.
    Mysql,
    /// The releases from 8.0 up to one that drops or changes the function.
    MysqlBefore(Series),
}

impl fmt::Display for PushDown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PushDown::Never => f.write_str("no"),
            PushDown::Mysql => f.write_str("yes"),
            PushDown::MysqlBefore((major, minor)) => write!(f, "before {major}.{minor}"),
        }
    }
}
