//! The family's result types, and its kernels over whole columns.

use std::sync::Arc;

use arrow_buffer::Buffer;
use porpoise_types::{Coercibility, Collation, DataType, Result, Settings, Value};
use porpoise_vector::{Chunk, Extent, Flat, Strings};

use crate::{ColumnId, Context, Evaluator, Expr};

const TEXTS: [&str; 4] = ["Bélouga", "", "ORCA whale", "narwhal"];

fn call(name: &str, args: &[Expr]) -> Result<Expr> {
    Expr::call(name, args.to_vec(), &Settings::default())
}

fn texts(collation: Collation) -> Expr {
    Expr::column(ColumnId(0), DataType::varchar(10, collation), true)
}

fn numbers() -> Expr {
    Expr::column(ColumnId(1), DataType::INT, false)
}

fn int(number: impl Into<i128>) -> Expr {
    Expr::literal(Value::int(number), DataType::BIGINT)
}

fn literal(text: impl AsRef<[u8]>, collation: Collation) -> Expr {
    let length = collation.charset().char_count(text.as_ref()) as u32;
    let ty = super::typing::string_type(length, (collation, Coercibility::Literal));
    Expr::literal(Value::bytes(text), DataType::Text(ty))
}

fn text(text: &str) -> Expr {
    literal(text, Collation::DEFAULT)
}

/// The results for [`TEXTS`] beside the numbers -6, 1, 0 and 4, joined by commas.
fn evaluate(name: &str, args: &[Expr]) -> String {
    let expr = call(name, args).unwrap();
    let strings: Strings = TEXTS.into_iter().collect();
    let columns = vec![
        Flat::from(strings).into(),
        Flat::from(vec![-6, 1, 0, 4]).into(),
    ];
    let context = Arc::new(Context::default());
    let mut evaluator = Evaluator::new(&expr, &[ColumnId(0), ColumnId(1)], &context).unwrap();
    let results = evaluator
        .evaluate(&Chunk::new(columns, TEXTS.len()))
        .unwrap();
    let show =
        |row| porpoise_types::display::to_string(results.get(row), &expr.ty, &context.settings);
    (0..TEXTS.len()).map(show).collect::<Vec<_>>().join(",")
}

#[test]
fn kernels_give_what_mysql_gives() {
    let column = || texts(Collation::DEFAULT);
    let cases = [
        ("substring", vec![column(), numbers()], "élouga,,,whal"),
        ("substring", vec![column(), numbers(), int(2)], "él,,,wh"),
        ("substring", vec![column(), int(2), numbers()], ",,,arwh"),
        ("substring", vec![column(), int(i64::MIN)], ",,,"),
        ("left", vec![column(), int(2)], "Bé,,OR,na"),
        ("right", vec![column(), int(6)], "élouga,, whale,arwhal"),
        ("right", vec![column(), numbers()], ",,,whal"),
        (
            "concat",
            vec![text("<"), column()],
            "<Bélouga,<,<ORCA whale,<narwhal",
        ),
        ("upper", vec![column()], "BÉLOUGA,,ORCA WHALE,NARWHAL"),
        ("char_length", vec![column()], "7,0,10,7"),
        ("hex", vec![numbers()], "FFFFFFFFFFFFFFFA,1,0,4"),
        ("hex", vec![text("é")], "C3A9,C3A9,C3A9,C3A9"),
        ("like", vec![column(), text("%E%")], "1,0,1,0"),
        (
            "like",
            vec![texts(Collation::Utf8mb4Bin), text("%e%")],
            "0,0,1,0",
        ),
        ("like", vec![text("belouga"), column()], "1,0,0,0"),
        ("like", vec![column(), text("%wwhal"), text("w")], "0,0,0,1"),
    ];
    for (name, args, expected) in cases {
        assert_eq!(evaluate(name, &args), expected, "{name} {args:?}");
    }
}

#[test]
fn result_types_are_those_of_mysql() {
    let column = || texts(Collation::DEFAULT);
    let cases = [
        ("substring", vec![column(), int(3), int(20)], "varchar(8)"),
        ("substring", vec![column(), int(-3)], "varchar(3)"),
        ("substring", vec![column(), int(-30)], "varchar(0)"),
        (
            "substring",
            vec![column(), int(3_000_000_000_i64)],
            "varchar(10)",
        ),
        ("left", vec![column(), numbers()], "varchar(10)"),
        ("concat", vec![column(), text("xy")], "varchar(12)"),
        (
            "concat",
            vec![column(), texts(Collation::Binary)],
            "varbinary(50)",
        ),
        ("hex", vec![column()], "varchar(80)"),
        ("unhex", vec![column()], "varbinary(20)"),
        (
            "concat_ws",
            vec![text("--"), column(), column(), numbers()],
            "varchar(35)",
        ),
        (
            "replace",
            vec![column(), text("a"), text("bcd")],
            "varchar(20)",
        ),
        ("lpad", vec![column(), int(5), column()], "varchar(5)"),
        ("lpad", vec![column(), numbers(), column()], "longtext"),
        ("format", vec![numbers(), int(2)], "varchar(46)"),
        ("quote", vec![texts(Collation::Binary)], "varchar(22)"),
        ("to_base64", vec![column()], "varchar(56)"),
        ("from_base64", vec![column()], "varbinary(30)"),
        (
            "weight_string",
            vec![texts(Collation::Utf8mb4GeneralCi)],
            "varbinary(80)",
        ),
    ];
    for (name, args, expected) in cases {
        assert_eq!(
            call(name, &args).unwrap().ty.to_string(),
            expected,
            "{name} {args:?}"
        );
    }
}

#[test]
fn wrong_arguments_get_the_errors_of_mysql() {
    let column = || texts(Collation::DEFAULT);
    let cases = [
        ("like", vec![column(), text("a"), text("ab")], 1210),
        ("like", vec![column(), text("a"), column()], 1210),
        (
            "like",
            vec![
                texts(Collation::Utf8mb4Bin),
                texts(Collation::Utf8mb4_0900Bin),
            ],
            1267,
        ),
        (
            "concat",
            vec![column(), literal([0xFF], Collation::Binary)],
            3854,
        ),
    ];
    for (name, args, expected) in cases {
        assert_eq!(
            call(name, &args).unwrap_err().code().number,
            expected,
            "{name} {args:?}"
        );
    }
}

#[test]
fn a_concatenation_over_the_packet_limit_is_null() {
    let part = literal(vec![b'a'; 1 << 20], Collation::Binary);
    let context = Context::default();
    let result = crate::evaluate_constant(&call("concat", &vec![part; 65]).unwrap(), &context);
    assert_eq!(result, Ok(Value::Null));
    assert_eq!(context.warnings().0[0].code().number, 1301);
}

#[test]
fn results_count_against_the_memory_limit_until_the_next_chunk() {
    let pool = porpoise_memory::Pool::root(1 << 20);
    let context = Arc::new(Context::with_memory(Default::default(), &pool));
    let long = literal(vec![b'a'; 1000], Collation::DEFAULT);
    let column = Expr::column(ColumnId(0), long.ty.clone(), false);
    let joined = call("concat", &[column, long]).unwrap();
    let expr = call("upper", &[joined]).unwrap();
    let mut evaluator = Evaluator::new(&expr, &[ColumnId(0)], &context).unwrap();
    let mut evaluate = |rows| {
        let texts: Strings = std::iter::repeat_n("", rows).collect();
        let chunk = Chunk::new(vec![Flat::from(texts).into()], rows);
        evaluator.evaluate(&chunk).map(|_| pool.used())
    };
    assert_eq!(evaluate(500), Ok(500_000));
    assert_eq!(evaluate(400), Ok(400_000));
    assert_eq!(
        evaluate(600).unwrap_err().code(),
        porpoise_types::Code::OUT_OF_MEMORY
    );
}

/// Strings that follow each other in a buffer, some with gaps, so that a search of the whole
/// buffer meets text that belongs to no string or to two.
fn strings_in_one_buffer(rng: &mut fastrand::Rng, pieces: &[&str]) -> Strings {
    let (mut data, mut extents) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        data.extend(std::iter::repeat_n(b'a', rng.usize(..2)));
        let (start, most) = (data.len(), if rng.bool() { 4 } else { 50 });
        for _ in 0..rng.usize(..most) {
            data.extend(pieces[rng.usize(..pieces.len())].bytes());
        }
        extents.push(Extent::pack(start, data.len() - start));
    }
    Strings::new(extents, Buffer::from_vec(data))
}

#[test]
fn a_whole_buffer_gives_what_its_strings_do() {
    let column = || texts(Collation::DEFAULT);
    let calls = [
        ("replace", vec![column(), text("aa"), text("b")]),
        ("replace", vec![column(), text("ab"), text("abé")]),
        ("locate", vec![text("aAb"), column()]),
        ("locate", vec![text("ss"), column()]),
        ("locate", vec![text("ab"), texts(Collation::Utf8mb4Bin)]),
        ("upper", vec![column()]),
        ("substring", vec![column(), int(-3), int(2)]),
        ("concat", vec![column(), text("-"), column()]),
    ];
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..40 {
        let strings = strings_in_one_buffer(&mut rng, &["a", "A", "b", "s", "ß"][..4 + round % 2]);
        let rows = strings.len();
        let chunk = Chunk::new(vec![Flat::from(strings).into()], rows);
        for (name, args) in &calls {
            let [fast, general] = [true, false].map(|fast_paths| {
                let mut context = Context::default();
                context.fast_paths = fast_paths;
                let (expr, context) = (call(name, args).unwrap(), Arc::new(context));
                let mut evaluator = Evaluator::new(&expr, &[ColumnId(0)], &context).unwrap();
                let results = evaluator.evaluate(&chunk).unwrap();
                (0..rows)
                    .map(|row| results.get(row).to_value())
                    .collect::<Vec<_>>()
            });
            assert_eq!(fast, general, "{name} {args:?}");
        }
    }
}
