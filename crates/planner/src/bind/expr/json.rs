//! JSON_VALUE.

use porpoise_functions::Expr;
use porpoise_syntax::ast::{CastType, JsonResponse, JsonValue};
use porpoise_types::{Coercibility, Collation, DataType, Result, TextKind, TextType};

use super::cast::scalar_type;
use crate::bind::Binder;
use crate::bind::column_type::{MAX_VARYING_BYTES, bind_encoding};

const DEFAULT_COLLATION: Collation = Collation::Utf8mb4_0900Bin;

impl<'a> Binder<'a> {
    pub(super) fn json_value(&mut self, call: &'a JsonValue) -> Result<Expr> {
        let ty = match &call.returning {
            None => DataType::Null,
            Some(CastType::Char { length, encoding }) => {
                text_type(*length, bind_encoding(encoding, DEFAULT_COLLATION)?)
            }
            Some(CastType::Binary(length)) => text_type(*length, Collation::Binary),
            Some(other) => scalar_type(other)?,
        };
        let mut args = vec![self.expr(&call.document)?, self.expr(&call.path)?];
        args.push(Expr::null(ty.clone()));
        for response in [&call.on_empty, &call.on_error] {
            args.push(Expr::boolean(*response == JsonResponse::Error));
            args.push(match response {
                JsonResponse::Default(value) => self.expr_for(value, &ty)?,
                _ => Expr::null(DataType::Null),
            });
        }
        self.call("json_value", args)
    }
}

fn text_type(characters: Option<u64>, collation: Collation) -> DataType {
    let characters = characters.unwrap_or(u64::MAX);
    let bytes = characters.saturating_mul(collation.charset().max_char_len().into());
    let (kind, length) = match bytes > MAX_VARYING_BYTES {
        true => (TextKind::Large, bytes),
        false => (TextKind::Varying, characters),
    };
    DataType::Text(TextType {
        kind,
        length: length.try_into().unwrap_or(u32::MAX),
        collation,
        coercibility: Coercibility::Literal,
    })
}
