//! The types of columns and of casts.

use porpoise_types::{Code, Error, IntSize, Result};

use super::Parser;
use super::name::implied;
use crate::ast::{CastType, Encoding, Ident, LobSize, TypeKind, TypeName};

pub const CHARACTER_SET: &[&str] = &["CHARACTER SET", "CHAR SET", "CHARSET"];

const INTEGERS: &[(&str, IntSize)] = &[
    ("TINYINT", IntSize::Tiny),
    ("INT1", IntSize::Tiny),
    ("SMALLINT", IntSize::Small),
    ("INT2", IntSize::Small),
    ("MEDIUMINT", IntSize::Medium),
    ("MIDDLEINT", IntSize::Medium),
    ("INT3", IntSize::Medium),
    ("INT", IntSize::Int),
    ("INTEGER", IntSize::Int),
    ("INT4", IntSize::Int),
    ("BIGINT", IntSize::Big),
    ("INT8", IntSize::Big),
];

const DOUBLES: &[&str] = &["DOUBLE PRECISION", "DOUBLE", "FLOAT8", "REAL"];

const VARCHARS: &[&str] = &[
    "VARCHAR",
    "VARCHARACTER",
    "CHAR VARYING",
    "CHARACTER VARYING",
];

const NATIONAL_VARCHARS: &[&str] = &["NVARCHAR", "NCHAR VARCHAR", "NCHAR VARYING"];

const BLOBS: &[(&str, LobSize)] = &[
    ("TINYBLOB", LobSize::Tiny),
    ("MEDIUMBLOB", LobSize::Medium),
    ("LONG VARBINARY", LobSize::Medium),
    ("LONGBLOB", LobSize::Long),
];

const TEXTS: &[(&str, LobSize)] = &[
    ("TINYTEXT", LobSize::Tiny),
    ("MEDIUMTEXT", LobSize::Medium),
    ("LONGTEXT", LobSize::Long),
];

const SHAPES: &[(&str, &str)] = &[
    ("GEOMETRY", "geometry"),
    ("GEOMETRYCOLLECTION", "geomcollection"),
    ("GEOMCOLLECTION", "geomcollection"),
    ("LINESTRING", "linestring"),
    ("MULTILINESTRING", "multilinestring"),
    ("MULTIPOINT", "multipoint"),
    ("MULTIPOLYGON", "multipolygon"),
    ("POINT", "point"),
    ("POLYGON", "polygon"),
];

const CHARSET_SHORTHANDS: &[(&str, &str)] =
    &[("ASCII", "latin1"), ("UNICODE", "ucs2"), ("BYTE", "binary")];

const NATIONAL_CHARSET: &str = "utf8mb3";

impl Parser<'_> {
    /// `type [COLLATE name]`
    pub fn collated_type(&mut self) -> Result<TypeName> {
        let mut ty = self.type_name()?;
        ty.encoding.collation = self.after("COLLATE", Self::encoding_name)?;
        Ok(ty)
    }

    fn type_name(&mut self) -> Result<TypeName> {
        if let Some(kind) = self.numeric_type()? {
            return Ok(self.with_sign(kind));
        }
        if self.at_any(&["NATIONAL", "NCHAR", "NVARCHAR"]) {
            return self.national_type();
        }
        if let Some(kind) = self.binary_type()? {
            return Ok(plain(kind));
        }
        if let Some(kind) = self.text_type()? {
            let encoding = self.encoding()?;
            return Ok(TypeName {
                encoding,
                ..plain(kind)
            });
        }
        self.other_type().map(plain)
    }

    fn numeric_type(&mut self) -> Result<Option<TypeKind>> {
        Ok(Some(if let Some(size) = self.choose(INTEGERS) {
            let width = self.optional_length()?;
            TypeKind::Int { size, width }
        } else if self.eat_any(&["DECIMAL", "DEC", "NUMERIC", "FIXED"]) {
            let (precision, scale) = self.precision_and_scale()?;
            TypeKind::Decimal { precision, scale }
        } else if self.eat_any(&["FLOAT", "FLOAT4"]) || self.eat_real_as_float() {
            let (precision, scale) = self.precision_and_scale()?;
            TypeKind::Float { precision, scale }
        } else if self.eat_any(DOUBLES) {
            TypeKind::Double(self.if_parenthesized(|parser| {
                let digits = parser.type_number()?;
                parser.expect(",")?;
                Ok((digits, parser.type_number()?))
            })?)
        } else {
            return Ok(None);
        }))
    }

    fn with_sign(&mut self, kind: TypeKind) -> TypeName {
        let mut ty = plain(kind);
        loop {
            if self.eat("UNSIGNED") {
                ty.unsigned = true;
            } else if self.eat("ZEROFILL") {
                (ty.unsigned, ty.zerofill) = (true, true);
            } else if !self.eat("SIGNED") {
                return ty;
            }
        }
    }

    fn national_type(&mut self) -> Result<TypeName> {
        let charset = Some(implied(NATIONAL_CHARSET, self.peek().span));
        let varying = if self.eat("NATIONAL") {
            self.eat_any(VARCHARS)
        } else {
            self.eat_any(NATIONAL_VARCHARS)
        };
        let mut ty = plain(if varying {
            TypeKind::VarChar(self.length()?)
        } else if self.eat_any(&["NCHAR", "CHAR", "CHARACTER"]) {
            TypeKind::Char(self.optional_length()?.unwrap_or(1))
        } else {
            return Err(self.expected("CHAR or VARCHAR"));
        });
        ty.encoding.charset = charset;
        ty.encoding.binary = self.eat("BINARY");
        Ok(ty)
    }

    fn binary_type(&mut self) -> Result<Option<TypeKind>> {
        Ok(Some(if self.eat("BINARY") {
            TypeKind::Binary(self.optional_length()?.unwrap_or(1))
        } else if self.eat("VARBINARY") {
            TypeKind::VarBinary(self.length()?)
        } else if self.eat("BLOB") {
            TypeKind::Blob(self.lob_size()?)
        } else {
            return Ok(self.choose(BLOBS).map(TypeKind::Blob));
        }))
    }

    fn text_type(&mut self) -> Result<Option<TypeKind>> {
        Ok(Some(if self.eat_any(VARCHARS) {
            TypeKind::VarChar(self.length()?)
        } else if self.eat_any(&["CHAR", "CHARACTER"]) {
            TypeKind::Char(self.optional_length()?.unwrap_or(1))
        } else if self.eat("TEXT") {
            TypeKind::Text(self.lob_size()?)
        } else if self.eat("LONG") {
            self.eat_any(VARCHARS);
            TypeKind::Text(LobSize::Medium)
        } else if self.eat("ENUM") {
            TypeKind::Enum(self.tuple(Self::byte_string)?)
        } else if self.eat("SET") {
            TypeKind::Set(self.tuple(Self::byte_string)?)
        } else {
            return Ok(self.choose(TEXTS).map(TypeKind::Text));
        }))
    }

    fn other_type(&mut self) -> Result<TypeKind> {
        Ok(if self.eat_any(&["BOOL", "BOOLEAN"]) {
            TypeKind::Int {
                size: IntSize::Tiny,
                width: Some(1),
            }
        } else if self.eat("BIT") {
            TypeKind::Bit(self.optional_length()?)
        } else if self.eat("YEAR") {
            self.year()?
        } else if self.eat("DATE") {
            TypeKind::Date
        } else if self.eat("TIME") {
            TypeKind::Time(self.fraction_digits()?)
        } else if self.eat("DATETIME") {
            TypeKind::DateTime(self.fraction_digits()?)
        } else if self.eat("TIMESTAMP") {
            TypeKind::Timestamp(self.fraction_digits()?)
        } else if self.eat("JSON") {
            TypeKind::Json
        } else if let Some(shape) = self.choose(SHAPES) {
            TypeKind::Geometry(shape)
        } else {
            self.refuse("MariaDB's type", &["INET4", "INET6", "UUID", "VECTOR"])?;
            return Err(self.expected("a type"));
        })
    }

    fn year(&mut self) -> Result<TypeKind> {
        let span = self.peek().span;
        if self.optional_length()?.is_some_and(|width| width != 4) {
            let message = "Invalid display width. Use YEAR instead.";
            return Err(Error::new(Code::INVALID_YEAR_LENGTH, message).at(span));
        }
        Ok(self.with_sign(TypeKind::Year).kind)
    }

    pub(super) fn cast_type(&mut self) -> Result<CastType> {
        if let Some(shape) = self.look_up(SHAPES) {
            return Err(self.unsupported(&format!("CAST to {}", shape.to_uppercase())));
        }
        if let Some(ty) = self.numeric_cast_type()? {
            return Ok(ty);
        }
        Ok(if self.eat_any(&["CHAR", "CHARACTER"]) {
            CastType::Char {
                length: self.optional_length()?,
                encoding: self.encoding()?,
            }
        } else if self.eat_any(&["NCHAR", "NATIONAL CHAR"]) {
            let encoding = Encoding {
                charset: Some(implied(NATIONAL_CHARSET, self.peek().span)),
                ..Encoding::default()
            };
            let length = self.optional_length()?;
            CastType::Char { length, encoding }
        } else if self.eat("BINARY") {
            CastType::Binary(self.optional_length()?)
        } else if self.eat("YEAR") {
            CastType::Year
        } else if self.eat("DATE") {
            CastType::Date
        } else if self.eat("TIME") {
            CastType::Time(self.fraction_digits()?)
        } else if self.eat("DATETIME") {
            CastType::DateTime(self.fraction_digits()?)
        } else if self.eat("JSON") {
            CastType::Json
        } else {
            return Err(self.expected("a type to cast to, such as SIGNED, DECIMAL, CHAR or DATE"));
        })
    }

    fn numeric_cast_type(&mut self) -> Result<Option<CastType>> {
        Ok(Some(if self.eat("SIGNED") {
            self.eat_any(&["INT", "INTEGER"]);
            CastType::Signed
        } else if self.eat("UNSIGNED") {
            self.eat_any(&["INT", "INTEGER"]);
            CastType::Unsigned
        } else if self.eat_any(&["DECIMAL", "DEC"]) {
            let (precision, scale) = self.precision_and_scale()?;
            CastType::Decimal { precision, scale }
        } else if self.eat_any(&["FLOAT", "FLOAT4"]) {
            CastType::Float(self.optional_length()?)
        } else if self.eat_real_as_float() {
            CastType::Float(None)
        } else {
            return Ok(self.eat_any(DOUBLES).then_some(CastType::Double));
        }))
    }

    fn eat_real_as_float(&mut self) -> bool {
        self.lexer.dialect.real_as_float && self.eat("REAL")
    }

    /// A character set and the attribute BINARY, each optional, in either order.
    fn encoding(&mut self) -> Result<Encoding> {
        let binary = self.eat("BINARY");
        Ok(Encoding {
            charset: self.charset()?,
            collation: None,
            binary: binary || self.eat("BINARY"),
        })
    }

    fn charset(&mut self) -> Result<Option<Ident>> {
        if self.eat_any(CHARACTER_SET) {
            return self.encoding_name().map(Some);
        }
        let span = self.peek().span;
        let name = self.choose(CHARSET_SHORTHANDS);
        Ok(name.map(|name| implied(name, span)))
    }

    fn precision_and_scale(&mut self) -> Result<(Option<u64>, Option<u64>)> {
        let numbers = self.if_parenthesized(|parser| {
            let precision = Some(parser.type_number()?);
            Ok((precision, parser.after(",", Self::type_number)?))
        })?;
        Ok(numbers.unwrap_or_default())
    }

    fn lob_size(&mut self) -> Result<LobSize> {
        let length = self.optional_length()?;
        Ok(length.map_or(LobSize::Normal, LobSize::AtLeast))
    }

    fn fraction_digits(&mut self) -> Result<u64> {
        Ok(self.optional_length()?.unwrap_or(0))
    }

    fn length(&mut self) -> Result<u64> {
        self.parenthesized(Self::type_number)
    }

    pub(super) fn optional_length(&mut self) -> Result<Option<u64>> {
        self.if_parenthesized(Self::type_number)
    }

    /// Saturates, so that an absurd length gets the type's own error and not a syntax error.
    fn type_number(&mut self) -> Result<u64> {
        let text = self.text(self.peek());
        let only_digits = !text.is_empty() && text.iter().all(u8::is_ascii_digit);
        match self.unsigned() {
            Err(_) if only_digits => {
                self.advance();
                Ok(u64::MAX)
            }
            number => number,
        }
    }
}

/// The type without attributes.
pub fn plain(kind: TypeKind) -> TypeName {
    TypeName {
        kind,
        unsigned: false,
        zerofill: false,
        encoding: Encoding::default(),
    }
}
