//! CREATE TABLE and ALTER TABLE.

use super::{Encoding, Expr, Ident, OrderItem, Partitioning, Query, TableName, TypeName};

/// Keys and checks are in the order written, those declared as part of a column included.
#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: TableName,
    pub temporary: bool,
    pub if_not_exists: bool,
    /// `LIKE table`, after which all that follows is empty.
    pub like: Option<TableName>,
    pub columns: Vec<ColumnDef>,
    pub keys: Vec<KeyDef>,
    /// As in MySQL 8.4, REFERENCES after a column makes none.
    pub foreign_keys: Vec<ForeignKeyDef>,
    pub checks: Vec<CheckDef>,
    pub options: TableOptions,
    pub partitioning: Option<Partitioning>,
    /// `[IGNORE | REPLACE] [AS] SELECT ...`
    pub query: Option<Query>,
    pub ignore: bool,
    pub replace: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: Ident,
    pub ty: TypeName,
    /// `NULL`, `NOT NULL`, or neither.
    pub nullable: Option<bool>,
    pub default: Option<DefaultValue>,
    /// `ON UPDATE CURRENT_TIMESTAMP`, with its digits of fraction.
    pub on_update: Option<u64>,
    pub auto_increment: bool,
    /// Never together with a default, ON UPDATE or AUTO_INCREMENT.
    pub generated: Option<Generated>,
    pub invisible: bool,
    pub srid: Option<u64>,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefaultValue {
    /// A literal or a negated number.
    Literal(Expr),
    /// `CURRENT_TIMESTAMP` or a synonym, with its digits of fraction.
    Now(u64),
    /// Whatever was in parentheses. MariaDB writes a call or a column without them.
    Expr(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    pub expr: Expr,
    pub stored: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyDef {
    pub kind: KeyKind,
    pub name: Option<Ident>,
    pub parts: Vec<KeyPart>,
    /// The index that comes with each foreign key, wanted only if no other key can serve it.
    pub is_implicit: bool,
    pub options: KeyOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Primary,
    Unique,
    /// `KEY` or `INDEX`, which constrains nothing.
    Index,
    Fulltext,
    Spatial,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyPart {
    pub value: KeyValue,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeyValue {
    /// In `name(prefix)`, only that many characters count.
    Column {
        name: Ident,
        prefix: Option<u64>,
    },
    Expr(Expr),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyOptions {
    /// `BTREE`, `HASH` or `RTREE`.
    pub using: Option<&'static str>,
    pub block_size: Option<u64>,
    /// `WITH PARSER name`
    pub parser: Option<Ident>,
    pub comment: Option<String>,
    pub invisible: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForeignKeyDef {
    /// The name after CONSTRAINT.
    pub name: Option<Ident>,
    pub columns: Vec<Ident>,
    pub parent: TableName,
    /// Empty when the statement lists none.
    pub parent_columns: Vec<Ident>,
    pub on_delete: ReferenceAction,
    pub on_update: ReferenceAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceAction {
    /// Also when none is written.
    NoAction,
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CheckDef {
    pub name: Option<Ident>,
    pub condition: Expr,
    pub enforced: bool,
    /// The column in whose definition it stands.
    pub column: Option<Ident>,
}

/// Options that say where MySQL puts its files, such as TABLESPACE, are dropped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableOptions {
    pub encoding: Encoding,
    pub auto_increment: Option<u64>,
    pub comment: Option<String>,
    pub engine: Option<Ident>,
    /// Those of [`TableOptions::SHOWN`], once each and in that order, with the value as it is
    /// shown. `None` asks for the default, which is not shown.
    pub others: Vec<(&'static str, Option<String>)>,
}

impl TableOptions {
    /// The options that are only shown, in the order of SHOW CREATE TABLE.
    pub const SHOWN: [&str; 12] = [
        "MIN_ROWS",
        "MAX_ROWS",
        "AVG_ROW_LENGTH",
        "PACK_KEYS",
        "STATS_PERSISTENT",
        "STATS_AUTO_RECALC",
        "STATS_SAMPLE_PAGES",
        "CHECKSUM",
        "DELAY_KEY_WRITE",
        "ROW_FORMAT",
        "KEY_BLOCK_SIZE",
        "COMPRESSION",
    ];
}

/// Also CREATE INDEX and DROP INDEX.
#[derive(Clone, Debug, PartialEq)]
pub struct AlterTable {
    pub name: TableName,
    /// ALGORITHM, LOCK, FORCE and VALIDATION leave none.
    pub actions: Vec<AlterAction>,
    pub options: TableOptions,
}

/// Keys and checks that are declared as part of a column are actions of their own.
#[derive(Clone, Debug, PartialEq)]
pub enum AlterAction {
    AddColumn {
        column: ColumnDef,
        place: Option<Place>,
    },
    /// CHANGE, or MODIFY, which keeps the name.
    ChangeColumn {
        name: Ident,
        column: ColumnDef,
        place: Option<Place>,
    },
    RenameColumn {
        from: Ident,
        to: Ident,
    },
    DropColumn(Ident),
    /// `None` is DROP DEFAULT.
    SetDefault {
        column: Ident,
        default: Option<DefaultValue>,
    },
    SetColumnVisible {
        column: Ident,
        visible: bool,
    },
    AddKey(KeyDef),
    RenameKey {
        from: Ident,
        to: Ident,
    },
    /// `DROP PRIMARY KEY` drops the key named `PRIMARY`.
    DropKey(Ident),
    SetKeyVisible {
        key: Ident,
        visible: bool,
    },
    AddForeignKey(ForeignKeyDef),
    DropForeignKey(Ident),
    AddCheck(CheckDef),
    DropCheck(Ident),
    /// `ALTER CHECK` or `ALTER CONSTRAINT`.
    SetEnforced {
        check: Ident,
        enforced: bool,
    },
    /// A check, a foreign key or a unique key.
    DropConstraint(Ident),
    /// `CONVERT TO CHARACTER SET`. The character set is `None` for DEFAULT.
    Convert(Encoding),
    RenameTo(TableName),
    OrderBy(Vec<OrderItem>),
    /// `ENABLE KEYS` or `DISABLE KEYS`.
    SetKeysEnabled(bool),
    /// `None` is REMOVE PARTITIONING.
    Partition(Option<Partitioning>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    First,
    After(Ident),
}
