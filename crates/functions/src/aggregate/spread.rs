//! Variance and standard deviation, by Welford's recurrence.

use porpoise_types::{DataType, Result};
use porpoise_vector::{Flat, NullBuffer};

use super::rows::{bytes_of, cascade, grow, without_nulls};
use super::{Accumulator, AggregateFunction, expect_one_argument};
use crate::Context;
use crate::declare::Binding;
use crate::scalar::arithmetic::out_of_range;

pub const VAR_POP: AggregateFunction = AggregateFunction {
    name: "var_pop",
    returns: result_type,
    accumulator: |_| Spread::boxed(0.0, |variance| variance),
    nullable: true,
    description: "The variance of a population. Also `VARIANCE`.",
};

pub const VAR_SAMP: AggregateFunction = AggregateFunction {
    name: "var_samp",
    accumulator: |_| Spread::boxed(1.0, |variance| variance),
    description: "The variance of a sample, or NULL for fewer than two values.",
    ..VAR_POP
};

pub const STDDEV_POP: AggregateFunction = AggregateFunction {
    name: "stddev_pop",
    accumulator: |_| Spread::boxed(0.0, f64::sqrt),
    description: "The square root of `VAR_POP`. Also `STD`, `STDDEV`.",
    ..VAR_POP
};

pub const STDDEV_SAMP: AggregateFunction = AggregateFunction {
    name: "stddev_samp",
    accumulator: |_| Spread::boxed(1.0, f64::sqrt),
    description: "The square root of `VAR_SAMP`.",
    ..VAR_POP
};

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    expect_one_argument(call)?;
    call.cast_arg(0, &DataType::DOUBLE)?;
    Ok(DataType::DOUBLE)
}

#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl Moments {
    /// With a single value as `later`, this rounds as MySQL does.
    fn then(self, later: Moments) -> Moments {
        if self.count == 0.0 || later.count == 0.0 {
            return if self.count == 0.0 { later } else { self };
        }
        let (count, distance) = (
            self.count + later.count,
            (later.mean - self.mean) * later.count,
        );
        let mean = self.mean + distance / count;
        Moments {
            count,
            mean,
            squares: self.squares + later.squares + distance * (later.mean - mean),
        }
    }
}

struct Spread {
    states: Vec<Moments>,
    /// How much less than the count the squares are divided by.
    lost_freedom: f64,
    of_variance: fn(f64) -> f64,
}

impl Spread {
    fn boxed(lost_freedom: f64, of_variance: fn(f64) -> f64) -> Box<dyn Accumulator> {
        Box::new(Spread {
            states: Vec::new(),
            lost_freedom,
            of_variance,
        })
    }

    fn add(&mut self, group: u32, count: f64, mean: f64, squares: f64) {
        let state = &mut self.states[group as usize];
        *state = state.then(Moments {
            count,
            mean,
            squares,
        });
    }
}

impl Accumulator for Spread {
    fn grow(&mut self, groups: usize) {
        grow(&mut self.states, groups, Moments::default());
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let (groups, values) = without_nulls(groups, &args[0]);
        for (&group, &value) in groups.iter().zip(values.reals()) {
            self.add(group, 1.0, value, 0.0);
        }
        Ok(())
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        let [counts, means, squares] = [0, 1, 2].map(|at| states[at].values().reals());
        for (row, &group) in groups.iter().enumerate() {
            self.add(group, counts[row], means[row], squares[row]);
        }
        Ok(())
    }

    fn cascade(&mut self, linked: &[bool]) -> Result<()> {
        cascade(&mut self.states, linked, |earlier, own| {
            *own = earlier.then(*own)
        });
        Ok(())
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        let column =
            |part: fn(&Moments) -> f64| self.states.iter().map(part).collect::<Vec<_>>().into();
        vec![
            column(|it| it.count),
            column(|it| it.mean),
            column(|it| it.squares),
        ]
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        let result =
            |it: &Moments| (self.of_variance)(it.squares / (it.count - self.lost_freedom).max(1.0));
        let results: Vec<f64> = self.states.iter().map(result).collect();
        if results.iter().any(|result| !result.is_finite()) {
            return Err(out_of_range(&DataType::DOUBLE, "variance"));
        }
        let nulls: NullBuffer = self
            .states
            .iter()
            .map(|it| it.count > self.lost_freedom)
            .collect();
        Ok(Flat::new(results, Some(nulls)))
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.states)
    }
}
