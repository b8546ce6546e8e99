//! Cutting spaces or another string off the ends. No text is copied.

use std::ops::Range;

use porpoise_types::Result;

use super::typing::like_first;
use crate::declare::{Function, Kernel, KernelRule, Nulls, Param, PushDown};

const ONE: &[Param] = &[Param::Text];
const TWO: &[Param] = &[Param::Text, Param::Text];

pub const TRIM: Function = declare("trim", TWO, |_| kernel(Ends::Both))
    .optional(1)
    .doc(
        "A string without spaces, or another string, at either end.",
        &[
            ("trim('  a b ')", "a b"),
            ("trim('xy' FROM 'xyxyaxy')", "a"),
        ],
    );

pub const LTRIM: Function = declare("ltrim", ONE, |_| kernel(Ends::Leading)).doc(
    "A string without leading spaces.",
    &[("ltrim('  a b')", "a b")],
);

pub const RTRIM: Function = declare("rtrim", ONE, |_| kernel(Ends::Trailing)).doc(
    "A string without trailing spaces.",
    &[("rtrim('a b  ')", "a b")],
);

pub const TRIM_LEADING: Function = declare("trim_leading", TWO, |_| kernel(Ends::Leading)).doc(
    "`TRIM(LEADING ... FROM ...)`: a string without another at its start.",
    &[("trim(LEADING '0' FROM '00700')", "700")],
);

pub const TRIM_TRAILING: Function = declare("trim_trailing", TWO, |_| kernel(Ends::Trailing)).doc(
    "`TRIM(TRAILING ... FROM ...)`: a string without another at its end.",
    &[("trim(TRAILING '0' FROM '00700')", "007")],
);

const fn declare(name: &'static str, params: &'static [Param], kernel: KernelRule) -> Function {
    Function::new(name, params, like_first, kernel)
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Leading,
    Trailing,
    Both,
}

fn kernel(ends: Ends) -> Result<Kernel> {
    Kernel::total(
        move |batch| match batch.args.get(1).map(|_| batch.texts(1)) {
            Some(cuts) => batch
                .parts(0, |row, text| trim(text, cuts.get(row), ends))
                .into(),
            None => batch.parts(0, |_, text| trim(text, b" ", ends)).into(),
        },
    )
}

/// Inlined, so that the loop for spaces compares single bytes.
#[inline(always)]
fn trim(text: &[u8], cut: &[u8], ends: Ends) -> Range<usize> {
    let mut kept = 0..text.len();
    if cut.is_empty() {
        return kept;
    }
    while ends != Ends::Trailing && text[kept.clone()].starts_with(cut) {
        kept.start += cut.len();
    }
    while ends != Ends::Leading && text[kept.clone()].ends_with(cut) {
        kept.end -= cut.len();
    }
    kept
}
