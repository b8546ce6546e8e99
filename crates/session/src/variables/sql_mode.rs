//! `sql_mode`

use porpoise_types::{Error, Result, SqlMode};

use super::wrong_value;

/// The modes that are implemented or change no answer, in the order in which MySQL lists them.
const SUPPORTED: [&str; 11] = [
    "ONLY_FULL_GROUP_BY",
    "NO_DIR_IN_CREATE",
    "NO_AUTO_VALUE_ON_ZERO",
    "STRICT_TRANS_TABLES",
    "STRICT_ALL_TABLES",
    "NO_ZERO_IN_DATE",
    "NO_ZERO_DATE",
    "ALLOW_INVALID_DATES",
    "ERROR_FOR_DIVISION_BY_ZERO",
    "TRADITIONAL",
    "NO_ENGINE_SUBSTITUTION",
];

const UNSUPPORTED: [&str; 10] = [
    "ANSI",
    "ANSI_QUOTES",
    "HIGH_NOT_PRECEDENCE",
    "IGNORE_SPACE",
    "NO_BACKSLASH_ESCAPES",
    "NO_UNSIGNED_SUBTRACTION",
    "PAD_CHAR_TO_FULL_LENGTH",
    "PIPES_AS_CONCAT",
    "REAL_AS_FLOAT",
    "TIME_TRUNCATE_FRACTIONAL",
];

/// What both the default and TRADITIONAL include.
const STRICT_FAMILY: [&str; 5] = [
    "STRICT_TRANS_TABLES",
    "NO_ZERO_IN_DATE",
    "NO_ZERO_DATE",
    "ERROR_FOR_DIVISION_BY_ZERO",
    "NO_ENGINE_SUBSTITUTION",
];

/// The modes that are on.
#[derive(Clone)]
pub(crate) struct Modes(Vec<&'static str>);

impl Default for Modes {
    fn default() -> Modes {
        Modes([&["ONLY_FULL_GROUP_BY"], &STRICT_FAMILY[..]].concat())
    }
}

impl Modes {
    pub fn parse(list: &str) -> Result<Modes> {
        let mut chosen = Vec::new();
        for name in list.trim_end().split(',').filter(|name| !name.is_empty()) {
            let is_named = |mode: &&str| mode.eq_ignore_ascii_case(name);
            if let Some(mode) = UNSUPPORTED.into_iter().find(is_named) {
                return Err(Error::unsupported(format_args!("sql_mode {mode}")));
            }
            let mode = SUPPORTED.into_iter().find(is_named);
            chosen.push(mode.ok_or_else(|| wrong_value("sql_mode", name))?);
        }
        if chosen.contains(&"TRADITIONAL") {
            chosen.push("STRICT_ALL_TABLES");
            chosen.extend(STRICT_FAMILY);
        }
        let ordered = SUPPORTED.into_iter().filter(|mode| chosen.contains(mode));
        Ok(Modes(ordered.collect()))
    }

    pub fn list(&self) -> String {
        self.0.join(",")
    }

    pub fn has(&self, mode: &str) -> bool {
        self.0.contains(&mode)
    }

    pub fn flags(&self) -> SqlMode {
        SqlMode {
            only_full_group_by: self.has("ONLY_FULL_GROUP_BY"),
            strict: self.has("STRICT_TRANS_TABLES") || self.has("STRICT_ALL_TABLES"),
            no_zero_in_date: self.has("NO_ZERO_IN_DATE"),
            no_zero_date: self.has("NO_ZERO_DATE"),
            error_for_division_by_zero: self.has("ERROR_FOR_DIVISION_BY_ZERO"),
            allow_invalid_dates: self.has("ALLOW_INVALID_DATES"),
        }
    }
}
