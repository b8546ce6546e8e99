//! Choosing among strings by a number or by its bits, and finding a string in a list.

use std::sync::Arc;

use porpoise_types::{Collation, DataType, Members, Result};
use porpoise_vector::Flat;

use super::concat::{join, text_in};
use super::typing::{
    LENGTH_TYPE, compared_under, convert_args, convert_strictly, length_under, text_result, unite,
};
use crate::Expr;
use crate::declare::{
    Batch, Binding, Call, Demand, Function, Kernel, Nulls, Param, PushDown, Written,
};

const BITS: usize = u64::BITS as usize;

pub const ELT: Function = Function::new("elt", &[Param::Int, Param::Text], elt_type, |_| {
    Kernel::fallible(elt)
})
.variadic()
.demand(Demand::Chosen(|place, index| place == index as i128 + 1))
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "The string that the first argument numbers, from 1.",
    &[("elt(2, 'a', 'b')", "b"), ("elt(3, 'a', 'b')", "NULL")],
);

pub const MAKE_SET: Function = Function::new(
    "make_set",
    &[Param::Int, Param::Text],
    make_set_type,
    |_| Kernel::fallible(make_set),
)
.variadic()
.demand(Demand::Chosen(|bits, index| {
    index < BITS && bits >> index & 1 == 1
}))
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "The strings whose bits the first argument has, with commas between. NULLs are skipped.",
    &[("make_set(13, 'a', 'b', NULL, 'd')", "a,d")],
);

pub const EXPORT_SET: Function = Function::new(
    "export_set",
    &[
        Param::Int,
        Param::Text,
        Param::Text,
        Param::Text,
        Param::Int,
    ],
    export_set_type,
    |_| Kernel::fallible(export_set),
)
.optional(2)
.demand(Demand::UntilNull)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "One of two strings for each bit of a number, from the lowest: with commas or a given \
     separator, for 64 bits or a given count.",
    &[("export_set(5, 'Y', 'N', '-', 4)", "Y-N-Y-N")],
);

pub const FIND_IN_SET: Function = Function::new(
    "find_in_set",
    &[Param::Text, Param::Any],
    find_in_set_type,
    find_in_set,
)
.push_down(PushDown::Mysql)
.doc(
    "The place of a string in a list with commas, or else 0. For a SET column it is the place \
     among the declared members.",
    &[
        ("find_in_set('É', 'a,e,i')", "2"),
        ("find_in_set('e', 'a, e')", "0"),
    ],
);

fn elt_type(call: &mut Binding<'_>) -> Result<DataType> {
    let common = unite(call, 1..call.args.len())?;
    let longest = call.args[1..].iter().map(|arg| arg.ty.text_length()).max();
    Ok(text_result(longest.unwrap_or(0), common))
}

fn elt(batch: &Batch<'_>) -> Result<Flat> {
    let places = batch.counts(0);
    let chosen = |row: usize| {
        let place = usize::try_from(places[row]).ok()?;
        let arg = batch.args[1..].get(place.checked_sub(1)?)?;
        text_in(arg, row).filter(|_| !batch.args[0].is_null(row))
    };
    batch.strings(0, |row, out| match chosen(row) {
        Some(text) => join(std::iter::once(text), b"", out),
        None => Ok(Written::Null),
    })
}

fn make_set_type(call: &mut Binding<'_>) -> Result<DataType> {
    let common = unite(call, 1..call.args.len())?;
    let commas = call.args.len() as u32 - 2;
    let lengths = call.args[1..].iter().map(|arg| arg.ty.text_length());
    Ok(text_result(
        lengths.fold(commas, u32::saturating_add),
        common,
    ))
}

fn make_set(batch: &Batch<'_>) -> Result<Flat> {
    let numbers = batch.values(0).exact::<i128>();
    batch.strings(0, |row, out| {
        if batch.args[0].is_null(row) {
            return Ok(Written::Null);
        }
        let members = batch.args[1..].iter().zip(0..BITS);
        let chosen = members.filter(|&(_, bit)| numbers[row] >> bit & 1 == 1);
        join(chosen.filter_map(|(arg, _)| text_in(arg, row)), b",", out)
    })
}

fn export_set_type(call: &mut Binding<'_>) -> Result<DataType> {
    let common = unite(call, 1..call.args.len().min(4))?;
    let length = |arg: &Expr| length_under(&arg.ty, common.0);
    let bit = length(&call.args[1]).max(length(&call.args[2]));
    let separator = call.args.get(3).map_or(1, length);
    let characters = bit.saturating_add(separator).saturating_mul(u64::BITS);
    Ok(text_result(
        characters.saturating_sub(separator).max(bit),
        common,
    ))
}

fn export_set(batch: &Batch<'_>) -> Result<Flat> {
    let (numbers, ons, offs) = (
        batch.values(0).exact::<i128>(),
        batch.texts(1),
        batch.texts(2),
    );
    let separators = batch.args.get(3).map(|_| batch.texts(3));
    let counts = batch.args.get(4).map(|_| batch.counts(4));
    batch.strings(0, |row, out| {
        let (on, off) = (ons.get(row), offs.get(row));
        let separator = separators.map_or(&b","[..], |separators| separators.get(row));
        // A negative count reads as a huge one.
        let count = counts
            .as_ref()
            .map_or(BITS, |counts| BITS.min(counts[row] as usize));
        // MySQL judges by the longer of the two strings.
        let most = count * (on.len().max(off.len()) + separator.len());
        if !out.make_room(most.saturating_sub(separator.len()))? {
            return Ok(Written::TooLong);
        }
        let bits = (0..count).map(|bit| {
            if numbers[row] >> bit & 1 == 1 {
                on
            } else {
                off
            }
        });
        join(bits, separator, out)
    })
}

fn find_in_set_type(call: &mut Binding<'_>) -> Result<DataType> {
    let list = call.args.remove(1);
    let is_set = matches!(list.ty, DataType::Set(_)) && list.as_column().is_some();
    let set = is_set.then(|| list.clone());
    call.args.push(Param::Text.convert(list, call.settings)?);
    let collation = compared_under(&call.args, call.name)?;
    match set {
        Some(set) => {
            convert_strictly(call, 0, call.arg_type(1).collation())?;
            call.args[1] = set;
        }
        None => convert_args(call, 2, collation)?,
    }
    Ok(LENGTH_TYPE)
}

fn find_in_set(call: &mut Call<'_>) -> Result<Kernel> {
    if let DataType::Set(members) = call.arg_type(1) {
        return find_member(members.clone());
    }
    let collation = compared_under(call.args(), "find_in_set")?;
    Kernel::total(move |batch| {
        let rows = batch.texts(0).iter().zip(batch.texts(1).iter());
        let places = rows.map(|(item, list)| place(find_item(item, list, collation)));
        places.collect::<Vec<_>>().into()
    })
}

fn find_item(item: &[u8], list: &[u8], collation: Collation) -> Option<usize> {
    let charset = collation.charset();
    // MySQL does not look through a list of fewer bytes, although it might hold an equal item.
    if list.is_empty() || charset.encoded_len(list) < charset.encoded_len(item) {
        return None;
    }
    collation.position_among(item, list.split(|&byte| byte == b','))
}

fn find_member(members: Arc<Members>) -> Result<Kernel> {
    Kernel::total(move |batch| {
        let sets = batch.values(1).exact::<i128>();
        let places = batch.texts(0).iter().zip(sets.iter()).map(|(name, set)| {
            let names = members.names.iter().map(Vec::as_slice);
            let index = members.collation.position_among(name, names);
            place(index.filter(|&index| set >> index & 1 == 1))
        });
        places.collect::<Vec<_>>().into()
    })
}

fn place(index: Option<usize>) -> i32 {
    index.map_or(0, |index| index as i32 + 1)
}
