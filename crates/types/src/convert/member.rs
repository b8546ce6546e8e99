//! Conversions to ENUM and SET.

use super::{Conversion, Input};
use crate::{DataType, Members, Result, Value, ValueRef};

impl Conversion<'_> {
    pub(super) fn enum_member(&mut self, input: Input<'_>, members: &Members) -> Result<Value> {
        let count = members.names.len() as u64;
        if matches!(input.ty, DataType::Enum(same) if **same == *members) {
            return Ok(input.value.to_value());
        }
        let position = if input.ty.is_numeric() {
            Some(self.whole_number(input)).filter(|&position| position > 0)
        } else {
            let text = self.text_in(input, members.collation.charset());
            let name = members.unpadded(&text);
            members
                .index_of(name)
                .map(|index| index + 1)
                .or_else(|| spelled_number(name))
        };
        let position = position.filter(|&position| position <= count);
        if position.is_none() {
            self.complain(self.data_truncated())?;
        }
        Ok(Value::int(position.unwrap_or(0)))
    }

    pub(super) fn set_members(&mut self, input: Input<'_>, members: &Members) -> Result<Value> {
        let all = ((1_u128 << members.names.len().min(64)) - 1) as u64;
        let (bits, complete) = if input.ty.is_numeric() {
            let bits = self.whole_number(input);
            (bits & all, bits <= all)
        } else {
            let text = self.text_in(input, members.collation.charset());
            let list = members.unpadded(&text);
            match (members.bits_of(list), spelled_number(list)) {
                ((0, false), Some(bits)) if bits <= all => (bits, true),
                (named, _) => named,
            }
        };
        if !complete {
            self.complain(self.data_truncated())?;
        }
        Ok(Value::int(bits))
    }

    /// A number without its fraction, as 64 bits.
    fn whole_number(&self, input: Input<'_>) -> u64 {
        match (input.value, input.ty) {
            (ValueRef::Exact(value), DataType::Int(_)) => value.as_i128() as u64,
            _ => self.number_of(input).to_f64() as i64 as u64,
        }
    }
}

fn spelled_number(text: &[u8]) -> Option<u64> {
    str::from_utf8(text).ok()?.trim_ascii_start().parse().ok()
}

impl Members {
    fn unpadded<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        super::text::without_padding(text, self.collation)
    }

    fn index_of(&self, name: &[u8]) -> Option<u64> {
        let mut names = self.names.iter();
        let index = names.position(|member| self.collation.equal(member, name))?;
        Some(index as u64)
    }

    /// The members that a list names, and whether it names nothing else.
    fn bits_of(&self, list: &[u8]) -> (u64, bool) {
        let (mut bits, mut complete) = (0, true);
        for name in list.split(|&byte| byte == b',') {
            match self.index_of(name) {
                Some(index @ ..64) => bits |= 1 << index,
                _ => complete = list.is_empty(),
            }
        }
        (bits, complete)
    }
}
