//! A column that a table takes from its query.

use porpoise_planner::{Origin, ResultColumn};
use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::table::ColumnDefault;
use porpoise_syntax::ast::KeyDef;
use porpoise_types::{
    Coercibility, Collation, DataType, Field, IntSize, IntType, TextKind, TextType, Value,
};

use super::{NewColumn, key};
use crate::Session;
use crate::statement::name;
use crate::write::zero_value;

/// An expression's string that may be longer than this many characters is stored as TEXT.
const MAX_VARCHAR: u32 = 512;

/// The sizes in bytes of TEXT and MEDIUMTEXT. What is longer is LONGTEXT.
const TEXT_SIZES: [u32; 2] = [0xFFFF, 0xFF_FFFF];

pub(super) fn column(session: &Session, column: &ResultColumn, keys: &[KeyDef]) -> NewColumn {
    let ResultColumn { field, origin } = column;
    let field = Field {
        name: field.name.clone(),
        ty: column_type(&field.ty, origin.column.is_empty()),
        nullable: field.nullable && !key::is_primary(&field.name, keys),
    };
    let default = match inherited_default(session, origin, &field) {
        None | Some(ColumnDefault::Missing) if field.nullable => ColumnDefault::Value(Value::Null),
        None | Some(ColumnDefault::Value(Value::Null)) if !field.nullable => {
            ColumnDefault::Value(zero_value(&field.ty))
        }
        inherited => inherited.unwrap_or(ColumnDefault::Missing),
    };
    NewColumn {
        field,
        default,
        auto_increment: false,
    }
}

fn inherited_default(session: &Session, origin: &Origin, field: &Field) -> Option<ColumnDefault> {
    let Ok(Entry::Table(table)) = session.entry(&Name::new(&origin.database, &origin.table)) else {
        return None;
    };
    let definition = table.definition();
    let is_origin = |other: &Field| name::same(&other.name, &origin.column) && other.ty == field.ty;
    let position = definition.fields.iter().position(is_origin)?;
    Some(definition.columns[position].default.clone())
        .filter(|it| *it != ColumnDefault::AutoIncrement)
}

fn column_type(ty: &DataType, is_computed: bool) -> DataType {
    match *ty {
        DataType::Null => DataType::varchar(0, Collation::Binary),
        DataType::Int(int) if is_computed && int.size == IntSize::Big => {
            let size = match ty.text_length() {
                ..10 => IntSize::Int,
                _ => IntSize::Big,
            };
            DataType::Int(IntType::new(size, int.unsigned))
        }
        DataType::Int(int) if is_computed => DataType::Int(IntType {
            display_width: None,
            ..int
        }),
        DataType::Text(text) => DataType::Text(TextType {
            coercibility: Coercibility::Implicit,
            ..if is_computed { widened(text) } else { text }
        }),
        _ => ty.stored(),
    }
}

fn widened(text: TextType) -> TextType {
    let bytes = match text.kind {
        TextKind::Large => text.length,
        _ if text.length <= MAX_VARCHAR => return text,
        _ => text
            .length
            .saturating_mul(text.collation.charset().max_char_len()),
    };
    let size = TEXT_SIZES.into_iter().find(|&size| bytes <= size);
    TextType {
        kind: TextKind::Large,
        length: size.unwrap_or(u32::MAX),
        ..text
    }
}
