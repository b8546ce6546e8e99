//! Windows and their frames.

use super::{Expr, Ident, OrderItem, TimeUnit};

/// What follows OVER.
#[derive(Clone, Debug, PartialEq)]
pub enum Over {
    Named(Ident),
    Window(Box<Window>),
}

/// `([base] [PARTITION BY ...] [ORDER BY ...] [frame])`
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub base: Option<Ident>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderItem>,
    pub frame: Option<Frame>,
}

/// An entry of the WINDOW clause.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedWindow {
    pub name: Ident,
    pub window: Window,
}

/// `ROWS | RANGE BETWEEN start AND end`. A lone start ends at the current row.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub counts_rows: bool,
    pub start: FrameBound,
    pub end: FrameBound,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FrameBound {
    /// UNBOUNDED has no distance.
    Preceding(Option<Distance>),
    CurrentRow,
    Following(Option<Distance>),
}

/// A number, or `INTERVAL amount unit`.
#[derive(Clone, Debug, PartialEq)]
pub struct Distance {
    pub amount: Expr,
    pub unit: Option<TimeUnit>,
}

impl Window {
    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let bounds = self
            .frame
            .iter_mut()
            .flat_map(|it| [&mut it.start, &mut it.end]);
        let amounts = bounds.filter_map(|bound| match bound {
            FrameBound::Preceding(distance) | FrameBound::Following(distance) => {
                Some(&mut distance.as_mut()?.amount)
            }
            FrameBound::CurrentRow => None,
        });
        let keys = self.order_by.iter_mut().map(|key| &mut key.expr);
        self.partition_by.iter_mut().chain(keys).chain(amounts)
    }
}
