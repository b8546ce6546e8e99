//! The values and types of literals.

use porpoise_functions::Expr;
use porpoise_syntax::ast::Literal;
use porpoise_types::convert::{TemporalKind, invalid_characters, temporal_literal};
use porpoise_types::text::Charset;
use porpoise_types::{
    Coercibility, Collation, DataType, Error, IntSize, IntType, Result, TextKind, TextType, Value,
    decimal,
};

use super::operand::Operand;
use crate::bind::Binder;

/// The bytes of a string that count as one term against the size of a statement.
const BYTES_PER_TERM: usize = 128;

impl Binder<'_> {
    pub(super) fn literal(&mut self, literal: &Literal) -> Result<Operand> {
        let expr = match literal {
            Literal::Null => Expr::null(DataType::Null),
            Literal::Bool(value) => Expr::boolean(*value),
            Literal::Number(digits) => number(digits, false)?,
            Literal::Float(text) => {
                let value = text.parse().map_err(Error::internal)?;
                Expr::literal(Value::Real(value), DataType::DOUBLE)
            }
            Literal::String { bytes, charset } => self.string(bytes, charset.as_deref())?,
            Literal::Hex(bytes) => {
                self.spend_on_text(bytes)?;
                return Ok(Operand::Hex(bytes.clone()));
            }
            Literal::Date(text) => self.temporal(TemporalKind::Date, text)?,
            Literal::Time(text) => self.temporal(TemporalKind::Time, text)?,
            Literal::Timestamp(text) => self.temporal(TemporalKind::Timestamp, text)?,
        };
        Ok(Operand::Scalar(expr))
    }

    pub(super) fn spend_on_text(&mut self, bytes: &[u8]) -> Result<()> {
        self.spend(1 + bytes.len() / BYTES_PER_TERM)
    }

    fn string(&mut self, bytes: &[u8], introducer: Option<&str>) -> Result<Expr> {
        self.spend_on_text(bytes)?;
        let Some(name) = introducer else {
            return self.plain_string(bytes);
        };
        let charset = Charset::from_name(name)?;
        let held = charset.decode(bytes);
        match &held[charset.valid_len(&held, charset)..] {
            [] => Ok(text(&held, charset.default_collation())),
            invalid => Err(invalid_characters(invalid, charset)),
        }
    }

    fn plain_string(&self, bytes: &[u8]) -> Result<Expr> {
        let collation = self.settings.collation;
        if self.statement.open_views.is_empty() {
            return Ok(text(&self.settings.string_literal(bytes), collation));
        }
        // The text of a view did not arrive over this connection.
        match (Charset::Utf8mb4.is_valid(bytes), collation.charset()) {
            (true, Charset::Utf8mb4) => Ok(text(bytes, collation)),
            (true, _) => Ok(text(bytes, Collation::DEFAULT)),
            (false, _) => Err(Error::unsupported("a view with a string that is not UTF-8")),
        }
    }

    fn temporal(&self, kind: TemporalKind, text: &str) -> Result<Expr> {
        let (value, ty) = temporal_literal(kind, text.as_bytes(), self.settings)?;
        Ok(Expr::literal(value, ty))
    }
}

pub fn text(bytes: &[u8], collation: Collation) -> Expr {
    let ty = TextType {
        kind: TextKind::Varying,
        length: collation.charset().char_count(bytes) as u32,
        collation,
        coercibility: Coercibility::Literal,
    };
    Expr::literal(Value::bytes(bytes), DataType::Text(ty))
}

/// The first of BIGINT, BIGINT UNSIGNED and DECIMAL that holds the number.
pub fn number(digits: &str, negative: bool) -> Result<Expr> {
    if let Ok(magnitude) = digits.parse::<u64>() {
        let value = if negative {
            -i128::from(magnitude)
        } else {
            magnitude.into()
        };
        let widest = IntType::new(IntSize::Big, value > i64::MAX.into());
        if value >= widest.range().0 {
            let digits = digits.len().min(widest.digits.into()) as u8;
            return Ok(Expr::literal(
                Value::int(value),
                DataType::Int(IntType { digits, ..widest }),
            ));
        }
    }
    let (value, ty) = decimal::parse_literal(digits)
        .ok_or_else(|| Error::unsupported("an exact number of over 65 digits"))?;
    let value = if negative { -value } else { value };
    Ok(Expr::literal(Value::Exact(value), DataType::Decimal(ty)))
}
