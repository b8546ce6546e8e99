//! MIN and MAX. Among values that compare as equal, the earliest stays.

use std::cmp::Ordering;

use porpoise_types::json::{Comparer, Json};
use porpoise_types::{Collation, DataType, Lane, Result, ValueRef, i256};
use porpoise_vector::selection::fill_nulls;
use porpoise_vector::{Exact, Flat, NullBuffer, Values, Width};

use super::rows::{Seen, bytes_of, cascade, grow, without_nulls};
use super::{Accumulator, AggregateCall, AggregateFunction, expect_one_argument};
use crate::Context;
use crate::declare::{Binding, Param};

const FEW_GROUPS: usize = 256;

pub const MIN: AggregateFunction = AggregateFunction {
    name: "min",
    returns: result_type,
    accumulator: |call| Box::new(Extreme::new(call, Ordering::Less)),
    nullable: true,
    description: "The least value that is not NULL. An ENUM or a SET is compared by its text.",
};

pub const MAX: AggregateFunction = AggregateFunction {
    name: "max",
    returns: result_type,
    accumulator: |call| Box::new(Extreme::new(call, Ordering::Greater)),
    nullable: true,
    description: "The greatest value that is not NULL. An ENUM or a SET is compared by its text.",
};

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    expect_one_argument(call)?;
    if matches!(call.arg_type(0), DataType::Enum(_) | DataType::Set(_)) {
        let text = Param::Text.convert(call.args.remove(0), call.settings)?;
        call.args.push(text);
    }
    Ok(call.arg_type(0).clone())
}

struct Extreme {
    /// How a value compares with the one that it replaces.
    better: Ordering,
    bests: Bests,
    seen: Seen,
}

/// A number starts as the worst of its kind, so that no row need ask whether it is the first.
enum Bests {
    Narrow(Vec<i64>),
    Wide(Vec<i256>),
    Real(Vec<f64>),
    Text(Texts),
}

impl Extreme {
    fn new(call: &AggregateCall, better: Ordering) -> Extreme {
        let bests = match call.ty.lane() {
            Lane::Exact => Bests::Narrow(Vec::new()),
            Lane::Real => Bests::Real(Vec::new()),
            Lane::Bytes => Bests::Text(Texts {
                collation: call.ty.collation(),
                as_json: (call.ty == DataType::Json).then(Comparer::default),
                bests: Vec::new(),
                text_bytes: 0,
            }),
        };
        Extreme {
            better,
            bests,
            seen: Seen::default(),
        }
    }

    fn into_column(self) -> Flat {
        let nulls = self.seen.nulls();
        match self.bests {
            Bests::Narrow(bests) => zero_nulls(bests, nulls),
            Bests::Wide(bests) => zero_nulls(bests, nulls),
            Bests::Real(bests) => zero_nulls(bests, nulls),
            Bests::Text(texts) => {
                let bests = texts.bests.iter().map(Option::as_deref);
                Flat::from_values(
                    Lane::Bytes,
                    bests.map(|best| best.map_or(ValueRef::Null, ValueRef::Bytes)),
                )
            }
        }
    }
}

impl Accumulator for Extreme {
    fn grow(&mut self, groups: usize) {
        self.seen.grow(groups);
        match &mut self.bests {
            Bests::Narrow(bests) => grow(bests, groups, worst(self.better, i64::MIN, i64::MAX)),
            Bests::Wide(bests) => grow(bests, groups, worst(self.better, i256::MIN, i256::MAX)),
            Bests::Real(bests) => grow(
                bests,
                groups,
                worst(self.better, f64::NEG_INFINITY, f64::INFINITY),
            ),
            Bests::Text(texts) => grow(&mut texts.bests, groups, None),
        }
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let (groups, mut values) = without_nulls(groups, &args[0]);
        if let Bests::Narrow(bests) = &self.bests
            && values.width() > Width::I64
        {
            values = values.narrowed();
            if values.width() > Width::I64 {
                self.bests = Bests::Wide(widen(bests, &self.seen, self.better));
            }
        }
        self.seen.mark(&groups);
        match &mut self.bests {
            Bests::Narrow(bests) => improve_exact(bests, &groups, &values, self.better),
            Bests::Wide(bests) => improve_exact(bests, &groups, &values, self.better),
            Bests::Real(bests) => improve(bests, &groups, values.reals(), self.better),
            Bests::Text(texts) => texts.improve(&groups, &values, self.better),
        }
        Ok(())
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        self.update(groups, states)
    }

    fn cascade(&mut self, linked: &[bool]) -> Result<()> {
        self.seen.cascade(linked);
        match &mut self.bests {
            Bests::Narrow(bests) => pass_on(bests, linked, self.better),
            Bests::Wide(bests) => pass_on(bests, linked, self.better),
            Bests::Real(bests) => pass_on(bests, linked, self.better),
            Bests::Text(texts) => texts.pass_on(linked, self.better),
        }
        Ok(())
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        vec![self.into_column()]
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        Ok(self.into_column())
    }

    fn bytes(&self) -> usize {
        let bests = match &self.bests {
            Bests::Narrow(bests) => bytes_of(bests),
            Bests::Wide(bests) => bytes_of(bests),
            Bests::Real(bests) => bytes_of(bests),
            Bests::Text(texts) => bytes_of(&texts.bests) + texts.text_bytes,
        };
        bests + self.seen.bytes()
    }
}

fn worst<T>(better: Ordering, least: T, greatest: T) -> T {
    if better.is_lt() { greatest } else { least }
}

fn widen(bests: &[i64], seen: &Seen, better: Ordering) -> Vec<i256> {
    let mut wide: Vec<i256> = bests.iter().map(|best| best.widen()).collect();
    fill_nulls(
        &mut wide,
        seen.nulls().as_ref(),
        worst(better, i256::MIN, i256::MAX),
    );
    wide
}

/// The worst value is not harmless enough for the slot of a NULL.
fn zero_nulls<T: Copy + Default>(mut bests: Vec<T>, nulls: Option<NullBuffer>) -> Flat
where
    Values: From<Vec<T>>,
{
    fill_nulls(&mut bests, nulls.as_ref(), T::default());
    Flat::new(bests, nulls)
}

fn improve_exact<T: Exact>(bests: &mut [T], groups: &[u32], values: &Values, better: Ordering) {
    if bests.len() > 1 {
        improve(bests, groups, &values.exact::<T>(), better);
    } else if let Some((least, greatest)) = values.bounds() {
        improve(bests, &[0, 0], &[least, greatest].map(T::from_i256), better);
    }
}

/// With few groups, storing only on a change keeps each row from waiting for the one before. With
/// many, changes keep coming, and a branch on them would be mispredicted.
fn improve<T: Copy + PartialOrd>(bests: &mut [T], groups: &[u32], values: &[T], better: Ordering) {
    let are_few = bests.len() <= FEW_GROUPS;
    for (&group, &value) in groups.iter().zip(values) {
        let best = &mut bests[group as usize];
        let is_better = if better.is_lt() {
            value < *best
        } else {
            value > *best
        };
        if !are_few {
            *best = std::hint::select_unpredictable(is_better, value, *best);
        } else if is_better {
            *best = value;
        }
    }
}

fn pass_on<T: Copy + PartialOrd>(bests: &mut [T], linked: &[bool], better: Ordering) {
    cascade(bests, linked, |earlier, own| {
        if (*own).partial_cmp(earlier) != Some(better) {
            *own = *earlier;
        }
    });
}

struct Texts {
    collation: Collation,
    as_json: Option<Comparer>,
    bests: Vec<Option<Box<[u8]>>>,
    text_bytes: usize,
}

impl Texts {
    fn pass_on(&mut self, linked: &[bool], better: Ordering) {
        cascade(&mut self.bests, linked, |earlier, own| {
            let Some(earlier) = earlier else { return };
            if own
                .as_ref()
                .is_none_or(|own| self.collation.compare(own, earlier) != better)
            {
                self.text_bytes += earlier.len();
                self.text_bytes -= own.replace(earlier.clone()).map_or(0, |old| old.len());
            }
        });
    }

    fn improve(&mut self, groups: &[u32], values: &Values, better: Ordering) {
        for (&group, text) in groups.iter().zip(values.strings().iter()) {
            let best = &mut self.bests[group as usize];
            let order = best.as_ref().map(|best| match &mut self.as_json {
                Some(comparer) => comparer.compare(Json(text), Json(best)),
                None => self.collation.compare(text, best),
            });
            if order.is_none_or(|order| order == better) {
                self.text_bytes += text.len();
                self.text_bytes -= best.replace(text.into()).map_or(0, |old| old.len());
            }
        }
    }
}
