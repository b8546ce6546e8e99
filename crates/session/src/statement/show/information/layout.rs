//! A short way to declare the columns of a system table.

use std::sync::Arc;

use porpoise_types::{
    Coercibility, Collation, DataType, Field, IntSize, IntType, Members, TextKind, TextType,
};

/// Each column's name and type, and whether it may be NULL.
pub(super) type Layout = &'static [(&'static str, Type, bool)];

pub(super) const NULL: bool = true;
pub(super) const NOT_NULL: bool = false;

/// The name of a database or a table.
pub(super) const NAME: Type = Type::Exact(64);
/// The name of anything else.
pub(super) const LABEL: Type = Type::Caseless(64);
pub(super) const TEXT: Type = Type::Text(0xFFFF, Collation::Utf8mb3Bin);
pub(super) const LONG_TEXT: Type = Type::Text(u32::MAX, Collation::Utf8mb3Bin);

#[derive(Clone, Copy)]
pub(super) enum Type {
    /// A VARCHAR in which letter case counts.
    Exact(u32),
    Caseless(u32),
    Text(u32, Collation),
    Enum(&'static [&'static str]),
    Signed(IntSize),
    Unsigned(IntSize),
    DateTime,
    Timestamp,
    /// A column that is always NULL.
    Unused,
}

pub(super) fn fields(layout: Layout) -> Vec<Field> {
    let field = |&(name, ty, nullable): &(&str, Type, bool)| Field {
        name: name.to_owned(),
        ty: ty.declared(),
        nullable,
    };
    layout.iter().map(field).collect()
}

impl Type {
    fn declared(self) -> DataType {
        match self {
            Type::Exact(length) => DataType::varchar(length, Collation::Utf8mb3Bin),
            Type::Caseless(length) => DataType::varchar(length, Collation::SYSTEM),
            Type::Text(length, collation) => DataType::Text(TextType {
                kind: TextKind::Large,
                length,
                collation,
                coercibility: Coercibility::Implicit,
            }),
            Type::Enum(names) => DataType::Enum(Arc::new(Members {
                names: names.iter().map(|&name| name.into()).collect(),
                collation: Collation::Utf8mb3Bin,
            })),
            Type::Signed(size) => DataType::Int(IntType::new(size, false)),
            Type::Unsigned(size) => DataType::Int(IntType::new(size, true)),
            Type::DateTime => DataType::DateTime(0),
            Type::Timestamp => DataType::Timestamp(0),
            Type::Unused => DataType::varchar(0, Collation::Binary),
        }
    }
}
