//! JSON_TABLE.

use porpoise_types::{Code, Error, Result};

use crate::ast::{JsonColumn, JsonPathColumn, JsonRows, JsonTable};
use crate::parser::Parser;

impl Parser<'_> {
    /// What follows JSON_TABLE.
    pub(super) fn json_table(&mut self) -> Result<JsonTable> {
        let (document, rows) = self.parenthesized(|parser| {
            let document = parser.expr()?;
            parser.expect(",")?;
            Ok((document, parser.json_rows()?))
        })?;
        let alias = self.optional_alias()?.ok_or_else(|| {
            Error::new(
                Code::new(3667, "42000"),
                "Every table function must have an alias",
            )
        })?;
        Ok(JsonTable {
            document,
            rows,
            alias,
        })
    }

    fn json_rows(&mut self) -> Result<JsonRows> {
        self.subtree(|parser| {
            let path = parser.text_string()?;
            parser.expect("COLUMNS")?;
            let columns = parser.tuple(Self::json_column)?;
            parser.grow()?;
            Ok(JsonRows { path, columns })
        })
    }

    fn json_column(&mut self) -> Result<JsonColumn> {
        if self.eat("NESTED PATH") {
            return self.json_rows().map(JsonColumn::Nested);
        }
        let name = self.ident()?;
        if self.eat("FOR ORDINALITY") {
            return Ok(JsonColumn::Ordinality(name));
        }
        let first = self.position;
        let ty = self.collated_type()?;
        let tokens = (first..self.position).map(|at| self.text(self.token(at)));
        let spelled_type =
            String::from_utf8_lossy(&tokens.collect::<Vec<_>>().join(&b' ')).into_owned();
        let exists = self.eat("EXISTS");
        self.expect("PATH")?;
        let path = self.text_string()?;
        let [on_empty, on_error] = self.json_responses()?;
        Ok(JsonColumn::Path(Box::new(JsonPathColumn {
            name,
            ty,
            spelled_type,
            exists,
            path,
            on_empty,
            on_error,
        })))
    }
}
