//! Every loop must agree with the conversion of single values.

use porpoise_types::temporal::{Date, DateTime};
use porpoise_types::{Collation, DecimalType, Settings, Value, decimal, i256};

use super::*;
use crate::{ColumnId, Context, Expr};

fn random_value(ty: &DataType, random: &mut fastrand::Rng) -> Value {
    let bits = random.i128(..) >> random.u8(..128);
    match ty {
        DataType::Int(ty) => Value::int(bits.clamp(ty.range().0, ty.range().1)),
        DataType::Decimal(ty) => {
            let limit = decimal::pow10(ty.precision - ty.scale + ty.held) - i256::ONE;
            Value::Exact(i256::from_i128(bits).clamp(-limit, limit))
        }
        DataType::Date => Value::int(
            Date::from_epoch_days(random.i32(..20_000).max(0))
                .unwrap()
                .0,
        ),
        _ => Value::int(
            DateTime::from_epoch_micros(random.i64(0..1 << 50))
                .unwrap()
                .0,
        ),
    }
}

fn check(from: &DataType, to: &DataType, values: &[Value]) {
    let (settings, context) = (Settings::default(), Context::default());
    let expr = Expr::column(ColumnId(0), from.clone(), false)
        .cast(to)
        .unwrap();
    let kernel = kernel(&mut Call {
        expr: &expr,
        settings: &settings,
        fast_paths: true,
        context: &context,
        taken: vec![false],
    })
    .unwrap();
    let args = [Flat::from_values(
        from.lane(),
        values.iter().map(Value::as_ref),
    )];
    let results = (kernel.run)(&Batch {
        function: "cast",
        args: &args,
        rows: values.len(),
        context: &context,
        memory: &crate::eval::TextMemory::new(&context.memory),
    })
    .unwrap();

    let mut warnings = 0_u64;
    for (row, value) in values.iter().enumerate() {
        let expected = convert::cast(value.as_ref(), from, to, &settings, &mut |_| warnings += 1);
        assert_eq!(
            results.get(row),
            expected.unwrap().as_ref(),
            "{value:?}: {from} to {to}"
        );
    }
    // A column's text with no number in it draws a second warning as a DECIMAL.
    if matches!(to, DataType::Decimal(_)) {
        let texts = values.iter().filter_map(Value::as_bytes);
        warnings += texts
            .filter(|it| NumberText::scan(it).text.is_empty())
            .count() as u64;
    }
    assert_eq!(context.warnings().1, warnings, "{from} to {to}");
    assert!(!kernel.total || warnings == 0, "{from} to {to}");
}

#[test]
fn plain_and_awkward_text_reads_as_in_single_conversions() {
    let texts = "0|-0|7|-12|+3| 4|4 |4x||-|.|1.|.5|-0.005|99.995|1e2|1e999|inf|-nan|\
        999999999999999999|9999999999999999999|123456789012345678.123456789012345678|\
        2024-02-29|2023-02-29|2024-00-01|0000-01-01|2024-02-29 23:59:59|2024-02-29 24:00:00|\
        2024-02-29 23:59:59.5|2024-02-29 23:59:59.9999|2024-02-29 23:59:59.|2024-02-29T01:02:03";
    let values: Vec<Value> = texts.split('|').map(Value::bytes).collect();
    for to in [
        DataType::BIGINT,
        DataType::UNSIGNED_BIGINT,
        DataType::DOUBLE,
        DataType::decimal(4, 2),
        DataType::decimal(65, 30),
        DataType::Date,
        DataType::DateTime(0),
        DataType::DateTime(3),
    ] {
        check(&DataType::varchar(40, Collation::DEFAULT), &to, &values);
    }
}

#[test]
fn loops_agree_with_single_conversions() {
    let sources = [
        DataType::INT,
        DataType::BIGINT,
        DataType::UNSIGNED_BIGINT,
        DataType::decimal(2, 1),
        DataType::decimal(15, 2),
        DataType::decimal(14, 13),
        DataType::decimal(65, 30),
        DataType::Decimal(DecimalType {
            held: 9,
            ..DecimalType::new(19, 4)
        }),
        DataType::Date,
        DataType::DateTime(6),
    ];
    let others = [
        DataType::DOUBLE,
        DataType::Time(0),
        DataType::varchar(20, Collation::DEFAULT),
        DataType::varchar(80, Collation::DEFAULT),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for from in &sources {
        for to in sources.iter().chain(&others).filter(|&to| to != from) {
            for _ in 0..100 {
                let values = [(); 2].map(|()| random_value(from, &mut random));
                check(from, to, &values);
            }
        }
    }
}
