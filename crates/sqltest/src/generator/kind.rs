//! The types of generated expressions, and their values.

use super::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Signed, and small enough for any arithmetic.
    Int,
    /// Up to 2^64, so it is never added or subtracted.
    Unsigned,
    /// A DECIMAL without a fraction, such as a sum of integers.
    Whole,
    /// Always of two places: whether a branch of `CASE` keeps its own depends on MySQL's plan.
    Decimal,
    /// A small multiple of a power of two, and never -0.
    Double,
    /// In this collation.
    Text(&'static str),
    /// An ENUM, or one of its members as text.
    Enum,
    Date,
    DateTime,
    Time,
    /// Shown, but never compared or computed with: JSON, and numbers with inexact or hidden digits.
    Opaque,
}

pub const TEXT: Kind = Kind::Text("utf8mb4_0900_ai_ci");
pub const BINARY_TEXT: Kind = Kind::Text("utf8mb4_bin");
pub const LATIN1_TEXT: Kind = Kind::Text("latin1_swedish_ci");
pub const TEXTS: [Kind; 5] = [
    TEXT,
    BINARY_TEXT,
    LATIN1_TEXT,
    Kind::Text("utf8mb4_general_ci"),
    Kind::Text("utf8mb4_0900_as_cs"),
];
const NUMBERS: [Kind; 5] = [
    Kind::Int,
    Kind::Unsigned,
    Kind::Whole,
    Kind::Decimal,
    Kind::Double,
];

impl Kind {
    pub fn random(dice: &mut Dice) -> Kind {
        let others = [Kind::Enum, Kind::Date, Kind::DateTime, Kind::Time];
        match dice.weighted(&[30, 28, 10, 14, 18]) {
            0 => Kind::Int,
            1 => dice.pick(&NUMBERS[1..]),
            2 => TEXT,
            3 => dice.pick(&TEXTS),
            _ => dice.pick(&others),
        }
    }

    /// Few values, so that rows often match. They are separated by `|`.
    fn values(self) -> &'static str {
        match self {
            Kind::Int | Kind::Whole | Kind::Opaque => "1|2|3|0|1|2|3|4|5|-1|-3|10",
            Kind::Unsigned => "1|2|3|0|1|2|4|5|200|9223372036854775808|18446744073709551000",
            Kind::Decimal => "1.00|2.00|0.00|3.00|1.50|0.10|2.25|-1.00|-0.75|99.99",
            Kind::Double => "1e0|2e0|0e0|3e0|1.5e0|0.25e0|2.25e0|-1e0|-0.75e0|16e0",
            Kind::Text(_) => "'a'|'A'|'b'|'a'|'B'|'ab'|'Ab'|'a '|''|'e'|'é'|'É'|'b c'|'1'",
            Kind::Enum => "'low'|'mid'|'high'",
            Kind::Date => {
                "'2024-01-01'|'2024-01-02'|'2024-01-03'|'2024-01-31'|'2024-02-29'|'2023-12-31'|\
                 '1999-06-15'"
            }
            Kind::DateTime => {
                "'2024-01-01 00:00:00'|'2024-01-01 10:30:00'|'2024-01-02 00:00:00'|\
                 '2024-01-02 10:30:00'|'2024-02-29 23:59:59'|'2023-12-31 12:00:01'"
            }
            Kind::Time => "'10:30:00'|'00:00:00'|'01:00:00'|'11:30:00'|'23:59:59'|'-01:30:00'",
        }
    }

    /// A literal that takes this type only beside a value that has it.
    pub fn bare_literal(self, dice: &mut Dice) -> &'static str {
        dice.pick(&Vec::from_iter(self.values().split('|')))
    }

    pub fn literal(self, dice: &mut Dice) -> String {
        let value = self.bare_literal(dice);
        match self {
            TEXT => value.into(),
            Kind::Text(_) => self.collate(value),
            Kind::Unsigned => format!("CAST({value} AS UNSIGNED)"),
            Kind::Whole => format!("CAST({value} AS DECIMAL)"),
            Kind::Date => format!("DATE {value}"),
            Kind::DateTime => format!("TIMESTAMP {value}"),
            Kind::Time => format!("TIME {value}"),
            _ => value.into(),
        }
    }

    /// Any value as text of this kind.
    pub fn collate(self, sql: &str) -> String {
        match self {
            LATIN1_TEXT => format!("CONVERT({sql} USING latin1)"),
            Kind::Text(name) => format!("(CONVERT({sql} USING utf8mb4) COLLATE {name})"),
            _ => sql.into(),
        }
    }

    /// Whether equal values can be spelled differently.
    pub fn has_variants(self) -> bool {
        matches!(self, Kind::Text(name) if !name.ends_with("_cs"))
    }

    /// One spelling for all equal values, given the few letters that values are made of.
    pub fn canonical(self, sql: &str) -> String {
        if self.has_variants() {
            format!("REPLACE(LOWER(RTRIM({sql})), 'é', 'e')")
        } else {
            sql.into()
        }
    }

    /// A kind to compare this one with, which is mostly itself.
    pub fn comparable(self, dice: &mut Dice) -> Kind {
        match (self, dice.chance(25)) {
            (_, true) if NUMBERS.contains(&self) => dice.pick(&NUMBERS),
            (Kind::Date, true) => Kind::DateTime,
            (Kind::DateTime, true) => Kind::Date,
            _ => self,
        }
    }

    /// A kind whose union with this one is of this one.
    pub fn narrower(self) -> Kind {
        match self {
            Kind::Whole | Kind::Decimal | Kind::Double => Kind::Int,
            Kind::DateTime => Kind::Date,
            _ => self,
        }
    }
}
