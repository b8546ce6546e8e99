//! Several values as one binary string that sorts as they do.

use porpoise_types::{Collation, DataType, Result, Value, ValueRef};

use crate::declare::{Call, Function, Kernel, Nulls, Param, Written};

pub const FUNCTIONS: &[Function] = &[Function::new(
    "sort_key",
    &[Param::Any],
    |_| Ok(DataType::long_text(Collation::Binary)),
    kernel,
)
.optional(1)
.variadic()
.nulls(Nulls::Absorbed)
.internal()
.doc("The key for pairs of a value and whether it descends.", &[])];

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let count = call.args().len();
    let key = |at| {
        let descends = call.take_constant(at + 1) == Some(&Value::int(1));
        (call.arg_type(at).collation(), descends)
    };
    let keys: Vec<(Collation, bool)> = (0..count).step_by(2).map(key).collect();
    Kernel::fallible(move |batch| {
        let mut scratch = Vec::new();
        batch.strings(0, |row, out| {
            for (arg, &(collation, descends)) in batch.args.iter().zip(&keys) {
                let start = out.len();
                write(out, arg.get(row), collation, &mut scratch);
                if descends {
                    out[start..].iter_mut().for_each(|byte| *byte = !*byte);
                }
            }
            Ok(Written::Text)
        })
    })
}

/// No value's bytes begin those of another, so the next value cannot change the order.
fn write(out: &mut Vec<u8>, value: ValueRef<'_>, collation: Collation, scratch: &mut Vec<u8>) {
    match value {
        ValueRef::Null => out.push(0),
        ValueRef::Exact(number) => {
            let (bytes, filler) = (
                number.to_be_bytes(),
                if number.is_negative() { 0xFF } else { 0 },
            );
            let digits = &bytes[bytes.iter().take_while(|&&byte| byte == filler).count()..];
            let length = digits.len() as u8;
            out.push(if number.is_negative() {
                127 - length
            } else {
                128 + length
            });
            out.extend_from_slice(digits);
        }
        ValueRef::Real(number) => {
            let bits = (number + 0.0).to_bits();
            out.push(1);
            out.extend((if number < 0.0 { !bits } else { bits | 1 << 63 }).to_be_bytes());
        }
        ValueRef::Bytes(text) => {
            scratch.clear();
            collation.append_key(text, scratch);
            out.push(1);
            for piece in scratch.split(|&byte| byte == 0) {
                out.extend_from_slice(piece);
                out.extend([0, 1]);
            }
            out.pop();
            out.push(0);
        }
    }
}
