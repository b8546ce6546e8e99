//! The loops that compare two sides of one encoding.

use std::cmp::Ordering;

use porpoise_types::{Collation, Result};
use porpoise_vector::{Strings, Values, with_width};

use crate::declare::{Call, Kernel};
use crate::scalar::operands::{Operands, paired_rows, zip_with};

/// Every operator is a test for one ordering, or the negation of that.
#[derive(Clone, Copy)]
pub struct Test {
    ordering: Ordering,
    negated: bool,
}

impl Test {
    pub const EQUAL: Test = Test::new(Ordering::Equal);
    pub const LESS: Test = Test::new(Ordering::Less);
    pub const GREATER: Test = Test::new(Ordering::Greater);

    const fn new(ordering: Ordering) -> Test {
        Test {
            ordering,
            negated: false,
        }
    }

    pub fn negated(self) -> Test {
        Test {
            negated: !self.negated,
            ..self
        }
    }

    pub fn kernel(self, call: &mut Call<'_>) -> Result<Kernel> {
        let collation = call.arg_type(0).collation();
        let operands = Operands::take(call);
        Kernel::total(move |batch| {
            let [left, right] = operands.of(batch);
            self.apply(left, right, collation).into()
        })
    }

    pub fn apply(self, left: &Values, right: &Values, collation: Collation) -> Vec<i8> {
        match left {
            Values::Real(left) => self.numbers(left, right.reals()),
            Values::Bytes(left) => self.strings(left, right.strings(), collation),
            _ => self.exact(left, right),
        }
    }

    fn exact(self, left: &Values, right: &Values) -> Vec<i8> {
        if left.len() != right.len() {
            let (constant, column) = if left.len() == 1 {
                (left, right)
            } else {
                (right, left)
            };
            // A constant is held in its narrowest width. If the column's is narrower still, all
            // rows lie on one side of the constant, and the first answers for the rest.
            if constant.width() > column.width() {
                let first = self.exact(&left.slice(0, 1), &right.slice(0, 1));
                return first.repeat(column.len());
            }
        }
        with_width!(left.width().max(right.width()), T => {
            self.numbers(&left.exact::<T>(), &right.exact::<T>())
        })
    }

    fn numbers<T: Copy + PartialOrd>(self, left: &[T], right: &[T]) -> Vec<i8> {
        let negated = self.negated;
        let less =
            |left, right| zip_with(left, right, move |a: T, b: T| i8::from((a < b) != negated));
        match self.ordering {
            Ordering::Equal => zip_with(left, right, move |a, b| i8::from((a == b) != negated)),
            Ordering::Less => less(left, right),
            Ordering::Greater => less(right, left),
        }
    }

    fn strings(self, left: &Strings, right: &Strings, collation: Collation) -> Vec<i8> {
        match self.ordering {
            Ordering::Equal => self.zip_strings(left, right, |a, b| collation.equal(a, b)),
            wanted => self.zip_strings(left, right, |a, b| collation.compare(a, b) == wanted),
        }
    }

    fn zip_strings(
        self,
        left: &Strings,
        right: &Strings,
        holds: impl Fn(&[u8], &[u8]) -> bool,
    ) -> Vec<i8> {
        let test = |a, b| i8::from(holds(a, b) != self.negated);
        let rows = paired_rows(left.len(), right.len());
        if right.len() != rows {
            let constant = right.get(0);
            left.iter().map(|a| test(a, constant)).collect()
        } else if left.len() != rows {
            let constant = left.get(0);
            right.iter().map(|b| test(constant, b)).collect()
        } else {
            left.iter()
                .zip(right.iter())
                .map(|(a, b)| test(a, b))
                .collect()
        }
    }
}

pub fn null_safe_equal(call: &mut Call<'_>) -> Result<Kernel> {
    let collation = call.arg_type(0).collation();
    Kernel::total(move |batch| {
        let (left, right) = (&batch.args[0], &batch.args[1]);
        let mut results = Test::EQUAL.apply(left.values(), right.values(), collation);
        for nulls in [left, right].into_iter().filter_map(|side| side.nulls()) {
            for row in (!nulls.inner()).set_indices() {
                results[row] = i8::from(left.is_null(row) && right.is_null(row));
            }
        }
        results.into()
    })
}
