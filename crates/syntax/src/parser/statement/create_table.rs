//! CREATE TABLE.

use porpoise_types::{IntSize, Result};

use crate::ast::{
    ColumnDef, CreateTable, Expr, ExprKind, Ident, KeyDef, KeyKind, KeyPart, TableOptions,
    TypeKind, TypeName,
};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::parser::type_name::plain;
use crate::precedence::Precedence;

const KEYS: &[(&str, KeyKind)] = &[
    ("PRIMARY KEY", KeyKind::Primary),
    ("UNIQUE KEY", KeyKind::Unique),
    ("UNIQUE INDEX", KeyKind::Unique),
    ("UNIQUE", KeyKind::Unique),
    ("KEY", KeyKind::Index),
    ("INDEX", KeyKind::Index),
];

/// As an attribute of a column, a bare KEY is the primary key.
const COLUMN_KEYS: &[(&str, KeyKind)] = &[
    ("PRIMARY KEY", KeyKind::Primary),
    ("KEY", KeyKind::Primary),
    ("UNIQUE KEY", KeyKind::Unique),
    ("UNIQUE", KeyKind::Unique),
];

const UNSUPPORTED_CONSTRAINTS: &[(&str, &str)] = &[
    ("FOREIGN KEY", "foreign keys"),
    ("CHECK", "CHECK constraints"),
    ("FULLTEXT", "FULLTEXT indexes"),
    ("SPATIAL", "SPATIAL indexes"),
];

const UNSUPPORTED_ATTRIBUTES: &[(&str, &str)] = &[
    ("REFERENCES", "foreign keys"),
    ("CHECK", "CHECK constraints"),
    ("CONSTRAINT", "CHECK constraints"),
    ("GENERATED", "generated columns"),
    ("AS", "generated columns"),
    ("ON UPDATE", "ON UPDATE CURRENT_TIMESTAMP"),
    ("INVISIBLE", "invisible columns"),
    ("SRID", "SRID"),
];

/// Options of tables, columns and keys that only tune MySQL's storage. Each takes one value.
const STORAGE_OPTIONS: &[&str] = &[
    "AUTOEXTEND_SIZE",
    "AVG_ROW_LENGTH",
    "CHECKSUM",
    "COLUMN_FORMAT",
    "COMPRESSION",
    "DATA DIRECTORY",
    "DELAY_KEY_WRITE",
    "ENGINE",
    "ENGINE_ATTRIBUTE",
    "INDEX DIRECTORY",
    "KEY_BLOCK_SIZE",
    "MAX_ROWS",
    "MIN_ROWS",
    "PACK_KEYS",
    "ROW_FORMAT",
    "SECONDARY_ENGINE_ATTRIBUTE",
    "STATS_AUTO_RECALC",
    "STATS_PERSISTENT",
    "STATS_SAMPLE_PAGES",
    "STORAGE",
    "TABLESPACE",
];

const UNSUPPORTED_ENDINGS: &[&str] = &[
    "CONNECTION",
    "IGNORE",
    "INSERT_METHOD",
    "PARTITION BY",
    "REPLACE",
    "SECONDARY_ENGINE",
    "UNION",
];

const INDEX_TYPES: &[&str] = &["USING BTREE", "USING HASH"];

const NOW: &[&str] = &["CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP", "NOW ("];

impl Parser<'_> {
    /// What follows CREATE TABLE.
    pub(super) fn create_table(&mut self) -> Result<Box<CreateTable>> {
        let mut table = Box::new(CreateTable {
            if_not_exists: self.eat("IF NOT EXISTS"),
            name: self.table_name()?,
            columns: Vec::new(),
            keys: Vec::new(),
            options: TableOptions::default(),
            query: None,
        });
        if self.at_any(&["LIKE", "( LIKE"]) {
            return Err(self.unsupported("CREATE TABLE ... LIKE"));
        }
        if self.at("(") && !self.at_subquery() {
            self.tuple(|parser| parser.table_element(&mut table))?;
        }
        while self.table_option(&mut table.options)? {
            self.eat(",");
        }
        self.refuse("CREATE TABLE ...", UNSUPPORTED_ENDINGS)?;
        if self.eat("AS") || self.at_query() {
            table.query = Some(self.query()?);
        }
        Ok(table)
    }

    fn table_element(&mut self, table: &mut CreateTable) -> Result<()> {
        let is_constraint = self.eat("CONSTRAINT");
        let constraint_name = if is_constraint {
            self.optional_ident()?
        } else {
            None
        };
        self.refuse_features(UNSUPPORTED_CONSTRAINTS)?;
        match self.choose(KEYS) {
            Some(kind) => table.keys.push(self.key(kind, constraint_name)?),
            None if is_constraint => return Err(self.expected("PRIMARY KEY or UNIQUE")),
            None => table.columns.push(self.column_def(&mut table.keys)?),
        }
        Ok(())
    }

    fn optional_ident(&mut self) -> Result<Option<Ident>> {
        self.at_ident().then(|| self.ident()).transpose()
    }

    fn key(&mut self, kind: KeyKind, constraint_name: Option<Ident>) -> Result<KeyDef> {
        let name = self.optional_ident()?.or(constraint_name);
        self.eat_any(INDEX_TYPES);
        let parts = self.tuple(Self::key_part)?;
        while self.eat_any(INDEX_TYPES)
            || self.eat_any(&["VISIBLE", "INVISIBLE"])
            || self.after("COMMENT", Self::string)?.is_some()
            || self.skip_storage_option()?
        {}
        Ok(KeyDef { kind, name, parts })
    }

    fn key_part(&mut self) -> Result<KeyPart> {
        self.refuse_features(&[("(", "functional indexes")])?;
        let part = KeyPart {
            column: self.ident()?,
            prefix: self.optional_length()?,
        };
        self.eat_any(&["ASC", "DESC"]);
        Ok(part)
    }

    fn column_def(&mut self, keys: &mut Vec<KeyDef>) -> Result<ColumnDef> {
        let name = self.ident()?;
        let serial = self.eat("SERIAL");
        let mut column = ColumnDef {
            name,
            ty: if serial {
                serial_type()
            } else {
                self.type_name()?
            },
            nullable: None,
            default: None,
            auto_increment: false,
            comment: None,
        };
        if serial {
            make_serial(&mut column, keys);
        }
        while self.column_attribute(&mut column, keys)? {}
        Ok(column)
    }

    /// Applies the attribute that is next, and says whether there was one.
    fn column_attribute(&mut self, column: &mut ColumnDef, keys: &mut Vec<KeyDef>) -> Result<bool> {
        self.refuse_features(UNSUPPORTED_ATTRIBUTES)?;
        if let Some(nullable) = self.choose(&[("NULL", true), ("NOT NULL", false)]) {
            column.nullable = Some(nullable);
        } else if let Some(kind) = self.choose(COLUMN_KEYS) {
            keys.push(column_key(kind, column));
        } else if self.eat("DEFAULT") {
            column.default = Some(self.column_default()?);
        } else if self.eat("AUTO_INCREMENT") {
            column.auto_increment = true;
        } else if self.eat("SERIAL DEFAULT VALUE") {
            make_serial(column, keys);
        } else if self.eat("COMMENT") {
            column.comment = Some(self.text_string()?);
        } else if self.eat("COLLATE") {
            column.ty.encoding.collation = Some(self.encoding_name()?);
        } else {
            return Ok(self.eat("VISIBLE") || self.skip_storage_option()?);
        }
        Ok(true)
    }

    fn column_default(&mut self) -> Result<Expr> {
        let signed_number = self.at_any(&["-", "+"])
            && matches!(self.kind_ahead(1), TokenKind::Number | TokenKind::Float);
        if signed_number || self.at("(") || self.at_any(NOW) {
            return self.expr_at(Precedence::Atom);
        }
        let start = self.offset();
        let literal = self.literal()?;
        let literal = literal.ok_or_else(|| self.expected("a literal or '('"))?;
        Ok(Expr {
            kind: ExprKind::Literal(literal),
            span: self.span_from(start),
        })
    }

    /// Applies the option that is next, and says whether there was one.
    fn table_option(&mut self, options: &mut TableOptions) -> Result<bool> {
        if self.eat_any(&["AUTO_INCREMENT =", "AUTO_INCREMENT"]) {
            options.auto_increment = Some(self.unsigned()?);
        } else if self.eat_any(&["COMMENT =", "COMMENT"]) {
            options.comment = Some(self.text_string()?);
        } else {
            return Ok(self.encoding_option(&mut options.encoding)?
                || self.encryption_option()?
                || self.skip_storage_option()?);
        }
        Ok(true)
    }

    fn skip_storage_option(&mut self) -> Result<bool> {
        let found = self.eat_any(STORAGE_OPTIONS);
        if found {
            self.skip_option_value()?;
        }
        Ok(found)
    }
}

fn serial_type() -> TypeName {
    let (size, width) = (IntSize::Big, None);
    TypeName {
        unsigned: true,
        ..plain(TypeKind::Int { size, width })
    }
}

fn make_serial(column: &mut ColumnDef, keys: &mut Vec<KeyDef>) {
    column.nullable = Some(false);
    column.auto_increment = true;
    keys.push(column_key(KeyKind::Unique, column));
}

fn column_key(kind: KeyKind, column: &ColumnDef) -> KeyDef {
    let part = KeyPart {
        column: column.name.clone(),
        prefix: None,
    };
    KeyDef {
        kind,
        name: None,
        parts: vec![part],
    }
}
