//! The column that a table or a view takes from its query.

use porpoise_planner::{Origin, ResultColumn};
use porpoise_storage::catalog::Name;
use porpoise_storage::table::{ColumnDefault, ColumnTraits};
use porpoise_types::{
    Coercibility, Collation, DataType, Field, IntSize, IntType, TextKind, TextType, Value,
};

use super::draft::{Column, is_large, large_text};
use crate::Session;
use crate::write::zero_value;

/// An expression's string that may be longer than this many characters is stored as TEXT.
const MAX_VARCHAR: u32 = 512;

pub(in crate::statement) fn selected_column(session: &Session, column: &ResultColumn) -> Column {
    let ResultColumn { field, origin } = column;
    let field = Field {
        ty: column_type(&field.ty, origin.column.is_empty()),
        ..field.clone()
    };
    let computed = || ColumnTraits::plain(ColumnDefault::Value(Value::Null));
    let mut traits = inherited_traits(session, origin, &field).unwrap_or_else(computed);
    traits.invisible = false;
    traits.default = match traits.default {
        ColumnDefault::Missing | ColumnDefault::Generated { .. } => ColumnDefault::unstated(&field),
        ColumnDefault::AutoIncrement => ColumnDefault::Value(zero_value(&field.ty)),
        ColumnDefault::Value(Value::Null) if !field.nullable => zero_default(session, &field.ty),
        inherited => inherited,
    };
    (field, traits)
}

fn inherited_traits(session: &Session, origin: &Origin, field: &Field) -> Option<ColumnTraits> {
    let entry = session
        .entry(&Name::new(&origin.database, &origin.table))
        .ok()?;
    let table = entry.as_table()?.definition();
    let position = table.position(&origin.column)?;
    (table.fields[position].ty == field.ty).then(|| table.columns[position].clone())
}

fn zero_default(session: &Session, ty: &DataType) -> ColumnDefault {
    let mode = session.diagnostics.context.settings.sql_mode;
    let is_date = ty.is_temporal() && !matches!(ty, DataType::Time(_));
    match is_large(ty) || matches!(ty, DataType::Enum(_)) || (is_date && mode.no_zero_date) {
        true => ColumnDefault::Missing,
        false => ColumnDefault::Value(zero_value(ty)),
    }
}

fn column_type(ty: &DataType, is_computed: bool) -> DataType {
    match *ty {
        DataType::Null => DataType::varchar(0, Collation::Binary),
        DataType::Int(int) if int.size == IntSize::Big && ty.text_length() < 10 => {
            DataType::Int(IntType::new(IntSize::Int, int.unsigned))
        }
        DataType::Int(int) if is_computed && int.size == IntSize::Big => {
            DataType::Int(IntType::new(int.size, int.unsigned))
        }
        DataType::Int(int) if is_computed => DataType::Int(IntType {
            display_width: None,
            ..int
        }),
        DataType::Text(text) if fills_a_row(text) => {
            DataType::Text(large_text(u32::MAX, text.collation))
        }
        DataType::Text(text) => DataType::Text(TextType {
            coercibility: Coercibility::Implicit,
            ..if is_computed { widened(text) } else { text }
        }),
        _ => ty.stored(),
    }
}

/// The strings of files have no declared length, and are described by the longest VARCHAR.
fn fills_a_row(text: TextType) -> bool {
    let longest = u32::from(u16::MAX) / text.collation.charset().max_char_len();
    text.kind == TextKind::Varying && text.length == longest
}

fn widened(text: TextType) -> TextType {
    let bytes = match text.kind {
        TextKind::Large => text.length,
        _ if text.length <= MAX_VARCHAR => return text,
        _ => (text.length).saturating_mul(text.collation.charset().max_char_len()),
    };
    large_text(bytes.max(u16::MAX.into()), text.collation)
}
