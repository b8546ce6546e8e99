//! Aggregates. In their templates `{over}` is where a window goes, and `{distinct}` is left out
//! if there is one.

use super::Generator;
use super::kind::Kind;
use super::scope::{Scope, Value};

const EXTREME: &str = "~{MIN|MAX}({same}){over}";

pub fn templates(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Int => &[
            "COUNT(*){over}",
            "COUNT({distinct}{any}){over}",
            "COUNT({distinct}{any}){over}",
            EXTREME,
            EXTREME,
            "JSON_LENGTH(JSON_ARRAYAGG({int}){over})",
        ],
        Kind::Unsigned => &[
            EXTREME,
            "{BIT_AND|BIT_OR|BIT_XOR}({same}){over}",
            "{BIT_AND|BIT_OR|BIT_XOR}({int}){over}",
        ],
        Kind::Whole => &[
            "SUM({distinct}{int}){over}",
            "SUM({distinct}{int}){over}",
            "SUM({distinct}{unsigned}){over}",
            "SUM({test}){over}",
            EXTREME,
        ],
        // A variance's last bits depend on the order of rows. The addend keeps it off a tie.
        Kind::Decimal => &[
            "SUM({distinct}{same}){over}",
            "ROUND(AVG({distinct}{same}){over}, 2)",
            "ROUND(AVG({distinct}{int}){over}, 2)",
            EXTREME,
            "CAST({VAR_POP|VAR_SAMP|VARIANCE}({int} % 100){over} + 1.37e-5 AS DECIMAL(20,2))",
            "CAST({STDDEV_POP|STDDEV_SAMP|STD}({double}){over} + 1.37e-5 AS DECIMAL(20,2))",
        ],
        Kind::Double => &["SUM({distinct}{same}){over}", EXTREME],
        Kind::Opaque => &[
            "AVG({distinct}{int}){over}",
            "AVG({distinct}{decimal}){over}",
            "AVG({distinct}{double}){over}",
            "JSON_OBJECTAGG({entry}){over}",
        ],
        _ => &[EXTREME],
    }
}

impl Generator {
    /// `scope` must allow aggregates.
    pub(super) fn aggregate(&mut self, scope: &Scope, kind: Kind) -> String {
        let rows = scope.rows.as_deref().unwrap_or(scope);
        // An aggregate that reads only outer columns would belong to the outer query.
        let sql = self.apart(|it| it.aggregate_of(rows, kind));
        if rows.is_read_by(&sql) {
            return sql;
        }
        let uncorrelated = Scope::default().with_columns(rows.own.clone());
        self.apart(|it| it.aggregate_of(&uncorrelated, kind))
    }

    fn aggregate_of(&mut self, rows: &Scope, kind: Kind) -> String {
        let rows = rows.deeper();
        match (kind, self.dice.below(10)) {
            (Kind::Text(_), 5..) => self.group_concat(&rows, kind),
            (Kind::Int, 9) => format!("COUNT(DISTINCT {}, {})", self.any(&rows), self.any(&rows)),
            _ => {
                let template = self.dice.pick(templates(kind));
                self.aggregate_call(&rows, kind, template, "")
            }
        }
    }

    pub(super) fn aggregate_call(
        &mut self,
        rows: &Scope,
        kind: Kind,
        template: &str,
        over: &str,
    ) -> String {
        self.fill(template, kind, |it, word| match word {
            "over" => over.into(),
            "distinct" if over.is_empty() && it.dice.chance(30) => "DISTINCT ".into(),
            "distinct" => String::new(),
            "any" => it.any(rows),
            // It does not matter which of a key's values wins.
            "entry" => format!("COALESCE({0}, 'none'), {0}", it.expr(rows, Kind::Int)),
            _ => it.hole(rows, kind, word),
        })
    }

    fn any(&mut self, rows: &Scope) -> String {
        let kind = self.kind_in(rows);
        self.operand(rows, kind).sql
    }

    fn group_concat(&mut self, rows: &Scope, kind: Kind) -> String {
        let value = Value::new(self.expr(rows, kind), kind);
        let mut keys = Vec::new();
        let argument = if self.dice.chance(30) {
            keys.push(kind.canonical(&value.sql));
            format!("DISTINCT {}", keys[0])
        } else {
            // MySQL sorts NULL as zero here, a fault of its own, so NULLs are set apart first.
            if let Some(Value { sql, .. }) = self.maybe(50, |it| it.key(rows)) {
                keys.extend([format!("ISNULL({sql})"), sql]);
            }
            keys.extend(value.sort_keys());
            value.sql
        };
        let separator = self.dice.pick(&["", " SEPARATOR '-'", " SEPARATOR ''"]);
        let order = self.order_by(keys);
        format!("GROUP_CONCAT({argument}{order}{separator})")
    }
}
