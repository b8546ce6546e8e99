//! What all the cells of a column have in common.

use std::path::Path;
use std::sync::Arc;

use porpoise_types::decimal::NumberText;

use super::moment::{self, Moment, Order};
use super::number::{self, Mark};
use crate::text::Options;
use crate::text::flaw::shown;
use crate::text::split::{Cell, Kind};

/// The digits of an integer that a double always keeps.
const EXACT_DIGITS: usize = 15;

/// Where some cells come from.
pub struct Batch<'a> {
    pub text: &'a [u8],
    /// The offset of `text` in the file.
    pub base: u64,
    pub path: &'a Arc<Path>,
    pub options: &'a Options,
}

/// A cell that a message can point to.
#[derive(Debug)]
pub struct Witness {
    pub path: Arc<Path>,
    pub offset: u64,
    pub value: String,
}

/// The first cell of some sort.
pub type First = Option<Arc<Witness>>;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// A bit for each [`Kind`].
    kinds: u8,
    pub(super) value: First,
    /// Under each [`Mark`].
    pub(super) numbers: [Numbers; 2],
    pub(super) moments: Moments,
}

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    pub misfit: First,
    /// The most digits before and after the mark, and the cells that have them.
    pub whole: Most,
    pub scale: Most,
    pub exponent: First,
    pub beyond_bigint: First,
    /// Some cell has a plus sign, a leading zero or a currency, which a number would lose.
    pub has_code: bool,
    pub is_beyond_double: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Most {
    pub digits: usize,
    pub witness: First,
}

#[derive(Clone, Debug, Default)]
pub struct Moments {
    /// Under each [`Order`].
    pub misfits: [First; 2],
    pub ambiguous: First,
    pub short_year: First,
    pub date: First,
    pub time_alone: First,
    pub time_of_day: First,
    pub zoned: First,
    /// Some date is no TIMESTAMP.
    pub has_local: bool,
    pub digits: u8,
}

/// The cell at hand.
#[derive(Clone, Copy)]
struct Seen<'a> {
    batch: &'a Batch<'a>,
    cell: Cell,
}

impl Seen<'_> {
    #[inline]
    fn note(self, first: &mut First) {
        if first.is_none() {
            *first = self.witness();
        }
    }

    #[cold]
    fn witness(self) -> First {
        let Batch {
            text, base, path, ..
        } = *self.batch;
        Some(Arc::new(Witness {
            path: path.clone(),
            offset: base + self.cell.range().start as u64,
            value: shown(text[self.cell.range()].trim_ascii()),
        }))
    }
}

fn keep_first(first: &mut First, later: &First) {
    if first.is_none() {
        first.clone_from(later);
    }
}

impl Tally {
    pub(super) fn has(&self, kind: Kind) -> bool {
        self.kinds >> kind as u8 & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.value.is_none()
    }

    pub fn spells_null(&self) -> bool {
        self.has(Kind::Null)
    }

    /// Whether it is text whatever further cells hold.
    pub fn is_settled(&self) -> bool {
        self.has(Kind::Untyped) && !self.may_be_number() && !self.may_be_moment()
    }

    fn may_be_number(&self) -> bool {
        self.numbers.iter().any(|numbers| numbers.misfit.is_none())
    }

    fn may_be_moment(&self) -> bool {
        self.moments.misfits.iter().any(Option::is_none)
    }

    pub fn add(&mut self, cells: &[Cell], batch: &Batch<'_>) {
        self.kinds |= cells
            .iter()
            .fold(0, |kinds, cell| kinds | 1 << cell.kind as u8);
        let (mut scratch, mut rest) = (Vec::new(), cells);
        while let [cell, later @ ..] = &rest[self.count_familiar(rest, batch)..] {
            let cell = *cell;
            rest = later;
            let Some(value) = cell.value(batch.text) else {
                continue;
            };
            let seen = Seen { batch, cell };
            seen.note(&mut self.value);
            if self.may_be_number() {
                self.add_number(value, seen, &mut scratch);
            }
            if self.may_be_moment() {
                self.moments.add(value, seen);
            }
        }
    }

    /// How many of the first cells plainly tell nothing new, as nearly all do.
    fn count_familiar(&self, cells: &[Cell], batch: &Batch<'_>) -> usize {
        let mut values = cells.iter().map(|cell| &batch.text[cell.range()]);
        let [point, comma] = &self.numbers;
        let (whole, scale, mark) = match (&point.misfit, &comma.misfit, self.may_be_moment()) {
            (Some(_), Some(_), false) => return cells.len(),
            (Some(_), Some(_), true)
                if self.moments.has_local && batch.options.date_format.is_none() =>
            {
                return values
                    .position(|value| moment::iso_date(value).is_none())
                    .unwrap_or(cells.len());
            }
            (.., true) => return 0,
            (None, None, _) => (point.whole.digits.min(comma.whole.digits), 0, Mark::Point),
            (None, Some(_), _) => (point.whole.digits, point.scale.digits, Mark::Point),
            (Some(_), None, _) => (comma.whole.digits, comma.scale.digits, Mark::Comma),
        };
        let fits =
            |plain: number::Plain| plain.whole <= whole.min(EXACT_DIGITS) && plain.scale <= scale;
        values
            .position(|value| !number::plain(value, mark).is_some_and(fits))
            .unwrap_or(cells.len())
    }

    fn add_number(&mut self, value: &[u8], seen: Seen<'_>, scratch: &mut Vec<u8>) {
        let mut integer = None;
        for (numbers, &mark) in self.numbers.iter_mut().zip(&Mark::BOTH) {
            if numbers.misfit.is_some() {
                continue;
            }
            // An integer reads the same under both marks.
            if let Some(plain) = integer.or_else(|| number::plain(value, mark)) {
                integer = Some(plain).filter(|plain| plain.scale == 0);
                numbers.add_digits(plain.whole, plain.scale, seen);
            } else if let Some(number) = number::respell(value, mark, scratch) {
                numbers.has_code |= number::has_currency(value);
                numbers.add(&number, seen);
            } else {
                seen.note(&mut numbers.misfit);
            }
        }
    }

    /// Takes in the tally of later cells.
    pub fn merge(&mut self, later: &Tally) {
        self.kinds |= later.kinds;
        keep_first(&mut self.value, &later.value);
        for (numbers, later) in self.numbers.iter_mut().zip(&later.numbers) {
            numbers.merge(later);
        }
        self.moments.merge(&later.moments);
    }
}

impl Numbers {
    #[inline]
    fn add_digits(&mut self, whole: usize, scale: usize, seen: Seen<'_>) {
        for (most, digits) in [(&mut self.whole, whole), (&mut self.scale, scale)] {
            if digits > most.digits {
                *most = Most {
                    digits,
                    witness: seen.witness(),
                };
            }
        }
        // Integers and money must come back with every digit. Longer fractions are rounded already.
        self.is_beyond_double |= scale <= 2 && whole + scale > EXACT_DIGITS;
    }

    fn add(&mut self, number: &NumberText<'_>, seen: Seen<'_>) {
        let NumberText {
            whole,
            fraction,
            text,
            ..
        } = *number;
        let zeros = |digits: &[u8]| digits.iter().take_while(|&&digit| digit == b'0').count();
        let whole_digits = whole.len() - zeros(whole);
        let significant = whole_digits + fraction.len()
            - if whole_digits == 0 {
                zeros(fraction)
            } else {
                0
            };
        self.has_code |= text[0] == b'+' || whole.len() > whole_digits.max(1);
        if text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'e')) {
            let real = number.to_f64();
            let is_held = real.is_finite() && (real != 0.0 || significant == 0);
            return seen.note(if is_held {
                &mut self.exponent
            } else {
                &mut self.misfit
            });
        }
        self.add_digits(whole_digits, fraction.len(), seen);
        self.is_beyond_double |= significant > porpoise_types::real::DOUBLE_DIGITS;
        let as_bigint = || {
            number
                .scaled(0)?
                .to_i128()
                .and_then(|wide| i64::try_from(wide).ok())
        };
        if whole_digits > 18 && as_bigint().is_none() {
            seen.note(&mut self.beyond_bigint);
        }
    }

    fn merge(&mut self, later: &Numbers) {
        keep_first(&mut self.misfit, &later.misfit);
        keep_first(&mut self.exponent, &later.exponent);
        keep_first(&mut self.beyond_bigint, &later.beyond_bigint);
        for (most, later) in [
            (&mut self.whole, &later.whole),
            (&mut self.scale, &later.scale),
        ] {
            if later.digits > most.digits {
                most.clone_from(later);
            }
        }
        self.has_code |= later.has_code;
        self.is_beyond_double |= later.is_beyond_double;
    }
}

impl Moments {
    #[inline]
    fn add(&mut self, value: &[u8], seen: Seen<'_>) {
        let format = seen.batch.options.date_format.as_ref();
        if format.is_none() && moment::iso_date(value).is_some() {
            self.has_local = true;
            return seen.note(&mut self.date);
        }
        match moment::parse(value, format) {
            Some(moment) if moment.has_date() => self.add_date(&moment, seen),
            Some(time) => {
                self.digits = self.digits.max(time.digits);
                seen.note(&mut self.time_alone);
            }
            None => self.misfits.iter_mut().for_each(|misfit| seen.note(misfit)),
        }
    }

    fn add_date(&mut self, moment: &Moment, seen: Seen<'_>) {
        let [day_first, month_first] = moment.dates;
        let [not_day_first, not_month_first] = &mut self.misfits;
        let traits = [
            (&mut self.date, true),
            (not_day_first, day_first.is_none()),
            (not_month_first, month_first.is_none()),
            (&mut self.ambiguous, day_first != month_first),
            (&mut self.short_year, moment.has_short_year),
            (&mut self.time_of_day, moment.time.is_some()),
            (&mut self.zoned, moment.zone.is_some()),
        ];
        for (first, applies) in traits {
            if applies {
                seen.note(first);
            }
        }
        let is_local = |order: Order| {
            moment.dates[order as usize].is_some()
                && (moment.zone.is_none() || moment.instant(order).is_none())
        };
        self.has_local |= is_local(Order::DayFirst) || is_local(Order::MonthFirst);
        self.digits = self.digits.max(moment.digits);
    }

    fn merge(&mut self, later: &Moments) {
        for (misfit, later) in self.misfits.iter_mut().zip(&later.misfits) {
            keep_first(misfit, later);
        }
        keep_first(&mut self.ambiguous, &later.ambiguous);
        keep_first(&mut self.short_year, &later.short_year);
        keep_first(&mut self.date, &later.date);
        keep_first(&mut self.time_alone, &later.time_alone);
        keep_first(&mut self.time_of_day, &later.time_of_day);
        keep_first(&mut self.zoned, &later.zoned);
        self.has_local |= later.has_local;
        self.digits = self.digits.max(later.digits);
    }
}
