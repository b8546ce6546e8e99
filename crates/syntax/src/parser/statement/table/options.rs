//! Table options.

use porpoise_types::Result;

use crate::ast::TableOptions;
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::printer::quoted;

/// Options of tables, columns, keys and partitions that only tune how MySQL or MariaDB stores
/// them. Each takes one value.
const STORAGE_OPTIONS: &[&str] = &[
    "AUTOEXTEND_SIZE",
    "COLUMN_FORMAT",
    "DATA DIRECTORY",
    "ENGINE_ATTRIBUTE",
    "INDEX DIRECTORY",
    "NODEGROUP",
    "PAGE_CHECKSUM",
    "PAGE_COMPRESSED",
    "PAGE_COMPRESSION_LEVEL",
    "PASSWORD",
    "SECONDARY_ENGINE_ATTRIBUTE",
    "STORAGE",
    "TABLESPACE",
    "TRANSACTIONAL",
];

/// With these, a table's rows are not simply its own.
const UNSUPPORTED: &[&str] = &[
    "CONNECTION",
    "INSERT_METHOD",
    "SECONDARY_ENGINE",
    "UNION",
    "WITH SYSTEM VERSIONING",
];

const ROW_FORMATS: &[&str] = &[
    "DYNAMIC",
    "FIXED",
    "COMPRESSED",
    "REDUNDANT",
    "COMPACT",
    "PAGE",
];

impl Parser<'_> {
    /// Applies the option that is next, and says whether there was one.
    pub(super) fn table_option(&mut self, options: &mut TableOptions) -> Result<bool> {
        self.refuse("the table option", UNSUPPORTED)?;
        if let Some(next) = self.option("AUTO_INCREMENT", Self::unsigned)? {
            options.auto_increment = Some(next);
        } else if let Some(comment) = self.option("COMMENT", Self::text_string)? {
            options.comment = Some(comment);
        } else if let Some(engine) = self.option("ENGINE", Self::ident_or_string)? {
            options.engine = Some(engine);
        } else if let Some(name) = self.pick(&TableOptions::SHOWN) {
            self.eat("=");
            let rank = |name| TableOptions::SHOWN.iter().position(|shown| *shown == name);
            options.others.retain(|(earlier, _)| *earlier != name);
            options.others.push((name, self.shown_value(name)?));
            options.others.sort_by_key(|(name, _)| rank(*name));
        } else {
            return Ok(self.encoding_option(&mut options.encoding)?
                || self.encryption_option()?
                || self.skip_storage_option()?);
        }
        Ok(true)
    }

    /// `None` for the option's default.
    fn shown_value(&mut self, name: &str) -> Result<Option<String>> {
        Ok(match name {
            _ if self.eat("DEFAULT") => None,
            "ROW_FORMAT" => Some(self.one_of(ROW_FORMATS)?.to_owned()),
            "COMPRESSION" => {
                let method = self.text_string()?;
                (!method.is_empty()).then(|| quoted(&method).to_string())
            }
            "PACK_KEYS" | "STATS_PERSISTENT" | "STATS_AUTO_RECALC" => {
                Some(self.one_of(&["0", "1"])?.to_owned())
            }
            "CHECKSUM" | "DELAY_KEY_WRITE" => (self.unsigned()? > 0).then(|| "1".to_owned()),
            _ => Some(self.unsigned()?)
                .filter(|&number| number > 0)
                .map(|number| number.to_string()),
        })
    }

    /// Passes `option [=] value` if it is next. MariaDB writes some options in backticks.
    pub(super) fn skip_storage_option(&mut self) -> Result<bool> {
        let name = self.text(self.peek()).to_ascii_uppercase();
        if name.starts_with(b"`PAGE_COMPRESS") {
            self.advance();
        } else if !self.eat_any(STORAGE_OPTIONS) {
            return Ok(false);
        }
        self.skip_option_value()?;
        Ok(true)
    }

    /// Skips `[=] value`, where the value is one word, string or number.
    pub(super) fn skip_option_value(&mut self) -> Result<()> {
        self.eat("=");
        let is_value = matches!(self.peek().kind, TokenKind::String | TokenKind::Number);
        if !(is_value || self.at_ident() || self.at("DEFAULT")) {
            return Err(self.expected("the option's value"));
        }
        self.advance();
        Ok(())
    }
}
