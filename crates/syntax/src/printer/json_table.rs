//! Printing JSON_TABLE.

use std::fmt::{Display, Formatter, Result};

use super::{commas, quoted, word_if};
use crate::ast::{JsonColumn, JsonResponse, JsonRows, JsonTable};

impl Display for JsonTable {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "JSON_TABLE({}, {}) AS {}",
            self.document, self.rows, self.alias
        )
    }
}

impl Display for JsonRows {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(
            f,
            "{} COLUMNS ({})",
            quoted(&self.path),
            commas(&self.columns)
        )
    }
}

impl Display for JsonColumn {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let column = match self {
            JsonColumn::Ordinality(name) => return write!(f, "{name} FOR ORDINALITY"),
            JsonColumn::Nested(rows) => return write!(f, "NESTED PATH {rows}"),
            JsonColumn::Path(column) => column,
        };
        let (exists, path) = (word_if(column.exists, " EXISTS"), quoted(&column.path));
        write!(
            f,
            "{} {}{exists} PATH {path}",
            column.name, column.spelled_type
        )?;
        for (response, event) in [(&column.on_empty, "EMPTY"), (&column.on_error, "ERROR")] {
            match response {
                JsonResponse::Null => {}
                JsonResponse::Error => write!(f, " ERROR ON {event}")?,
                JsonResponse::Default(value) => write!(f, " DEFAULT {value} ON {event}")?,
            }
        }
        Ok(())
    }
}
