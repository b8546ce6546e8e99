//! LOAD DATA.

use porpoise_types::{Code, Error, Result};

use crate::ast::{LoadData, LoadTarget, TableName, TextFormat};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::parser::type_name::CHARACTER_SET;

const WRONG_FIELD_TERMINATORS: Code = Code::new(1083, "42000");

impl Parser<'_> {
    /// What follows LOAD.
    pub(super) fn load_data(&mut self) -> Result<Box<LoadData>> {
        self.expect("DATA")?;
        self.eat_any(&["LOW_PRIORITY", "CONCURRENT"]);
        let local = self.eat("LOCAL");
        self.expect("INFILE")?;
        let path = self.text_string()?;
        let ignore = self.eat("IGNORE");
        let replace = !ignore && self.eat("REPLACE");
        self.expect("INTO TABLE")?;
        let table = self.table_name()?;
        self.refuse("", &["PARTITION"])?;
        let names_charset = self.eat_any(CHARACTER_SET);
        Ok(Box::new(LoadData {
            local,
            path,
            ignore,
            replace,
            charset: names_charset.then(|| self.encoding_name()).transpose()?,
            format: self.text_format()?,
            skipped_lines: self.after("IGNORE", Self::line_count)?.unwrap_or(0),
            targets: self.load_targets(&table)?,
            assignments: self
                .after("SET", Self::column_assignments)?
                .unwrap_or_default(),
            table,
        }))
    }

    fn text_format(&mut self) -> Result<TextFormat> {
        let mut format = TextFormat {
            field_end: b"\t".into(),
            quote: None,
            escape: Some(b'\\'),
            line_start: Vec::new(),
            line_end: b"\n".into(),
        };
        if self.eat_any(&["FIELDS", "COLUMNS"]) {
            let clauses = [
                "TERMINATED BY",
                "OPTIONALLY ENCLOSED BY",
                "ENCLOSED BY",
                "ESCAPED BY",
            ];
            let mut next = Some(self.one_of(&clauses)?);
            while let Some(clause) = next {
                match clause {
                    "TERMINATED BY" => format.field_end = self.byte_string()?,
                    "ESCAPED BY" => format.escape = self.byte_or_none()?,
                    _ => format.quote = self.byte_or_none()?,
                }
                next = self.pick(&clauses);
            }
        }
        if self.eat("LINES") {
            let clauses = ["STARTING BY", "TERMINATED BY"];
            let mut next = Some(self.one_of(&clauses)?);
            while let Some(clause) = next {
                match clause {
                    "STARTING BY" => format.line_start = self.byte_string()?,
                    _ => format.line_end = self.byte_string()?,
                }
                next = self.pick(&clauses);
            }
        }
        Ok(format)
    }

    fn byte_or_none(&mut self) -> Result<Option<u8>> {
        let span = self.peek().span;
        let bytes = self.byte_string()?;
        if bytes.len() > 1 {
            let message = "Field separator argument is not what is expected; check the manual";
            return Err(Error::new(WRONG_FIELD_TERMINATORS, message).at(span));
        }
        Ok(bytes.first().copied())
    }

    fn line_count(&mut self) -> Result<u64> {
        let count = self.unsigned()?;
        self.one_of(&["LINES", "ROWS"])?;
        Ok(count)
    }

    fn load_targets(&mut self, table: &TableName) -> Result<Vec<LoadTarget>> {
        if !self.at("(") {
            return Ok(Vec::new());
        }
        self.tuple_or_empty(|parser| match parser.peek().kind {
            TokenKind::UserVariable => parser.user_variable().map(LoadTarget::Variable),
            _ => parser.column_of(table).map(LoadTarget::Column),
        })
    }
}
