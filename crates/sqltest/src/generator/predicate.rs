//! Conditions. Each can stand beside `AND` without parentheses.

use super::Generator;
use super::kind::{BINARY_TEXT, Kind, LATIN1_TEXT};
use super::scope::{Scope, Value};

pub const COMPARISONS: [&str; 7] = ["=", "<>", "<", "<=", ">", ">=", "<=>"];

const COMPOUND: &[&str] = &[
    "({test} OR {test})",
    "({test} OR {test})",
    "({test} AND {test})",
    "({test} AND {test} OR {test})",
    "({test} XOR {test})",
    "NOT ({test})",
    "({test}) IS {TRUE|NOT TRUE|FALSE|NOT FALSE|UNKNOWN|NOT UNKNOWN}",
];

const OTHERS: &[&str] = &[
    "{string} {LIKE|NOT LIKE} {'a%'|'%b%'|'_'|'%'|'A_'}",
    "{text} {REGEXP|NOT REGEXP} {'^a'|'[b-e]'}",
    "{int}",
    "{TRUE|1 = 1|FALSE|NULL}",
];

impl Generator {
    pub(super) fn predicate(&mut self, scope: &Scope) -> String {
        self.apart(|it| {
            let nested = usize::from(scope.depth > 0);
            let weights = [10, 36, 6, 8, 6, 7, 22 * nested, 40 * nested];
            let choice = it.dice.weighted(&weights);
            let kind = it.kind_in(scope);
            match choice {
                0 => it.test(scope, kind, "{subject} IS {NOT NULL|NOT NULL|NULL}"),
                2 => it.test(scope, kind, "{subject} {|NOT }BETWEEN {other} AND {other}"),
                3 => it.test(scope, kind, "{subject} {|NOT }IN ({list})"),
                4 => it.row_comparison(&scope.deeper()),
                5 => it.apply(scope, kind, OTHERS),
                6 => it.apply(scope, kind, COMPOUND),
                7 if it.grows(100) => it.subquery_test(scope),
                _ => it.test(
                    scope,
                    kind,
                    "{subject} {=|<>|<>|<>|<|<=|<=|>|>=|>=|<=>} {other}",
                ),
            }
        })
    }

    fn test(&mut self, scope: &Scope, kind: Kind, template: &str) -> String {
        let subject = self.operand(scope, kind);
        self.fill(template, Kind::Int, |it, word| match word {
            "subject" => subject.sql.clone(),
            "other" => it.comparand(scope, &subject),
            _ => {
                // A lone subquery would be taken for the list itself.
                let mut list = it.several(2, 5, |it| it.comparand(&scope.deeper(), &subject));
                list.extend(it.maybe(10, |_| "NULL".to_owned()));
                list.join(", ")
            }
        })
    }

    fn comparand(&mut self, scope: &Scope, subject: &Value) -> String {
        let kind = subject.kind.comparable(&mut self.dice);
        let operand = self.maybe(55, |it| it.operand(scope, kind).sql);
        // Comparing a column with itself is seldom of interest.
        let operand = operand.filter(|sql| !subject.sql.ends_with(sql) || self.dice.chance(10));
        operand.unwrap_or_else(|| kind.bare_literal(&mut self.dice).into())
    }

    fn row_comparison(&mut self, scope: &Scope) -> String {
        let kinds = self.several(2, 3, |it| it.kind_in(scope));
        let template = self.dice.pick(&[
            "{row} {=|<>|<|<=|>|>=|<=>} {row}",
            "{row} {|NOT }IN ({row}, {row})",
        ]);
        self.fill(template, Kind::Int, |it, _| it.row(scope, &kinds))
    }

    /// A row of operands, or a single one.
    pub(super) fn row(&mut self, scope: &Scope, kinds: &[Kind]) -> String {
        let fields = kinds.iter().map(|&kind| self.operand(scope, kind).sql);
        match &Vec::from_iter(fields)[..] {
            [single] => single.clone(),
            fields => format!("({})", fields.join(", ")),
        }
    }

    /// Compares a column of each side, mostly for equality, as joins and correlations do.
    pub(super) fn link(&mut self, left: &[Value], right: &[Value]) -> Option<String> {
        let is_mixed = self.dice.chance(20);
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
        let pairs = pairs.filter(|(a, b)| a.kind == b.kind || is_mixed && can_mix(a, b));
        let (first, second) = self.dice.pick_any(pairs)?;
        let operator = COMPARISONS[self.dice.weighted(&[30, 2, 2, 2, 2, 2, 3])];
        Some(format!("{} {operator} {}", first.sql, second.sql))
    }
}

/// Whether columns of different kinds can be compared.
fn can_mix(first: &Value, second: &Value) -> bool {
    use Kind::{Date, DateTime, Decimal, Double, Int, Text, Unsigned, Whole};
    match (first.kind, second.kind) {
        (Int | Unsigned | Whole | Decimal | Double, Int | Unsigned | Whole | Decimal | Double)
        | (Date | DateTime, Date | DateTime) => true,
        (Text(_), BINARY_TEXT | LATIN1_TEXT) => !first.is_blurred && !second.is_blurred,
        _ => false,
    }
}
