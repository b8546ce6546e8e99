//! Keys: their parts, names and order.

use std::mem::take;

use porpoise_storage::table::{
    ColumnDefault, Definition, IndexedColumn, Key, KeyKind, KeyPart, KeyValue,
};
use porpoise_syntax::ast::{self, ExprKind, KeyDef};
use porpoise_types::{Code, Collation, DataType, Error, Field, Result, TextKind, Value};

use super::{Draft, is_large, size};
use crate::diagnostics::Level;
use crate::statement::name;

const CANNOT_INDEX_COLUMN: Code = Code::new(1167, "42000");
const SPATIAL_CANT_HAVE_NULL: Code = Code::new(1252, "42000");
const BAD_FULLTEXT_COLUMN: Code = Code::new(1283, "HY000");
const SPATIAL_NEEDS_GEOMETRY: Code = Code::new(1687, "42000");
const UNSUPPORTED_FOR_GENERATED: Code = Code::new(3106, "HY000");
const UNSUPPORTED_ALGORITHM: Code = Code::new(3502, "HY000");
const INVISIBLE_PRIMARY_KEY: Code = Code::new(3522, "HY000");
const UNIQUE_SPATIAL_KEY: Code = Code::new(3728, "HY000");
const FUNCTIONAL_PRIMARY_KEY: Code = Code::new(3756, "HY000");
const FUNCTIONAL_KEY_ON_COLUMN: Code = Code::new(3762, "HY000");

const PRIMARY: &str = "PRIMARY";
const MAX_KEYS: usize = 64;
const MAX_PARTS: usize = 16;

impl Draft<'_> {
    /// A key without a name gets one at the end, when it is known which keys stay.
    pub fn add_key(&mut self, key: &KeyDef) -> Result<()> {
        if key.parts.len() > MAX_PARTS {
            let message = format!("Too many key parts specified; max {MAX_PARTS} parts allowed");
            return Err(Error::new(Code::TOO_MANY_KEY_PARTS, message));
        }
        let parts = key.parts.iter().map(|part| self.key_part(key.kind, part));
        let parts: Vec<KeyPart> = parts.collect::<Result<_>>()?;
        let is_shape = |part: &KeyPart| matches!(part.value, KeyValue::Column(it) if self.table.fields[it.position].ty == DataType::Geometry);
        let kind = match key.kind {
            ast::KeyKind::Primary => KeyKind::Primary,
            ast::KeyKind::Unique => KeyKind::Unique,
            ast::KeyKind::Index if !parts.iter().any(is_shape) => KeyKind::Index,
            ast::KeyKind::Fulltext => KeyKind::Fulltext,
            ast::KeyKind::Index | ast::KeyKind::Spatial => KeyKind::Spatial,
        };
        let name = match (kind, &key.name) {
            (KeyKind::Primary, _) => PRIMARY,
            (_, Some(name)) => check_key_name(&name.name).map(|()| &name.name)?,
            (_, None) => "",
        };
        self.table.keys.push(Key {
            name: name.to_owned(),
            kind,
            parts,
            is_implicit: key.is_implicit,
            invisible: key.options.invisible,
            algorithm: self.algorithm(key.options.using),
            parser: key
                .options
                .parser
                .as_ref()
                .map(|parser| parser.name.clone()),
            comment: key.options.comment.clone().unwrap_or_default(),
        });
        // Bounds the work of comparing keys, which comes before the exact count.
        check_count(self.table.keys.len() / 4)
    }

    fn algorithm(&self, asked: Option<&str>) -> Option<String> {
        if asked == Some("HASH") && self.table.options.engine != "MEMORY" {
            let message = "This storage engine does not support the HASH index algorithm, storage \
                           engine default was used instead.";
            self.session
                .diagnostics
                .raise(Level::Note, Error::new(UNSUPPORTED_ALGORITHM, message));
            return None;
        }
        asked.filter(|&asked| asked != "RTREE").map(str::to_owned)
    }

    fn key_part(&self, kind: ast::KeyKind, part: &ast::KeyPart) -> Result<KeyPart> {
        let value = match (&part.value, kind) {
            (ast::KeyValue::Column { name, prefix }, _) => {
                let position = self.key_column(&name.name)?;
                let prefix = prefix.map(|it| check_prefix(it, &self.table.fields[position]));
                let prefix = prefix.transpose()?.flatten();
                KeyValue::Column(IndexedColumn { position, prefix })
            }
            (ast::KeyValue::Expr(expr), _) if matches!(expr.kind, ExprKind::Column(_)) => {
                let message = "Functional index on a column is not supported. Consider using a \
                               regular index instead.";
                return Err(Error::new(FUNCTIONAL_KEY_ON_COLUMN, message));
            }
            (ast::KeyValue::Expr(_), ast::KeyKind::Primary) => {
                let message = "The primary key cannot be a functional index";
                return Err(Error::new(FUNCTIONAL_PRIMARY_KEY, message));
            }
            (ast::KeyValue::Expr(expr), ast::KeyKind::Index) => KeyValue::Expr(self.kept(expr)?),
            _ => {
                return Err(Error::unsupported(
                    "a UNIQUE, FULLTEXT or SPATIAL key on an expression",
                ));
            }
        };
        let descending = part.descending;
        Ok(KeyPart { value, descending })
    }

    pub(super) fn key_column(&self, name: &str) -> Result<usize> {
        self.table.position(name).ok_or_else(|| {
            let message = format!("Key column '{name}' doesn't exist in table");
            Error::new(Code::KEY_COLUMN_MISSING, message)
        })
    }

    pub(super) fn finish_keys(&mut self) -> Result<()> {
        let keys = take(&mut self.table.keys);
        for (at, key) in keys.iter().enumerate() {
            if !is_redundant(&keys, at) {
                let name = key_name(&self.table, key)?;
                check_key(&self.table, key)?;
                self.table.keys.push(Key {
                    name,
                    ..key.clone()
                });
            }
        }
        check_count(self.table.keys.len())?;
        self.tighten_primary_key()?;
        let mut keys = take(&mut self.table.keys);
        keys.sort_by_key(|key| rank(&self.table, key));
        self.table.keys = keys;
        if self.table.clustered_key().is_some_and(|key| key.invisible) {
            return Err(Error::new(
                INVISIBLE_PRIMARY_KEY,
                "A primary key index cannot be invisible",
            ));
        }
        Ok(())
    }

    /// Makes its columns NOT NULL.
    fn tighten_primary_key(&mut self) -> Result<()> {
        let table = &mut self.table;
        let primary = table.keys.iter().find(|key| key.kind == KeyKind::Primary);
        for IndexedColumn { position, .. } in primary.map(Key::columns).unwrap_or_default() {
            let (field, traits) = (&mut table.fields[position], &mut table.columns[position]);
            if self.said_null.contains(&field.name) {
                let message = "All parts of a PRIMARY KEY must be NOT NULL; if you need NULL in a \
                               key, use UNIQUE instead";
                return Err(Error::new(Code::PRIMARY_CANT_HAVE_NULL, message));
            }
            if traits.is_virtual() {
                let message = "'Defining a virtual generated column as primary key' is not \
                               supported for generated columns.";
                return Err(Error::new(UNSUPPORTED_FOR_GENERATED, message));
            }
            field.nullable = false;
            if traits.default == ColumnDefault::Value(Value::Null) {
                traits.default = ColumnDefault::Missing;
            }
        }
        Ok(())
    }
}

fn check_count(keys: usize) -> Result<()> {
    if keys <= MAX_KEYS {
        return Ok(());
    }
    let message = format!("Too many keys specified; max {MAX_KEYS} keys allowed");
    Err(Error::new(Code::TOO_MANY_KEYS, message))
}

/// A prefix that is the whole column is none.
fn check_prefix(length: u64, Field { name, ty, .. }: &Field) -> Result<Option<usize>> {
    match ty {
        _ if length == 0 => Err(Error::new(
            Code::KEY_PART_ZERO,
            format!("Key part '{name}' length cannot be 0"),
        )),
        DataType::Text(text)
            if text.kind != TextKind::Large && length == u64::from(text.length) =>
        {
            Ok(None)
        }
        DataType::Text(text) if length <= text.length.into() => Ok(Some(length as usize)),
        // Older dumps give a spatial key the length of its bounding box.
        DataType::Json | DataType::Geometry => Ok(None),
        _ => {
            let message = "Incorrect prefix key; the used key part isn't a string, the used length \
                           is longer than the key part, or the storage engine doesn't support \
                           unique prefix keys";
            Err(Error::new(Code::WRONG_SUB_KEY, message))
        }
    }
}

/// Whether a key was made for a foreign key that another can serve. Of two alike, the later stays.
fn is_redundant(keys: &[Key], at: usize) -> bool {
    let columns: Vec<usize> = keys[at].columns().iter().map(|it| it.position).collect();
    let serves = |(other_at, other): (usize, &Key)| {
        let is_better = !other.is_implicit || other.parts.len() > columns.len() || other_at > at;
        is_better && other.starts_with(&columns)
    };
    keys[at].is_implicit && keys.iter().enumerate().any(serves)
}

pub fn check_key_name(name: &str) -> Result<()> {
    name::check_length(name)?;
    if name::same(name, PRIMARY) || !name::is_valid(name) {
        let message = format!("Incorrect index name '{name}'");
        return Err(Error::new(Code::WRONG_NAME_FOR_INDEX, message));
    }
    Ok(())
}

/// The name that `key` has once it follows the keys of `table`.
fn key_name(table: &Definition, key: &Key) -> Result<String> {
    let is_taken = |name: &str| table.keys.iter().any(|other| name::same(name, &other.name));
    match key.name.as_str() {
        "" => {
            let stem = match key.parts.first().map(|part| &part.value) {
                Some(KeyValue::Column(column)) => &table.fields[column.position].name,
                _ => "functional_index",
            };
            let (mut name, mut number) = (stem.to_owned(), 1);
            while is_taken(&name) || name::same(&name, PRIMARY) {
                number += 1;
                name = format!("{stem:.61}_{number}");
            }
            Ok(name)
        }
        name if !is_taken(name) => Ok(name.to_owned()),
        PRIMARY => Err(Error::new(
            Code::MULTIPLE_PRIMARY_KEY,
            "Multiple primary key defined",
        )),
        name => Err(Error::new(
            Code::DUP_KEY_NAME,
            format!("Duplicate key name '{name}'"),
        )),
    }
}

fn check_key(table: &Definition, key: &Key) -> Result<()> {
    let columns = key.columns();
    for (at, column) in columns.iter().enumerate() {
        let field = &table.fields[column.position];
        if columns[..at]
            .iter()
            .any(|earlier| earlier.position == column.position)
        {
            return Err(name::duplicate_column(&field.name));
        }
        check_part(key.kind, field, column.prefix)?;
    }
    match key.kind {
        KeyKind::Fulltext | KeyKind::Spatial => Ok(()),
        _ => size::check_key(table, key),
    }
}

fn check_part(kind: KeyKind, field: &Field, prefix: Option<usize>) -> Result<()> {
    let name = &field.name;
    let (code, message) = match (kind, &field.ty) {
        (KeyKind::Fulltext, ty) if ty.collation() != Collation::Binary => return Ok(()),
        (KeyKind::Fulltext, _) => (
            BAD_FULLTEXT_COLUMN,
            format!("Column '{name}' cannot be part of FULLTEXT index"),
        ),
        (KeyKind::Spatial, DataType::Geometry) if !field.nullable => return Ok(()),
        (KeyKind::Spatial, DataType::Geometry) => (
            SPATIAL_CANT_HAVE_NULL,
            "All parts of a SPATIAL index must be NOT NULL".to_owned(),
        ),
        (KeyKind::Spatial, _) => (
            SPATIAL_NEEDS_GEOMETRY,
            "A SPATIAL index may only contain a geometrical type column".to_owned(),
        ),
        (_, DataType::Geometry) => (
            UNIQUE_SPATIAL_KEY,
            "Spatial indexes can't be primary or unique indexes.".to_owned(),
        ),
        (_, DataType::Json) => (
            Code::JSON_USED_AS_KEY,
            format!(
                "JSON column '{name}' supports indexing only via generated columns on a \
                 specified JSON path."
            ),
        ),
        (_, ty) if is_large(ty) && prefix.is_none() => (
            Code::BLOB_KEY_WITHOUT_LENGTH,
            format!("BLOB/TEXT column '{name}' used in key specification without a key length"),
        ),
        (_, DataType::Text(text)) if text.length == 0 => (
            CANNOT_INDEX_COLUMN,
            format!("The used storage engine can't index column '{name}'"),
        ),
        _ => return Ok(()),
    };
    Err(Error::new(code, message))
}

/// MySQL puts first the keys that would make the best primary key.
fn rank(table: &Definition, key: &Key) -> u8 {
    let columns = key.columns();
    let is_nullable = columns.iter().any(|it| table.fields[it.position].nullable);
    let is_partial = columns.iter().any(|it| it.prefix.is_some());
    match key.kind {
        KeyKind::Primary => 0,
        KeyKind::Unique => 1 + 2 * u8::from(is_nullable) + u8::from(is_partial),
        KeyKind::Index | KeyKind::Spatial => 5 + u8::from(columns.len() < key.parts.len()),
        KeyKind::Fulltext => 7,
    }
}
