//! The FROM clause.

use super::Generator;
use super::query::Place;
use super::scope::{Scope, Table, Value};

/// More would make products too large for a plan without optimization.
const MOST_TABLES: usize = 4;

pub struct Relation {
    pub sql: String,
    /// With qualified names.
    pub columns: Vec<Value>,
    /// What `*` stands for, with unqualified names.
    star: Vec<Value>,
    /// Columns in which no two rows are equal.
    pub key: Option<Vec<String>>,
    /// Whether it is one table, and that its primary key.
    pub has_primary_key: bool,
    tables: usize,
}

impl Relation {
    pub fn of(table: &Table, sql: String, alias: &str) -> Relation {
        let qualified = |name: &String| format!("{alias}.{name}");
        let columns = table.columns.iter();
        Relation {
            sql,
            columns: columns.map(|it| it.called(qualified(&it.sql))).collect(),
            star: table.columns.clone(),
            key: (table.key.as_ref()).map(|key| key.iter().map(qualified).collect()),
            has_primary_key: table.has_primary_key,
            tables: 1,
        }
    }

    /// The columns that need no qualifier.
    pub fn unambiguous(&self) -> Vec<Value> {
        let columns = self.star.iter().filter(|it| self.count(&it.sql) == 1);
        columns.cloned().collect()
    }

    fn count(&self, name: &str) -> usize {
        self.star.iter().filter(|it| it.sql == name).count()
    }

    fn operand(&self) -> String {
        match self.tables {
            1 => self.sql.clone(),
            _ => format!("({})", self.sql),
        }
    }

    /// The columns of `merged` appear once in the result.
    fn joined(self, mut right: Relation, sql: String, merged: &[String]) -> Relation {
        right.star.retain(|column| !merged.contains(&column.sql));
        Relation {
            sql,
            columns: [self.columns, right.columns].concat(),
            star: [self.star, right.star].concat(),
            key: self.key.zip(right.key).map(|(a, b)| [a, b].concat()),
            has_primary_key: false,
            tables: self.tables + right.tables,
        }
    }
}

impl Generator {
    pub(super) fn from(&mut self, around: &Scope) -> Relation {
        self.apart(|it| {
            let left = it.joins(around, MOST_TABLES);
            if left.tables > 2 || !it.grows(8) {
                return left;
            }
            let right = it.right_operand(around, &left, true, 1);
            let sql = format!("{}, {}", left.sql, right.sql);
            left.joined(right, sql, &[])
        })
    }

    pub(super) fn named_table(&mut self) -> Relation {
        let weights = Vec::from_iter(self.tables.iter().map(|table| table.weight));
        let table = self.tables[self.dice.weighted(&weights)].clone();
        let alias = self.name("t");
        Relation::of(&table, format!("{} {alias}", table.name), &alias)
    }

    fn joins(&mut self, around: &Scope, most: usize) -> Relation {
        let mut relation = self.apart(|it| match it.grows(15) {
            true => it.derived_table(around, ""),
            false => it.named_table(),
        });
        for percent in [40, 15, 5] {
            relation = self.apart(|it| match relation.tables < most && it.grows(percent) {
                true => it.join(around, relation, most),
                false => relation,
            });
        }
        relation
    }

    fn derived_table(&mut self, around: &Scope, prefix: &str) -> Relation {
        let kinds = self.table_kinds();
        let query = self.query(around, &kinds, Place::Table);
        let alias = self.name("t");
        let sql = format!("{prefix}({}) {alias}", query.sql);
        let (query, names) = self.maybe_renamed(query);
        Relation::of(&query.into_table(alias.clone()), sql + &names, &alias)
    }

    fn right_operand(
        &mut self,
        around: &Scope,
        left: &Relation,
        may_be_lateral: bool,
        most: usize,
    ) -> Relation {
        self.apart(|it| {
            if it.dice.chance(20) && may_be_lateral {
                let beside = around.with_columns(left.columns.clone());
                it.derived_table(&beside.around_subquery(), "LATERAL ")
            } else {
                it.joins(around, most)
            }
        })
    }

    fn join(&mut self, around: &Scope, left: Relation, most: usize) -> Relation {
        let kinds = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "STRAIGHT_JOIN"];
        let kind = kinds[self.dice.weighted(&[35, 45, 17, 3])];
        let right = self.right_operand(around, &left, kind != "RIGHT JOIN", most - left.tables);
        let (first, second) = (left.sql.clone(), right.operand());

        let shared = left.star.iter().map(|column| column.sql.clone());
        let mut shared: Vec<String> = shared.filter(|name| right.count(name) > 0).collect();
        let is_clear = |name: &String| left.count(name) == 1 && right.count(name) == 1;
        let sql = match self.dice.weighted(&[75, 13, 6, 6]) {
            1 if shared.iter().any(is_clear) => {
                shared.retain(is_clear);
                self.dice.shuffle(&mut shared);
                shared.truncate(1 + self.dice.weighted(&[3, 1]));
                format!("{first} {kind} {second} USING ({})", shared.join(", "))
            }
            2 if shared.iter().all(is_clear) && kind != "STRAIGHT_JOIN" => {
                format!("{first} NATURAL {kind} {second}")
            }
            choice => {
                shared.clear();
                match choice {
                    // Without parentheses, a later ON would be taken for this join's.
                    3 => format!("({first} CROSS JOIN {second})"),
                    _ => format!(
                        "{first} {kind} {second} ON {}",
                        self.on(around, &left, &right)
                    ),
                }
            }
        };
        left.joined(right, sql, &shared)
    }

    fn on(&mut self, around: &Scope, left: &Relation, right: &Relation) -> String {
        let scope = around.with_columns([&left.columns[..], &right.columns].concat());
        let link = |it: &mut Self| it.link(&left.columns, &right.columns);
        let links = [self.maybe(90, link), self.maybe(10, link)];
        let mut conditions = Vec::from_iter(links.into_iter().flatten().flatten());
        conditions.extend(self.maybe(30, |it| it.predicate(&scope)));
        if conditions.is_empty() {
            return "TRUE".into();
        }
        conditions.join(self.dice.pick(&[" AND ", " AND ", " AND ", " OR "]))
    }
}
