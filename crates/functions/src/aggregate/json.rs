//! JSON_ARRAYAGG and JSON_OBJECTAGG. Each row is first made an array or an object of its own.

use porpoise_types::json::MemberSorter;
use porpoise_types::{DataType, Result};
use porpoise_vector::Flat;

use super::lists::Lists;
use super::rows::without_nulls;
use super::{Accumulator, AggregateFunction};
use crate::declare::Binding;
use crate::{Context, Expr};

pub const JSON_ARRAYAGG: AggregateFunction = AggregateFunction {
    name: "json_arrayagg",
    returns: |call| wrap("json_array", call),
    accumulator: |_| Box::new(Documents::default()),
    nullable: true,
    description: "An array of the values, NULLs included, in the order of the rows.",
};

pub const JSON_OBJECTAGG: AggregateFunction = AggregateFunction {
    name: "json_objectagg",
    returns: |call| wrap("json_object", call),
    description: "An object of keys and values. Of equal keys the last stays.",
    ..JSON_ARRAYAGG
};

fn wrap(function: &str, call: &mut Binding<'_>) -> Result<DataType> {
    call.args = vec![Expr::call(
        function,
        std::mem::take(&mut call.args),
        call.settings,
    )?];
    Ok(DataType::Json)
}

/// A state is a whole array or object, though its members are not in order yet.
#[derive(Default)]
struct Documents(Lists);

impl Accumulator for Documents {
    fn grow(&mut self, groups: usize) {
        self.0.grow(groups);
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let (groups, documents) = without_nulls(groups, &args[0]);
        let mut rows = groups.iter().zip(documents.strings().iter());
        rows.try_for_each(|(&group, document)| self.0.change(group, |list| join(list, document)))
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        self.update(groups, states)
    }

    fn is_list(&self) -> bool {
        true
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        self.0.into_states()
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        let mut sorter = MemberSorter::default();
        self.0.finish(|list, out| {
            let start = out.len();
            out.extend_from_slice(list);
            if list.starts_with(b"{") {
                sorter.sort(out, start);
            }
            Ok(())
        })
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

fn join(list: &mut Vec<u8>, document: &[u8]) {
    let Some((&opening, rest)) = document.split_first() else {
        return;
    };
    match list.pop() {
        Some(_closing) => list.extend_from_slice(b", "),
        None => list.push(opening),
    }
    list.extend_from_slice(rest);
}
