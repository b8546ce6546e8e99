//! Tables and joins.

use porpoise_types::{Code, Error, Result};

use crate::ast::{FileReader, FileTable, Ident, Join, JoinCondition, JoinKind, Literal, TableRef};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::parser::name::lowercase;

const JOINS: &[(&str, JoinKind)] = &[
    ("JOIN", JoinKind::Inner),
    ("INNER JOIN", JoinKind::Inner),
    ("CROSS JOIN", JoinKind::Inner),
    ("STRAIGHT_JOIN", JoinKind::Inner),
    ("LEFT JOIN", JoinKind::Left),
    ("LEFT OUTER JOIN", JoinKind::Left),
    ("RIGHT JOIN", JoinKind::Right),
    ("RIGHT OUTER JOIN", JoinKind::Right),
];

/// One `JOIN table` of a chain.
struct Step {
    kind: JoinKind,
    table: TableRef,
    condition: JoinCondition,
    /// How many of the following steps belong to this one's right side.
    inner_steps: usize,
}

impl Parser<'_> {
    /// A table with the joins that follow it.
    ///
    /// Conditions pair with joins as brackets do: in `a JOIN b JOIN c ON x ON y`, `y` joins `a`
    /// to the other two. The shape is known only at the end, so the steps are gathered first.
    pub(super) fn table_ref(&mut self) -> Result<TableRef> {
        self.subtree(|parser| {
            let first = parser.table_factor()?;
            let steps = parser.join_steps()?;
            Ok(assemble(first, steps.len(), &mut steps.into_iter()))
        })
    }

    fn join_steps(&mut self) -> Result<Vec<Step>> {
        let mut steps: Vec<Step> = Vec::new();
        let mut without_condition = Vec::new();
        while let Some(step) = self.join_step()? {
            if step.condition == JoinCondition::None {
                without_condition.push(steps.len());
            }
            steps.push(step);
            while self.at_any(&["ON", "USING"])
                && !self.at("ON DUPLICATE KEY")
                && let Some(index) = without_condition.pop()
            {
                steps[index].condition = self.join_condition()?;
                steps[index].inner_steps = steps.len() - index - 1;
            }
            self.grow()?;
        }
        let is_outer = |&index: &usize| steps[index].kind != JoinKind::Inner;
        if without_condition.iter().any(is_outer) {
            return Err(self.expected("ON or USING"));
        }
        Ok(steps)
    }

    fn join_step(&mut self) -> Result<Option<Step>> {
        let natural = self.eat("NATURAL");
        let kind = match self.choose(JOINS) {
            Some(kind) => kind,
            None if natural => return Err(self.expected("'JOIN'")),
            None => return Ok(None),
        };
        let condition = if natural {
            JoinCondition::Natural
        } else {
            JoinCondition::None
        };
        Ok(Some(Step {
            kind,
            table: self.table_factor()?,
            condition,
            inner_steps: 0,
        }))
    }

    fn join_condition(&mut self) -> Result<JoinCondition> {
        if self.eat("USING") {
            return self.tuple(Self::ident).map(JoinCondition::Using);
        }
        self.expect("ON")?;
        self.expr().map(JoinCondition::On)
    }

    fn table_factor(&mut self) -> Result<TableRef> {
        if self.eat("JSON_TABLE") {
            self.json_table().map(Box::new).map(TableRef::Json)
        } else if self.eat("{ OJ") {
            let tables = self.table_ref()?;
            self.expect("}").map(|()| tables)
        } else if self.at_subquery() || self.at("LATERAL") {
            self.derived_table()
        } else if self.at("(") {
            self.parenthesized(|parser| parser.subtree(Self::cross_product))
        } else if let Some(files) = self.file_table()? {
            let alias = self.optional_alias()?;
            Ok(TableRef::File { files, alias })
        } else {
            self.named_table()
        }
    }

    fn file_table(&mut self) -> Result<Option<FileTable>> {
        let is_called =
            |reader: &FileReader| self.at(reader.name()) && self.is_at(self.position + 1, "(");
        let reader = FileReader::ALL.into_iter().find(is_called);
        if reader.is_some() {
            self.position += 2;
        }
        if self.peek().kind != TokenKind::String {
            return reader.map_or(Ok(None), |_| Err(self.expected("a path in quotes")));
        }
        let (path, mut options) = (self.take_ident()?, Vec::new());
        if reader.is_some() {
            while self.eat(",") {
                options.push(self.file_option()?);
            }
            self.expect(")")?;
        }
        Ok(Some(FileTable {
            path,
            reader,
            options,
        }))
    }

    /// `name => literal`
    fn file_option(&mut self) -> Result<(Ident, Literal)> {
        let is_word = matches!(self.peek().kind, TokenKind::Word | TokenKind::Reserved);
        if !is_word || !self.is_at(self.position + 1, "= >") {
            return Err(self.expected("an option, as in header => TRUE"));
        }
        let name = lowercase(self.take_ident()?);
        self.position += 2;
        let value = self.literal()?;
        Ok((name, value.ok_or_else(|| self.expected("a literal"))?))
    }

    fn cross_product(&mut self) -> Result<TableRef> {
        let mut left = self.table_ref()?;
        while self.eat(",") {
            left = TableRef::Join(Box::new(Join {
                kind: JoinKind::Inner,
                left,
                right: self.table_ref()?,
                condition: JoinCondition::None,
            }));
            self.grow()?;
        }
        Ok(left)
    }

    fn derived_table(&mut self) -> Result<TableRef> {
        let start = self.offset();
        let lateral = self.eat("LATERAL");
        let query = self.subquery()?;
        let alias = self.optional_alias()?.ok_or_else(|| {
            let message = "Every derived table must have its own alias";
            Error::new(Code::DERIVED_MUST_HAVE_ALIAS, message).at(self.span_from(start))
        })?;
        Ok(TableRef::Derived {
            lateral,
            query,
            alias,
            columns: self.optional_columns()?,
        })
    }

    fn named_table(&mut self) -> Result<TableRef> {
        let name = self.table_name()?;
        self.refuse("", &["PARTITION"])?;
        let alias = self.optional_alias()?;
        while self.eat_any(&["USE", "FORCE", "IGNORE"]) {
            self.index_hint()?;
        }
        self.refuse("", &["TABLESAMPLE"])?;
        Ok(TableRef::Named { name, alias })
    }

    fn index_hint(&mut self) -> Result<()> {
        if !self.eat("KEY") {
            self.expect("INDEX")?;
        }
        self.eat_any(&["FOR JOIN", "FOR ORDER BY", "FOR GROUP BY"]);
        self.tuple_or_empty(|parser| {
            if !parser.eat("PRIMARY") {
                parser.ident()?;
            }
            Ok(())
        })?;
        Ok(())
    }
}

/// Joins the next `count` steps onto `left`.
fn assemble(
    mut left: TableRef,
    mut count: usize,
    steps: &mut std::vec::IntoIter<Step>,
) -> TableRef {
    while count > 0
        && let Some(step) = steps.next()
    {
        count -= 1 + step.inner_steps;
        left = TableRef::Join(Box::new(Join {
            kind: step.kind,
            left,
            right: assemble(step.table, step.inner_steps, steps),
            condition: step.condition,
        }));
    }
    left
}
