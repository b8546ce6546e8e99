//! Aggregates must give the same answers however their rows are grouped and batched.

use porpoise_types::{Collation, DataType, Lane, Settings, Value, decimal, display, i256};
use porpoise_vector::Flat;

use super::{AggregateCall, find};
use crate::{ColumnId, Context, Expr};

fn bind(name: &str, ty: &DataType) -> AggregateCall {
    let arg = Expr::column(ColumnId(0), ty.clone(), true);
    find(name)
        .unwrap()
        .bind(vec![arg], false, &Settings::default())
        .unwrap()
}

/// Aggregates each half of the rows on its own, in batches, and merges the states.
fn aggregate(call: &AggregateCall, groups: u32, rows: &[(u32, Value)]) -> Vec<Value> {
    let mut merged = call.accumulator();
    merged.grow(groups as usize);
    for half in rows.chunks(rows.len().div_ceil(2)) {
        let mut partial = call.accumulator();
        partial.grow(groups as usize);
        for batch in half.chunks(37) {
            let groups: Vec<u32> = batch.iter().map(|row| row.0).collect();
            let values = Flat::from_values(
                call.args[0].ty.lane(),
                batch.iter().map(|row| row.1.as_ref()),
            );
            partial.update(&groups, &[values]).unwrap();
        }
        merged
            .merge(&Vec::from_iter(0..groups), &partial.into_states())
            .unwrap();
    }
    let results = merged.finish(&Context::default()).unwrap();
    (0..results.len())
        .map(|row| results.get(row).to_value())
        .collect()
}

fn reference(name: &str, values: &[&Value]) -> Value {
    let exact = |value: &&Value| value.as_i128().map(i256::from_i128);
    let numbers: Vec<i256> = values.iter().filter_map(exact).collect();
    let count = i256::from(numbers.len() as i64);
    let sum = numbers.iter().copied().reduce(|a, b| a + b);
    let result = match name {
        "count" => Some(count),
        "sum" => sum,
        "avg" => sum.map(|sum| sum * decimal::pow10(9) / count),
        "min" => numbers.iter().copied().min(),
        "max" => numbers.iter().copied().max(),
        _ => values.first().and_then(exact),
    };
    result.map_or(Value::Null, Value::Exact)
}

#[test]
fn exact_aggregates_agree_with_a_plain_loop() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..120 {
        let groups = [1, 5, 64, 150][round % 4];
        let bits = [7, 31, 58, 63, 64, 127][round / 4 % 6];
        let mut row = |row| {
            // Early rows are small, so that states have to widen midway.
            let value = random.i128(..) >> (127 - if row < 50 { 7 } else { bits });
            let is_null = round >= 72 && random.bool();
            (
                random.u32(..groups),
                if is_null {
                    Value::Null
                } else {
                    Value::int(value)
                },
            )
        };
        let rows: Vec<(u32, Value)> = (0..300).map(&mut row).collect();
        for name in ["count", "sum", "avg", "min", "max", "any_value"] {
            let results = aggregate(&bind(name, &DataType::decimal(39, 0)), groups, &rows);
            for (group, result) in (0..).zip(results) {
                let own: Vec<&Value> = rows
                    .iter()
                    .filter(|row| row.0 == group)
                    .map(|row| &row.1)
                    .collect();
                assert_eq!(result, reference(name, &own), "{name} in round {round}");
            }
        }
    }
}

#[test]
fn the_earliest_of_equal_strings_wins() {
    let ty = DataType::varchar(1, Collation::DEFAULT);
    let rows = ["B", "a", "b", "Á"].map(|text| (0, Value::bytes(text)));
    for (name, expected) in [("min", "a"), ("max", "B"), ("any_value", "B")] {
        assert_eq!(
            aggregate(&bind(name, &ty), 2, &rows),
            [Value::bytes(expected), Value::Null]
        );
    }
}

#[test]
fn results_have_mysqls_types_and_digits() {
    let cases = [
        ("sum", DataType::decimal(15, 2), "decimal(37,2)", "0.05"),
        ("avg", DataType::decimal(15, 2), "decimal(19,6)", "0.016667"),
        ("avg", DataType::INT, "decimal(14,4)", "1.6667"),
        ("avg", DataType::DOUBLE, "double", "1.6666666666666667"),
        ("max", DataType::DOUBLE, "double", "2"),
    ];
    for (name, ty, result_type, expected) in cases {
        let rows = [1, 2, 2].map(|value| match ty.lane() {
            Lane::Real => (0, Value::Real(value.into())),
            _ => (0, Value::int(value)),
        });
        let call = bind(name, &ty);
        let result = &aggregate(&call, 1, &rows)[0];
        assert_eq!(call.ty.to_string(), result_type);
        assert_eq!(
            display::to_string(result.as_ref(), &call.ty, &Settings::default()),
            expected
        );
        assert_eq!(call.empty_result(&Context::default()), Ok(Value::Null));
    }
}
