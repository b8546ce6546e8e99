//! INSERT and REPLACE.

use porpoise_types::{Code, Error, Result};

use crate::ast::{Cell, Ident, Insert, InsertSource, OnDuplicate, TableName, ValueRows};
use crate::lexer::plain_cell;
use crate::parser::Parser;

/// After this many rows, room is made for the rest at once.
const SAMPLE_ROWS: usize = 256;
/// What is left of the source may be other statements. This is the size of those in a dump.
const MAX_FORESEEN_BYTES: usize = 1 << 20;

impl Parser<'_> {
    pub(super) fn insert(&mut self) -> Result<Box<Insert>> {
        let replace = self.one_of(&["INSERT", "REPLACE"])? == "REPLACE";
        self.read_hints(false);
        self.eat_any(&["LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY"]);
        let ignore = !replace && self.eat("IGNORE");
        self.eat("INTO");
        let table = self.table_name()?;
        self.refuse("", &["PARTITION"])?;
        let (columns, source) = match self.eat("SET") {
            true => self.insert_set(&table)?,
            false => (self.insert_columns(&table)?, self.insert_source()?),
        };
        let on_duplicate = match replace {
            true => OnDuplicate::Replace,
            false => self.on_duplicate(&source)?,
        };
        Ok(Box::new(Insert {
            table,
            ignore,
            columns,
            source,
            on_duplicate,
        }))
    }

    fn insert_columns(&mut self, table: &TableName) -> Result<Vec<Ident>> {
        if !self.at("(") || self.at_subquery() {
            return Ok(Vec::new());
        }
        self.tuple_or_empty(|parser| parser.column_of(table))
    }

    /// A column's name, which may repeat the table's.
    pub(super) fn column_of(&mut self, table: &TableName) -> Result<Ident> {
        let start = self.offset();
        let column = self.column_name()?;
        let Some(owner) = column.table else {
            return Ok(column.name);
        };
        if owner.name != table.name {
            let name = format!("{}.{}", owner.name.name, column.name.name);
            let message = format!("Unknown column '{name}' in 'field list'");
            return Err(Error::new(Code::BAD_FIELD, message).at(self.span_from(start)));
        }
        if owner.database.is_some() && owner.database != table.database {
            let feature = "a database's name before a column but not before its table";
            return Err(Error::unsupported(feature).at(self.span_from(start)));
        }
        Ok(column.name)
    }

    fn insert_set(&mut self, table: &TableName) -> Result<(Vec<Ident>, InsertSource)> {
        let mut rows = ValueRows::default();
        let columns = self.list(|parser| {
            let column = parser.column_of(table)?;
            parser.assignment_operator()?;
            let cell = parser.cell(&mut rows.text)?;
            rows.cells.push(cell);
            Ok(column)
        })?;
        rows.row_ends.push(rows.cells.len());
        Ok((columns, InsertSource::Values(rows)))
    }

    fn insert_source(&mut self) -> Result<InsertSource> {
        if self.has_read_all || !self.eat_any(&["VALUES", "VALUE"]) {
            return Ok(InsertSource::Query(Box::new(self.query()?)));
        }
        let mut rows = ValueRows::default();
        let bytes_at_first = self.lexer.bytes_left();
        let has_keyword = !self.lexer.eat(b'(');
        if has_keyword {
            self.open_row(has_keyword)?;
        }
        self.value_row(&mut rows)?;
        while self.lexer.eat(b',') {
            if rows.row_ends.len() == SAMPLE_ROWS {
                let left = self.lexer.bytes_left();
                make_room(
                    &mut rows,
                    left.min(MAX_FORESEEN_BYTES) / (bytes_at_first - left) + 1,
                );
            }
            self.open_row(has_keyword)?;
            self.value_row(&mut rows)?;
        }
        self.read_rest()?;
        if has_keyword {
            let clauses = ["UNION", "INTERSECT", "EXCEPT", "ORDER BY", "LIMIT"];
            self.refuse("INSERT ... VALUES ROW ...", &clauses)?;
        }
        Ok(InsertSource::Values(rows))
    }

    /// `(`, or with the keyword `ROW(`.
    fn open_row(&mut self, has_keyword: bool) -> Result<()> {
        if has_keyword {
            self.read_one();
            if !self.eat("ROW") {
                return Err(self.expected("a row of values"));
            }
        }
        if self.lexer.eat(b'(') {
            return Ok(());
        }
        self.read_one();
        Err(self.expected("'('"))
    }

    /// What follows a row's opening parenthesis.
    fn value_row(&mut self, rows: &mut ValueRows) -> Result<()> {
        let mut is_closed = self.lexer.eat(b')');
        while !is_closed {
            let cell;
            (cell, is_closed) = match self.lexer.take_cell(&mut rows.text) {
                Some(taken) => taken,
                None => self.take_other_cell(&mut rows.text)?,
            };
            rows.cells.push(cell);
        }
        rows.row_ends.push(rows.cells.len());
        Ok(())
    }

    /// Takes any value and the `,` or `)` after it, and says whether that was `)`.
    #[inline(never)]
    fn take_other_cell(&mut self, text: &mut Vec<u8>) -> Result<(Cell, bool)> {
        self.read_value()?;
        let cell = self.cell(text)?;
        let is_last = self.choose(&[(",", false), (")", true)]);
        Ok((cell, is_last.ok_or_else(|| self.expected("',' or ')'"))?))
    }

    fn cell(&mut self, text: &mut Vec<u8>) -> Result<Cell> {
        let Some(expr) = self.expr_or_default()? else {
            return Ok(Cell::Default);
        };
        let length = text.len();
        let source = &self.source[expr.span.start..expr.span.end];
        if let Some((cell, [])) = plain_cell(source, self.lexer.dialect, text) {
            return Ok(cell);
        }
        text.truncate(length);
        Ok(Cell::Expr(Box::new(expr)))
    }

    fn on_duplicate(&mut self, source: &InsertSource) -> Result<OnDuplicate> {
        let row_alias = match source {
            InsertSource::Values(_) if self.eat("AS") => {
                Some((self.ident()?, self.optional_columns()?))
            }
            _ => None,
        };
        if !self.eat("ON") {
            return Ok(OnDuplicate::Fail);
        }
        self.expect("DUPLICATE KEY UPDATE")?;
        let assignments = self.column_assignments()?;
        Ok(OnDuplicate::Update {
            row_alias,
            assignments,
        })
    }
}

/// For so many times the rows that there are.
fn make_room(rows: &mut ValueRows, times: usize) {
    rows.cells.reserve(rows.cells.len() * times);
    rows.row_ends.reserve(rows.row_ends.len() * times);
    rows.text.reserve(rows.text.len() * times);
}
