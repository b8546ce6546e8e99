//! Scalar expressions, made from templates.
//!
//! In a template, `{int}`, `{text}` and so on stand for an expression of that kind, `{same}` for
//! one of the template's own, `{test}` for a predicate, and `{a|b}` for one of the alternatives.
//! A leading `~` marks a template that returns any one of several equal values.

use super::Generator;
use super::kind::{Kind, TEXT, TEXTS};
use super::scope::{Scope, Value};

const OF_ANY_KIND: &[&str] = &[
    "COALESCE({same}, {same})",
    "IFNULL({same}, {same})",
    "NULLIF({same}, {same})",
    "IF({test}, {same}, {same})",
    "IF({test}, NULL, {same})",
    "CASE WHEN {test} THEN {same} END",
    "CASE WHEN {test} THEN {same} WHEN {test} THEN {same} ELSE {same} END",
    "CASE {int} WHEN {int} THEN {same} WHEN 2 THEN {same} ELSE {same} END",
    "~{GREATEST|LEAST}({same}, {same})",
];

/// The first of each kind makes it from an integer, for where there is no column of it.
fn templates(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Int => &[
            "({int} + {1|2|-1})",
            "({int} {+|-|*} {int})",
            "({int} {DIV|%} NULLIF({int}, 0))",
            "({int} % {2|3})",
            "{ABS|SIGN|-}({int})",
            "({test})",
            "SIGN({decimal})",
            "CAST({unsigned} % 100 AS SIGNED)",
            "CAST({decimal} % 100 AS SIGNED)",
            "{LENGTH|CHAR_LENGTH|ASCII}({string})",
            "LOCATE({'a'|'b'}, {string})",
            "STRCMP({text}, {text})",
            "FIELD({enum}, 'mid', 'high')",
            "{MONTH|DAYOFMONTH|QUARTER|WEEKDAY}({date})",
            "EXTRACT({YEAR|DAY|HOUR} FROM {datetime})",
            "{HOUR|MINUTE}({time})",
            "(DATEDIFF({date}, {date}) % 100)",
            "TIMESTAMPDIFF({MONTH|YEAR}, {datetime}, {datetime})",
        ],
        Kind::Unsigned => &[
            "CAST(ABS({int}) AS UNSIGNED)",
            "({same} {&|^} {same})",
            "({same} {%|DIV} NULLIF({same}, 0))",
            "({same} >> {1|2|62})",
        ],
        Kind::Whole => &[
            "CAST({int} AS DECIMAL(20))",
            "({same} {+|-|*} {int})",
            "({same} {+|-} {unsigned})",
            "ROUND({decimal})",
        ],
        Kind::Decimal => &[
            "({int} * 0.50)",
            "({same} {+|-} {same})",
            "({same} % NULLIF({same}, 0))",
            "({same} {+|-|*} {int})",
            "({whole} + 0.25)",
            "{ROUND|TRUNCATE}({same} {*|/} NULLIF({same}, 0), 2)",
            "ROUND({int} / NULLIF({int}, 0), 2)",
            "{ABS|-}({same})",
            "CAST({double} AS DECIMAL(20,2))",
        ],
        // Adding 0 turns -0 into 0.
        Kind::Double => &[
            "({int} * 0.5e0)",
            "({same} {+|-} {same})",
            "({same} + {int})",
            "({same} * {2|-1|0.5e0|3} + 0)",
            "({FLOOR|CEIL|ROUND|ABS}({same}) + 0)",
            "CAST({int} AS DOUBLE)",
        ],
        Kind::Text(_) => &[
            "{collated}",
            "CONCAT({same}, {same})",
            "CONCAT({same}, {literal})",
            "CONCAT_WS('-', {same}, {same})",
            "{UPPER|LOWER|TRIM|REVERSE}({same})",
            "{LEFT|RIGHT|SUBSTRING}({same}, {1|2})",
            "SUBSTRING({same}, {int}, 2)",
            "REPLACE({same}, 'a', {literal})",
            "{LPAD|RPAD}({same}, 3, 'b')",
            "{converted}",
        ],
        Kind::Enum => &["ELT({int}, 'low', 'mid', 'high')"],
        Kind::Date => &[
            "(DATE '2024-01-01' + INTERVAL ({int} % 50) DAY)",
            "({same} {+|-} INTERVAL {1|2} {DAY|MONTH|YEAR})",
            "LAST_DAY({same})",
            "DATE({datetime})",
        ],
        Kind::DateTime => &[
            "(TIMESTAMP '2024-01-01 10:30:00' + INTERVAL ({int} % 50) DAY)",
            "({same} {+|-} INTERVAL {1|30} {MINUTE|HOUR|DAY})",
            "CAST({date} AS DATETIME)",
        ],
        Kind::Time => &[
            "SEC_TO_TIME({int} % 20 * 1800)",
            "TIME({datetime})",
            "{ADDTIME|SUBTIME|TIMEDIFF}({same}, {same})",
        ],
        Kind::Opaque => &[
            "({int} / {int})",
            "({decimal} {*|/} {decimal})",
            "({double} / {double})",
            "SQRT({int})",
            "YEAR({date})",
            "JSON_ARRAY({int}, {string}, {date})",
            "JSON_OBJECT('k', {decimal})",
        ],
    }
}

const AS_TEXT: &[&str] = &[
    "{string}",
    "{enum}",
    "{decimal}",
    "{date}",
    "DATE_FORMAT({datetime}, '%b %e')",
];

impl Generator {
    /// An expression that is not blurred.
    pub(super) fn expr(&mut self, scope: &Scope, kind: Kind) -> String {
        self.apart(|it| {
            let when = |allowed: bool, weight| if allowed { weight } else { 0 };
            let (nests, compares) = (scope.depth > 0, kind != Kind::Opaque);
            let choice = it.dice.weighted(&[
                50,
                when(nests, 22),
                when(nests && compares, 10),
                when(nests && compares, 12),
                when(scope.rows.is_some(), 70),
                when(scope.windows.is_some(), 70),
            ]);
            match choice {
                1 => it.apply(scope, kind, templates(kind)),
                2 => it.apply(scope, kind, OF_ANY_KIND),
                3 if it.grows(100) => it.scalar_subquery(scope, kind),
                4 => it.aggregate(scope, kind),
                5 => it.window_call(scope, kind),
                _ => it.leaf(scope, kind),
            }
        })
    }

    /// An expression for a use that cannot tell equal values apart.
    pub(super) fn operand(&mut self, scope: &Scope, kind: Kind) -> Value {
        let is_plain = scope.rows.is_none() && scope.windows.is_none();
        let computed = self.maybe(if is_plain { 55 } else { 80 }, |it| it.expr(scope, kind));
        self.apart(|it| match computed {
            Some(sql) => Value::new(sql, kind),
            None => (it.column_of(scope, kind))
                .unwrap_or_else(|| Value::new(it.leaf(scope, kind), kind)),
        })
    }

    /// A column or an expression to group or sort by. It is no constant, which could be a position.
    pub(super) fn key(&mut self, scope: &Scope) -> Value {
        let column = self.dice.pick(&scope.own);
        let computed = self.maybe(30, |it| it.expr(scope, column.kind));
        let computed = computed.filter(|sql| scope.is_read_by(sql));
        computed.map_or(column.clone(), |sql| Value::new(sql, column.kind))
    }

    /// Mostly the kind of a column that is at hand.
    pub(super) fn kind_in(&mut self, scope: &Scope) -> Kind {
        let column = self.dice.pick_any(&scope.own);
        match (column, self.dice.chance(20)) {
            (Some(column), false) => column.kind,
            _ => Kind::random(&mut self.dice),
        }
    }

    fn leaf(&mut self, scope: &Scope, kind: Kind) -> String {
        let is_literal = self.dice.chance(12);
        match self.column_of(scope, kind) {
            Some(column) if !is_literal => column.sharp(),
            None if kind != Kind::Int && self.dice.chance(75) => {
                let flat = Scope {
                    depth: 0,
                    ..scope.clone()
                };
                self.apply(&flat, kind, &templates(kind)[..1])
            }
            _ => kind.literal(&mut self.dice),
        }
    }

    fn column_of(&mut self, scope: &Scope, kind: Kind) -> Option<Value> {
        let sources = [
            &scope.own,
            &scope.bare,
            &scope.outer,
            &scope.outer_aggregates,
        ];
        let preferred = sources[self.dice.weighted(&[55, 20, 17, 8])];
        let fitting = |columns: &[Value]| -> Vec<Value> {
            let fitting = columns.iter().filter(|column| column.kind == kind);
            fitting.cloned().collect()
        };
        let found = [preferred, &scope.own, &scope.outer].map(|it| fitting(it));
        let columns = found.into_iter().find(|columns| !columns.is_empty());
        self.dice.pick_any(columns.unwrap_or_default())
    }

    /// Fills in one of the templates.
    pub(super) fn apply(&mut self, scope: &Scope, kind: Kind, templates: &[&str]) -> String {
        let (template, scope) = (self.dice.pick(templates), scope.deeper());
        self.fill(template, kind, |it, word| it.hole(&scope, kind, word))
    }

    pub(super) fn fill(
        &mut self,
        template: &str,
        kind: Kind,
        mut hole: impl FnMut(&mut Self, &str) -> String,
    ) -> String {
        let mut sql = String::new();
        for (position, part) in template.split(['{', '}']).enumerate() {
            if position % 2 == 0 {
                sql += part;
            } else if part.contains('|') {
                sql += self.dice.pick(&Vec::from_iter(part.split('|')));
            } else {
                sql += &self.apart(|it| hole(it, part));
            }
        }
        match sql.strip_prefix('~') {
            Some(blurred) => kind.canonical(blurred),
            None => sql,
        }
    }

    pub(super) fn hole(&mut self, scope: &Scope, same: Kind, word: &str) -> String {
        let kind = match word {
            "test" => return self.predicate(scope),
            "literal" => return same.bare_literal(&mut self.dice).into(),
            "collated" => return same.collate(&self.expr(scope, Kind::Int)),
            "converted" => return same.collate(&self.apply(scope, same, AS_TEXT)),
            "same" => same,
            "int" => Kind::Int,
            "unsigned" => Kind::Unsigned,
            "whole" => Kind::Whole,
            "decimal" => Kind::Decimal,
            "double" => Kind::Double,
            "text" => TEXT,
            "string" => self.dice.pick(&TEXTS),
            "enum" => Kind::Enum,
            "date" => Kind::Date,
            "datetime" => Kind::DateTime,
            "time" => Kind::Time,
            _ => unreachable!("a template has the unknown word {word}"),
        };
        self.expr(scope, kind)
    }
}
