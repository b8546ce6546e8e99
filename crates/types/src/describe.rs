//! What follows from a type: its family, the length of its text and its name in SQL.

use std::fmt;

use crate::{
    Collation, DataType, DecimalType, IntSize, IntType, Members, RealType, TextKind, TextType,
};

impl DataType {
    /// Whether this is an integer, DECIMAL, FLOAT or DOUBLE type.
    pub fn is_numeric(&self) -> bool {
        use DataType::{Decimal, Double, Float, Int};
        matches!(self, Int(_) | Decimal(_) | Float(_) | Double(_))
    }

    /// Whether this is DATE, DATETIME, TIMESTAMP or TIME.
    pub fn is_temporal(&self) -> bool {
        use DataType::{Date, DateTime, Time, Timestamp};
        matches!(self, Date | DateTime(_) | Timestamp(_) | Time(_))
    }

    /// The type that a value has once stored, when a quotient's hidden digits are gone.
    pub fn stored(&self) -> DataType {
        match *self {
            DataType::Decimal(ty) if !ty.uneven => DataType::Decimal(DecimalType {
                held: ty.scale,
                ..ty
            }),
            _ => self.clone(),
        }
    }

    /// The most characters that a value's text takes.
    pub fn text_length(&self) -> u32 {
        let fraction = |digits: u8| u32::from(digits) + u32::from(digits > 0);
        match self {
            DataType::Null => 0,
            DataType::Int(ty) => {
                u32::from(ty.digits.max(ty.zerofill.unwrap_or(0))) + u32::from(!ty.unsigned)
            }
            DataType::Decimal(ty) => {
                u32::from(ty.precision) + u32::from(ty.scale > 0) + u32::from(!ty.unsigned)
            }
            DataType::Float(ty) => ty.digits.map_or(12, |(all, _)| all.into()),
            DataType::Double(ty) => ty.digits.map_or(22, |(all, _)| all.into()),
            DataType::Bit(bits) => (*bits).into(),
            DataType::Year => 4,
            DataType::Date => 10,
            DataType::DateTime(digits) | DataType::Timestamp(digits) => 19 + fraction(*digits),
            DataType::Time(digits) => 10 + fraction(*digits),
            DataType::Text(ty) => ty.length,
            DataType::Enum(members) => name_lengths(members).max().unwrap_or(0),
            DataType::Set(members) => {
                let with_commas = name_lengths(members).map(|length| length + 1);
                with_commas.sum::<u32>().saturating_sub(1)
            }
            DataType::Json | DataType::Geometry => u32::MAX,
        }
    }
}

fn name_lengths(members: &Members) -> impl Iterator<Item = u32> {
    let charset = members.collation.charset();
    let names = members.names.iter();
    names.map(move |name| charset.char_count(name) as u32)
}

/// Writes the type as `SHOW COLUMNS` and `SHOW CREATE TABLE` do.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            DataType::Null => f.write_str("binary(0)"),
            DataType::Int(ty) => {
                f.write_str(int_name(ty.size))?;
                match ty.zerofill {
                    Some(width) => write!(f, "({width}) unsigned zerofill"),
                    None if is_boolean(ty) => f.write_str("(1)"),
                    None => write_sign(f, ty.unsigned),
                }
            }
            DataType::Decimal(ty) => {
                write!(f, "decimal({},{})", ty.precision, ty.scale)?;
                write_sign(f, ty.unsigned)
            }
            DataType::Float(ty) => write_real(f, "float", *ty),
            DataType::Double(ty) => write_real(f, "double", *ty),
            DataType::Bit(bits) => write!(f, "bit({bits})"),
            DataType::Year => f.write_str("year"),
            DataType::Date => f.write_str("date"),
            DataType::DateTime(digits) => write_temporal(f, "datetime", *digits),
            DataType::Timestamp(digits) => write_temporal(f, "timestamp", *digits),
            DataType::Time(digits) => write_temporal(f, "time", *digits),
            DataType::Text(ty) => write_text(f, ty),
            DataType::Enum(members) => write_members(f, "enum", members),
            DataType::Set(members) => write_members(f, "set", members),
            DataType::Json => f.write_str("json"),
            DataType::Geometry => f.write_str("geometry"),
        }
    }
}

/// The one display width that MySQL still shows without ZEROFILL, because drivers rely on it.
fn is_boolean(ty: &IntType) -> bool {
    ty.size == IntSize::Tiny && ty.display_width == Some(1) && !ty.unsigned
}

fn int_name(size: IntSize) -> &'static str {
    match size {
        IntSize::Tiny => "tinyint",
        IntSize::Small => "smallint",
        IntSize::Medium => "mediumint",
        IntSize::Int => "int",
        IntSize::Big => "bigint",
    }
}

fn write_sign(f: &mut fmt::Formatter<'_>, unsigned: bool) -> fmt::Result {
    f.write_str(if unsigned { " unsigned" } else { "" })
}

fn write_real(f: &mut fmt::Formatter<'_>, name: &str, ty: RealType) -> fmt::Result {
    f.write_str(name)?;
    if let Some((all, scale)) = ty.digits {
        write!(f, "({all},{scale})")?;
    }
    write_sign(f, ty.unsigned)
}

fn write_temporal(f: &mut fmt::Formatter<'_>, name: &str, digits: u8) -> fmt::Result {
    match digits {
        0 => f.write_str(name),
        _ => write!(f, "{name}({digits})"),
    }
}

fn write_text(f: &mut fmt::Formatter<'_>, ty: &TextType) -> fmt::Result {
    let (short, large) = match ty.collation {
        Collation::Binary => ("binary", "blob"),
        _ => ("char", "text"),
    };
    match (ty.kind, ty.length) {
        (TextKind::Fixed, length) => write!(f, "{short}({length})"),
        (TextKind::Varying, length) => write!(f, "var{short}({length})"),
        (TextKind::Large, ..=0xFF) => write!(f, "tiny{large}"),
        (TextKind::Large, ..=0xFFFF) => f.write_str(large),
        (TextKind::Large, ..=0xFF_FFFF) => write!(f, "medium{large}"),
        (TextKind::Large, _) => write!(f, "long{large}"),
    }
}

fn write_members(f: &mut fmt::Formatter<'_>, name: &str, members: &Members) -> fmt::Result {
    let names: Vec<String> = members.names.iter().map(|name| quote(name)).collect();
    write!(f, "{name}({})", names.join(","))
}

fn quote(name: &[u8]) -> String {
    let Ok(name) = str::from_utf8(name) else {
        let digits: String = name.iter().map(|byte| format!("{byte:02x}")).collect();
        return format!("x'{digits}'");
    };
    let mut quoted = String::from("'");
    for character in name.chars() {
        match character {
            '\'' => quoted.push_str("''"),
            '\\' => quoted.push_str(r"\\"),
            '\0' => quoted.push_str(r"\0"),
            '\n' => quoted.push_str(r"\n"),
            '\r' => quoted.push_str(r"\r"),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_boolean_shows_its_width() {
        let shown = |size, unsigned| {
            let ty = IntType {
                display_width: Some(1),
                ..IntType::new(size, unsigned)
            };
            DataType::Int(ty).to_string()
        };
        assert_eq!(shown(IntSize::Tiny, false), "tinyint(1)");
        assert_eq!(shown(IntSize::Tiny, true), "tinyint unsigned");
        assert_eq!(shown(IntSize::Int, false), "int");
    }

    #[test]
    fn members_are_quoted() {
        let members = Members {
            names: vec![b"a'\"\\\0\n\r".into(), b"\xFF".into()],
            collation: Collation::Binary,
        };
        let shown = DataType::Enum(members.into()).to_string();
        assert_eq!(shown, r#"enum('a''"\\\0\n\r',x'ff')"#);
    }
}
