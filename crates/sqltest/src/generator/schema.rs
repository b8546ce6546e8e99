//! Tables, their rows, and views.

use std::collections::HashSet;

use super::Generator;
use super::dice::Dice;
use super::kind::{Kind, TEXTS};
use super::query::Place;
use super::scope::{Scope, Table, Value};

const TABLES: usize = 5;
const VIEWS: usize = 2;
const ROW_COUNTS: [usize; 16] = [0, 1, 3, 5, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 12, 12];

const INTEGERS: &[&str] = &["INT", "TINYINT", "SMALLINT", "MEDIUMINT", "BIGINT"];
const STRINGS: &[&str] = &["VARCHAR(10)", "VARCHAR(20)", "CHAR(5)", "TEXT"];

/// The percentage of tables that have each column, its name, and the types it can have.
/// A name has the same kind in all tables, for `NATURAL` and `USING`.
const COLUMNS: [(usize, &str, Kind, &[&str]); 15] = [
    (100, "i", Kind::Int, INTEGERS),
    (80, "j", Kind::Int, INTEGERS),
    (70, "u", Kind::Unsigned, &["BIGINT UNSIGNED"]),
    (50, "w", Kind::Whole, &["DECIMAL(5)", "DECIMAL(25)"]),
    (80, "d", Kind::Decimal, &["DECIMAL(6,2)", "DECIMAL(22,2)"]),
    (70, "f", Kind::Double, &["DOUBLE"]),
    (90, "s", TEXTS[0], STRINGS),
    (30, "sb", TEXTS[1], STRINGS),
    (30, "sl", TEXTS[2], STRINGS),
    (30, "sg", TEXTS[3], STRINGS),
    (30, "sc", TEXTS[4], STRINGS),
    (60, "e", Kind::Enum, &["ENUM('low', 'mid', 'high')"]),
    (70, "dd", Kind::Date, &["DATE"]),
    (60, "dt", Kind::DateTime, &["DATETIME", "TIMESTAMP"]),
    (50, "tm", Kind::Time, &["TIME"]),
];

pub struct Schema {
    /// What creates and fills the tables, and creates the views.
    pub statements: Vec<String>,
    pub(super) seed: u64,
    pub(super) tables: Vec<Table>,
}

impl Schema {
    pub fn new(seed: u64) -> Schema {
        let mut generator = Generator::new(Dice::new(seed, HashSet::new()), Vec::new());
        let mut statements = Vec::new();
        for number in 0..TABLES {
            statements.extend(generator.create_table(format!("tab{number}")));
        }
        // Beyond the names that a query gives, so that none is ambiguous.
        generator.names_given = 900;
        for number in 0..VIEWS {
            statements.push(generator.create_view(format!("view{number}")));
        }
        Schema {
            statements,
            seed,
            tables: generator.tables,
        }
    }

    /// The statements that `sql` depends on.
    pub fn statements_for<'a>(&'a self, sql: &'a str) -> Vec<&'a str> {
        let mut needed = vec![sql];
        for statement in self.statements.iter().rev() {
            let name = statement.split(' ').nth(2).unwrap_or_default();
            if needed.iter().any(|later| later.contains(name)) {
                needed.push(statement);
            }
        }
        needed.into_iter().skip(1).rev().collect()
    }
}

struct Column {
    value: Value,
    definition: String,
    cells: Vec<String>,
}

impl Generator {
    fn create_table(&mut self, name: String) -> Vec<String> {
        let rows = self.dice.pick(&ROW_COUNTS);
        let mut columns = Vec::from_iter(self.maybe(80, |it| it.id_column(rows)));
        let key = columns.first().map(|id| vec![id.value.sql.clone()]);
        // A narrow table has rows in common with others in a NATURAL join.
        let is_narrow = self.dice.chance(15);
        for &(percent, name, kind, types) in &COLUMNS[..if is_narrow { 2 } else { COLUMNS.len() }] {
            columns.extend(self.maybe(percent, |it| it.column(name, kind, types, rows)));
        }
        let mut definitions: Vec<_> = columns.iter().map(|it| it.definition.clone()).collect();
        definitions.extend(self.maybe(25, |_| "KEY (i)".to_owned()));

        let mut statements = vec![format!("CREATE TABLE {name} ({})", definitions.join(", "))];
        let mut tuples = Vec::new();
        for row in 0..rows {
            let repeats = key.is_none() && self.dice.chance(25);
            let row = if repeats { row / 2 } else { row };
            let cells: Vec<&str> = columns.iter().map(|it| &*it.cells[row]).collect();
            tuples.push(format!("({})", cells.join(", ")));
        }
        if rows > 0 {
            statements.push(format!("INSERT INTO {name} VALUES {}", tuples.join(", ")));
        }
        self.tables.push(Table {
            name,
            key,
            weight: if rows < 2 { 1 } else { 6 },
            has_primary_key: definitions[0].ends_with("PRIMARY KEY"),
            columns: columns.into_iter().map(|column| column.value).collect(),
        });
        statements
    }

    fn id_column(&mut self, rows: usize) -> Column {
        let constraints = [
            " PRIMARY KEY",
            " PRIMARY KEY",
            " NOT NULL UNIQUE",
            " UNIQUE",
            "",
        ];
        let mut cells: Vec<String> = (0..rows).map(|id| id.to_string()).collect();
        self.dice.shuffle(&mut cells);
        Column {
            value: Value::new("id".into(), Kind::Int),
            definition: format!("id INT{}", self.dice.pick(&constraints)),
            cells,
        }
    }

    fn column(&mut self, name: &str, kind: Kind, types: &[&str], rows: usize) -> Column {
        let mut definition = format!("{name} {}", self.dice.pick(types));
        if let Kind::Text(collation) = kind {
            definition += &format!(" COLLATE {collation}");
        }
        let null_percent = self.dice.pick(&[0, 0, 10, 15, 20, 50]);
        if null_percent == 0 {
            definition += " NOT NULL";
        }
        let cell = |_| match self.dice.chance(null_percent) {
            true => "NULL".to_owned(),
            false => kind.bare_literal(&mut self.dice).to_owned(),
        };
        Column {
            value: Value::new(name.into(), kind),
            definition,
            cells: (0..rows).map(cell).collect(),
        }
    }

    fn create_view(&mut self, name: String) -> String {
        self.fuel = 1;
        let kinds = self.table_kinds();
        let query = self.query(&Scope::default(), &kinds, Place::Table);
        let (query, names) = self.maybe_renamed(query);
        let sql = format!("CREATE VIEW {name}{names} AS {}", query.sql);
        self.tables.push(Table {
            weight: 2,
            ..query.into_table(name)
        });
        sql
    }
}
