//! BIT_AND, BIT_OR and BIT_XOR, of 64-bit integers or of binary strings.

use porpoise_types::{Code, Collation, DataType, Error, Lane, Result, ValueRef};
use porpoise_vector::{Flat, Strings, Values};

use super::rows::{bytes_of, cascade, grow, without_nulls};
use super::{Accumulator, AggregateCall, AggregateFunction, expect_one_argument};
use crate::Context;
use crate::declare::{Binding, Param};

const MAX_STRING_BYTES: u32 = 511;

pub const BIT_AND: AggregateFunction = AggregateFunction {
    name: "bit_and",
    returns: result_type,
    accumulator: |call| accumulator(call, -1, |a, b| a & b),
    nullable: false,
    description: "The bits that all values have, and so every bit if there are none.",
};

pub const BIT_OR: AggregateFunction = AggregateFunction {
    name: "bit_or",
    accumulator: |call| accumulator(call, 0, |a, b| a | b),
    description: "The bits that any value has.",
    ..BIT_AND
};

pub const BIT_XOR: AggregateFunction = AggregateFunction {
    name: "bit_xor",
    accumulator: |call| accumulator(call, 0, |a, b| a ^ b),
    description: "The bits that an odd number of values have.",
    ..BIT_AND
};

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    expect_one_argument(call)?;
    let arg = call.args.remove(0);
    let (arg, ty) = match arg.ty {
        DataType::Text(text)
            if text.collation == Collation::Binary && arg.as_literal().is_none() =>
        {
            if text.length > MAX_STRING_BYTES {
                let message = format!(
                    "Aggregate bitwise functions cannot accept arguments longer than \
                     {MAX_STRING_BYTES} bytes; consider using the SUBSTRING() function"
                );
                return Err(Error::new(Code::new(3514, "HY000"), message));
            }
            (arg, DataType::varchar(text.length, Collation::Binary))
        }
        _ => (
            Param::Int.convert(arg, call.settings)?,
            DataType::UNSIGNED_BIGINT,
        ),
    };
    call.args.push(arg);
    Ok(ty)
}

fn accumulator<F>(call: &AggregateCall, neutral: i64, combine: F) -> Box<dyn Accumulator>
where
    F: Fn(i64, i64) -> i64 + Send + 'static,
{
    match call.ty.lane() {
        Lane::Bytes => Box::new(OfStrings {
            states: Vec::new(),
            neutral: vec![neutral as u8; call.ty.text_length() as usize],
            combine: Box::new(combine),
        }),
        _ => Box::new(OfIntegers {
            states: Vec::new(),
            neutral,
            combine,
        }),
    }
}

struct OfIntegers<F> {
    states: Vec<i64>,
    neutral: i64,
    combine: F,
}

impl<F: Fn(i64, i64) -> i64 + Send> Accumulator for OfIntegers<F> {
    fn grow(&mut self, groups: usize) {
        grow(&mut self.states, groups, self.neutral);
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let (groups, values) = without_nulls(groups, &args[0]);
        for (&group, &value) in groups.iter().zip(&*values.exact::<i64>()) {
            let state = &mut self.states[group as usize];
            *state = (self.combine)(*state, value);
        }
        Ok(())
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        self.update(groups, states)
    }

    fn cascade(&mut self, linked: &[bool]) -> Result<()> {
        cascade(&mut self.states, linked, |earlier, own| {
            *own = (self.combine)(*earlier, *own)
        });
        Ok(())
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        vec![self.states.into()]
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        let unsigned = self
            .states
            .iter()
            .map(|state| i128::from(state.cast_unsigned()));
        Ok(Values::from(unsigned.collect::<Vec<_>>()).narrowed().into())
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.states)
    }
}

type Combine = dyn Fn(i64, i64) -> i64 + Send;

struct OfStrings {
    states: Vec<Option<Vec<u8>>>,
    neutral: Vec<u8>,
    combine: Box<Combine>,
}

fn add_string(state: &mut Option<Vec<u8>>, bytes: &[u8], combine: &Combine) -> Result<()> {
    let Some(state) = state else {
        *state = Some(bytes.to_vec());
        return Ok(());
    };
    if state.len() != bytes.len() {
        let message = "Binary operands of bitwise operators must be of equal length";
        return Err(Error::new(Code::new(3513, "HY000"), message));
    }
    for (own, &other) in state.iter_mut().zip(bytes) {
        *own = combine((*own).into(), other.into()) as u8;
    }
    Ok(())
}

impl Accumulator for OfStrings {
    fn grow(&mut self, groups: usize) {
        grow(&mut self.states, groups, None);
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let (groups, values) = without_nulls(groups, &args[0]);
        let mut rows = groups.iter().zip(values.strings().iter());
        rows.try_for_each(|(&group, bytes)| {
            add_string(&mut self.states[group as usize], bytes, &self.combine)
        })
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        self.update(groups, states)
    }

    fn cascade(&mut self, linked: &[bool]) -> Result<()> {
        let mut outcome = Ok(());
        cascade(&mut self.states, linked, |earlier, own| {
            if let (Ok(()), Some(earlier)) = (&outcome, earlier) {
                outcome = add_string(own, earlier, &self.combine);
            }
        });
        outcome
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        let states = self.states.iter().map(Option::as_deref);
        let values = states.map(|state| state.map_or(ValueRef::Null, ValueRef::Bytes));
        vec![Flat::from_values(Lane::Bytes, values)]
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        let results = self
            .states
            .iter()
            .map(|it| it.as_ref().unwrap_or(&self.neutral));
        Ok(results.collect::<Strings>().into())
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.states) + self.states.len() * self.neutral.len()
    }
}
