//! Printing windows.

use std::fmt::{Display, Formatter, Result};

use super::{between, list_between};
use crate::ast::{Distance, Frame, FrameBound, NamedWindow, Over, Window};

impl Display for Over {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Over::Named(name) => name.fmt(f),
            Over::Window(window) => window.fmt(f),
        }
    }
}

impl Display for NamedWindow {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} AS {}", self.name, self.window)
    }
}

impl Display for Window {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "({}{}{}{})",
            between("", &self.base, " "),
            list_between("PARTITION BY ", &self.partition_by, " "),
            list_between("ORDER BY ", &self.order_by, " "),
            between("", &self.frame, ""),
        )
    }
}

impl Display for Frame {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let units = if self.counts_rows { "ROWS" } else { "RANGE" };
        write!(f, "{units} BETWEEN {} AND {}", self.start, self.end)
    }
}

impl Display for FrameBound {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (distance, side) = match self {
            FrameBound::CurrentRow => return f.write_str("CURRENT ROW"),
            FrameBound::Preceding(distance) => (distance, "PRECEDING"),
            FrameBound::Following(distance) => (distance, "FOLLOWING"),
        };
        match distance {
            None => write!(f, "UNBOUNDED {side}"),
            Some(Distance { amount, unit: None }) => write!(f, "{amount} {side}"),
            Some(Distance {
                amount,
                unit: Some(unit),
            }) => write!(f, "INTERVAL {amount} {} {side}", unit.name()),
        }
    }
}
