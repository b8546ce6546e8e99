//! The frame of a window.

use porpoise_functions::Expr;
use porpoise_functions::declare::Param;
use porpoise_functions::unify::to_common_type;
use porpoise_functions::window::Edge;
use porpoise_syntax::ast::{Distance, Frame, FrameBound};
use porpoise_types::{DataType, Error, Result, Value};

use super::definition::Definition;
use crate::bind::Binder;

/// Holds any integer, so that a limit beyond a BIGINT is no overflow.
const ANY_INTEGER: DataType = DataType::decimal(20, 0);

impl<'a> Binder<'a> {
    pub(super) fn frame(
        &mut self,
        window: &Definition<'a>,
        order: &[(Expr, bool)],
    ) -> Result<[Edge; 2]> {
        use FrameBound::{CurrentRow, Following, Preceding};

        let Some(frame) = window.frame else {
            return Ok([Edge::Unbounded, Edge::Peers]);
        };
        match (&frame.start, &frame.end) {
            (Following(None), _) => {
                Err(window.error(3584, ": frame start cannot be UNBOUNDED FOLLOWING."))
            }
            (_, Preceding(None)) => {
                Err(window.error(3585, ": frame end cannot be UNBOUNDED PRECEDING."))
            }
            (Following(_), CurrentRow | Preceding(_)) | (CurrentRow, Preceding(_)) => {
                Err(illegal(window))
            }
            (start, end) => Ok([
                self.edge(start, frame, window, order)?,
                self.edge(end, frame, window, order)?,
            ]),
        }
    }

    fn edge(
        &mut self,
        bound: &'a FrameBound,
        frame: &Frame,
        window: &Definition<'a>,
        order: &[(Expr, bool)],
    ) -> Result<Edge> {
        let (distance, precedes) = match bound {
            FrameBound::CurrentRow if frame.counts_rows => return Ok(Edge::Rows(0)),
            FrameBound::CurrentRow => return Ok(Edge::Peers),
            FrameBound::Preceding(None) | FrameBound::Following(None) => {
                return Ok(Edge::Unbounded);
            }
            FrameBound::Preceding(Some(distance)) => (distance, true),
            FrameBound::Following(Some(distance)) => (distance, false),
        };
        if frame.counts_rows {
            let rows = self.distance_in_rows(distance, window)?;
            return Ok(Edge::Rows(if precedes { -rows } else { rows }));
        }
        let (key, descends) = range_key(distance, window, order)?;
        let limit = self.moved(key.clone(), distance, precedes != descends, window)?;
        let (mut both, _) = to_common_type(vec![key.clone(), limit], "RANGE", self.settings)?;
        let (limit, key) = (both.remove(1).into(), both.remove(0).into());
        Ok(Edge::Value {
            key,
            limit,
            precedes,
        })
    }

    fn distance_in_rows(&mut self, distance: &'a Distance, window: &Definition<'a>) -> Result<i64> {
        if distance.unit.is_some() {
            return Err(window.error(3596, ": INTERVAL can only be used with RANGE frames."));
        }
        let amount = self.amount(distance, window)?;
        let rows = self.constant(&amount)?.as_i64();
        rows.filter(|_| matches!(amount.ty, DataType::Int(_)))
            .ok_or_else(|| illegal(window))
    }

    fn moved(
        &mut self,
        key: Expr,
        distance: &'a Distance,
        down: bool,
        window: &Definition<'a>,
    ) -> Result<Expr> {
        let amount = self.amount(distance, window)?;
        if let Some(unit) = distance.unit {
            let function = if down { "date_sub" } else { "date_add" };
            return self.call(function, vec![key, amount, self.unit(unit)]);
        }
        let amount = match amount.ty {
            DataType::Int(_) => amount.cast(&ANY_INTEGER)?,
            _ => amount,
        };
        self.call(if down { "-" } else { "+" }, vec![key, amount])
    }

    /// A constant that is neither NULL nor negative.
    fn amount(&mut self, distance: &'a Distance, window: &Definition<'a>) -> Result<Expr> {
        let amount = self.expr(&distance.amount)?;
        if !amount.is_constant() {
            return Err(window.error(3590, " has a non-constant frame bound."));
        }
        match self.constant(&Param::Double.convert(amount.clone(), self.settings)?)? {
            Value::Real(0.0..) => Ok(amount),
            _ => Err(illegal(window)),
        }
    }
}

/// The one key that a distance is measured along, and whether it descends.
fn range_key<'k>(
    distance: &Distance,
    window: &Definition<'_>,
    order: &'k [(Expr, bool)],
) -> Result<(&'k Expr, bool)> {
    let is_number =
        |ty: &DataType| ty.is_numeric() || matches!(ty, DataType::Year | DataType::Bit(_));
    let (number, flaw) = match (order, distance.unit) {
        ([(key, descends)], None) if is_number(&key.ty) => return Ok((key, *descends)),
        ([(key, descends)], Some(_)) if key.ty.is_temporal() => return Ok((key, *descends)),
        ([(key, _)], _) if key.ty.is_temporal() => (
            3588,
            " with RANGE frame has ORDER BY expression of datetime type. Only INTERVAL bound value allowed.",
        ),
        ([(key, _)], _) if is_number(&key.ty) => (
            3589,
            " with RANGE frame has ORDER BY expression of numeric type, INTERVAL bound value not allowed.",
        ),
        _ => (
            3587,
            " with RANGE N PRECEDING/FOLLOWING frame requires exactly one ORDER BY expression, of \
             numeric or temporal type",
        ),
    };
    Err(window.error(number, flaw))
}

fn illegal(window: &Definition<'_>) -> Error {
    window.error(
        3586,
        ": frame start or end is negative, NULL or of non-integral type",
    )
}
