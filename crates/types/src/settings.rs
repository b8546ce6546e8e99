//! The session settings that change answers.

/// What evaluation needs to know about its session. Fixed for the length of a statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub sql_mode: SqlMode,
    pub time_zone: TimeZone,
    pub div_precision_increment: u8,
    /// The collation of string literals, and of numbers turned into text.
    pub collation: crate::Collation,
    /// When the statement began, in microseconds since 1970. It gives a TIME its date.
    pub now: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            sql_mode: SqlMode::default(),
            time_zone: TimeZone::default(),
            div_precision_increment: 4,
            collation: crate::Collation::DEFAULT,
            now: crate::temporal::now(),
        }
    }
}

/// The flags of `sql_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SqlMode {
    pub only_full_group_by: bool,
    pub strict: bool,
    pub no_zero_in_date: bool,
    pub no_zero_date: bool,
    pub error_for_division_by_zero: bool,
    pub allow_invalid_dates: bool,
    pub no_unsigned_subtraction: bool,
    pub time_truncate_fractional: bool,
}

impl Default for SqlMode {
    fn default() -> Self {
        SqlMode {
            only_full_group_by: true,
            strict: true,
            no_zero_in_date: true,
            no_zero_date: true,
            error_for_division_by_zero: true,
            allow_invalid_dates: false,
            no_unsigned_subtraction: false,
            time_truncate_fractional: false,
        }
    }
}

/// The zone in which TIMESTAMP values are read and shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TimeZone {
    pub seconds_east: i32,
}
