//! The expected values and types are MySQL's.

use porpoise_types::{decimal, i256};
use porpoise_vector::{Values, Width};

use super::divisor::Divisor;
use super::integers::{Product, Sum, combine};
use super::{ExactOperator, Operator, Rounding};
use crate::scalar::samples::{check, check_types};

#[test]
fn integers_fail_outside_their_type() {
    check(&[
        ("(+ big big)", "18014398509481986"),
        ("(* big big)", "error 1690"),
        ("(- ubig 1)", "18446744073709551614"),
        ("(+ ubig 1)", "error 1690"),
        ("(- uint 7)", "error 1690"),
        ("(- udec uint)", "error 1690"),
        ("(div least -1)", "error 1690"),
        ("(% least -1)", "0"),
        ("(div uint -1)", "error 1690"),
        ("(div uint -7)", "0"),
        ("(negate tiny)", "128"),
        ("(negate ubig)", "error 1690"),
        ("(abs least)", "error 1690"),
        ("(round ubig -1)", "error 1690"),
        ("(* 1e308 int)", "error 1690"),
    ]);
}

#[test]
fn quotients_keep_hidden_digits() {
    check(&[
        ("(/ int 3)", "1.6667"),
        ("(/ 2.00000 3)", "0.666666666"),
        ("(* (/ int 3) 1000000000000)", "1666666666000.0000"),
        ("(* (/ 2.0 3.0) 1000000000000)", "666666666666.66667"),
        ("(* (round (/ 2 3) 7) 1000000)", "666700.0000"),
        ("(round (/ 1 (/ 1 4000000)) 4)", "4000000.0000"),
        ("(/ wide wide)", "1.000000000000000000000000000000"),
    ]);
}

#[test]
fn division_by_zero_is_null_with_a_warning() {
    for text in [
        "(/ dec 0)",
        "(div int (- int 5))",
        "(% double 0)",
        "(div double 0)",
    ] {
        check(&[(text, "NULL warning 1365")]);
    }
}

#[test]
fn result_types() {
    check_types(&[
        ("(* (* dec (- 1 dec)) (+ 1 dec))", "decimal(47,6)"),
        ("(/ dec dec)", "decimal(21,6)"),
        ("(/ (* int int) 1)", "decimal(24,4)"),
        ("(* wide wide)", "decimal(65,30)"),
        ("(+ uint int)", "bigint unsigned"),
        ("(% int uint)", "bigint"),
        ("(+ datetime 0)", "decimal(18,3)"),
        ("(+ fixed fixed)", "double(22,3)"),
        ("(round dec 1)", "decimal(15,1)"),
        ("(negate -1)", "decimal(1,0)"),
    ]);
}

type Reference = fn(i256, i256) -> Option<i256>;

fn random_values(random: &mut fastrand::Rng, rows: usize) -> Values {
    let shift = random.u8(..128);
    let value = |_| match random.u8(..4) {
        0 => i128::MIN >> shift,
        1 => i128::MAX >> shift,
        _ => random.i128(..) >> shift,
    };
    Values::from((0..rows).map(value).collect::<Vec<_>>()).narrowed()
}

#[test]
fn every_width_agrees_with_256_bits() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let (left, right) = (random_values(&mut random, 9), random_values(&mut random, 9));
        let apply = |operator| ExactOperator::new(operator, [0, 0], 0).apply(&left, &right);
        let expected: [(Operator, Reference); 5] = [
            (Operator::Add, i256::checked_add),
            (Operator::Subtract, i256::checked_sub),
            (Operator::Multiply, i256::checked_mul),
            (Operator::IntDivide, i256::checked_div),
            (Operator::Remainder, i256::checked_rem),
        ];
        for (operator, reference) in expected {
            let outcome = apply(operator);
            for row in 0..outcome.overflow.unwrap_or(9) {
                let [a, b, result] =
                    [&left, &right, &outcome.values].map(|side| side.exact::<i256>()[row]);
                assert_eq!(
                    result,
                    reference(a, b).unwrap_or_default(),
                    "{a} {operator:?} {b}"
                );
            }
        }
    }
}

#[test]
fn reciprocals_agree_with_division() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let values = random_values(&mut random, 5);
        let by = i256::from_i128(random.i128(..) >> random.u8(63..128));
        let Some(divisor) = Divisor::new(by) else {
            continue;
        };
        let (quotients, remainders) = (
            divisor.quotients(&values, Rounding::TowardZero).unwrap(),
            divisor.remainders(&values).unwrap(),
        );
        for (row, &value) in values.exact::<i256>().iter().enumerate() {
            assert_eq!(quotients.exact::<i256>()[row], value / by, "{value} / {by}");
            assert_eq!(
                remainders.exact::<i256>()[row],
                value % by,
                "{value} % {by}"
            );
        }
    }
}

#[test]
fn digits_are_dropped_alike_in_every_width() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let (values, digits) = (random_values(&mut random, 3), random.u8(..24));
        let unit = decimal::pow10(digits);
        let [nearest, cut, down, up] = [
            Rounding::Nearest,
            Rounding::TowardZero,
            Rounding::Down,
            Rounding::Up,
        ]
        .map(|rounding| rounding.drop_digits(&values, digits));
        for (row, &value) in values.exact::<i256>().iter().enumerate() {
            let found = [&nearest, &cut, &down, &up].map(|results| results.exact::<i256>()[row]);
            let (quotient, step) = (value / unit, (value % unit).signum());
            let expected = [
                decimal::rescale(value, digits, 0).unwrap(),
                quotient,
                quotient + step.min(i256::ZERO),
                quotient + step.max(i256::ZERO),
            ];
            assert_eq!(found, expected, "{value} by {digits} digits");
        }
    }
}

#[test]
fn small_values_stay_narrow() {
    let (cents, rate) = (
        Values::from(vec![10_000_000_i64, -5]),
        Values::from(vec![100_i64, 95]),
    );
    let product = combine::<Product>(&cents, &rate).unwrap();
    assert_eq!(
        combine::<Product>(&product, &rate).unwrap().width(),
        Width::I64
    );
    let most = Values::from(vec![i64::MAX]);
    assert_eq!(combine::<Sum>(&most, &most).unwrap().width(), Width::I128);
}

#[test]
fn an_overflow_names_its_expression_and_place() {
    use porpoise_types::{DataType, Settings, Span, Value};

    use crate::{ColumnId, Context, Expr, evaluate_constant};

    let big = Expr::column(ColumnId(0), DataType::BIGINT, false);
    let one = Expr::literal(Value::int(1), DataType::BIGINT);
    let plain = Expr::call("+", vec![big, one], &Settings::default()).unwrap();
    let span = Some(Span { start: 7, end: 12 });
    let mut sum = plain.clone().written_at(span, &|_| "t.big".to_owned());
    assert_eq!(sum, plain);

    sum.substitute(&|_| Some(Expr::literal(Value::int(i64::MAX), DataType::BIGINT)));
    let error = evaluate_constant(&sum, &Context::default()).unwrap_err();
    assert_eq!(
        error.message(),
        "BIGINT value is out of range in '(t.big + 1)'"
    );
    assert_eq!(error.span(), span);
}
