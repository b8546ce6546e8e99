//! Types as statements spell them. Synonyms are resolved; lengths are not yet checked.

use porpoise_types::IntSize;

use super::Ident;

/// The type of a column.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeName {
    pub kind: TypeKind,
    /// Also set by ZEROFILL.
    pub unsigned: bool,
    pub zerofill: bool,
    /// Empty but for CHAR, VARCHAR, TEXT, ENUM and SET; COLLATE alone may follow any type.
    pub encoding: Encoding,
}

/// The character set and collation asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Encoding {
    /// From CHARACTER SET, or implied by NATIONAL, ASCII, UNICODE or BYTE.
    pub charset: Option<Ident>,
    pub collation: Option<Ident>,
    /// The attribute BINARY, which asks for the character set's `_bin` collation.
    pub binary: bool,
}

/// Numbers too large for a `u64` are held as `u64::MAX`.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// BOOL is `TINYINT(1)`.
    Int {
        size: IntSize,
        width: Option<u64>,
    },
    Decimal {
        precision: Option<u64>,
        scale: Option<u64>,
    },
    /// `FLOAT`, `FLOAT(bits of precision)` or `FLOAT(digits, scale)`.
    Float {
        precision: Option<u64>,
        scale: Option<u64>,
    },
    /// `DOUBLE [(digits, scale)]`, or REAL.
    Double(Option<(u64, u64)>),
    Bit(Option<u64>),
    Year,
    Date,
    /// With the digits of fraction, 0 if none are written.
    Time(u64),
    DateTime(u64),
    Timestamp(u64),
    /// With the length, 1 if none is written.
    Char(u64),
    Binary(u64),
    VarChar(u64),
    VarBinary(u64),
    Text(LobSize),
    Blob(LobSize),
    Enum(Vec<Vec<u8>>),
    Set(Vec<Vec<u8>>),
    Json,
    /// With the shape's name as MySQL shows it, such as `geometry` or `point`.
    Geometry(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LobSize {
    Tiny,
    Normal,
    Medium,
    Long,
    /// `TEXT(n)` or `BLOB(n)`: the smallest that holds this many characters.
    AtLeast(u64),
}

/// The target of a cast.
#[derive(Clone, Debug, PartialEq)]
pub enum CastType {
    Signed,
    Unsigned,
    Decimal {
        precision: Option<u64>,
        scale: Option<u64>,
    },
    /// With the bits of precision, if written.
    Float(Option<u64>),
    Double,
    /// The encoding never has a collation.
    Char {
        length: Option<u64>,
        encoding: Encoding,
    },
    Binary(Option<u64>),
    Year,
    Date,
    /// With the digits of fraction, 0 if none are written.
    Time(u64),
    DateTime(u64),
    /// `AT TIME ZONE [INTERVAL] 'zone' AS DATETIME(digits)`
    AtTimeZone {
        is_interval: bool,
        zone: String,
        digits: u64,
    },
    Json,
    /// `type ARRAY`, which has a meaning only in an index.
    Array(Box<CastType>),
}
