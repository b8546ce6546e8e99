//! IP addresses and UUIDs, as text and as bytes.

mod address;
mod inet;
pub(super) mod uuid;

use std::fmt::Display;

use porpoise_types::{Code, Error};

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    inet::INET_ATON,
    inet::INET_NTOA,
    inet::INET6_ATON,
    inet::INET6_NTOA,
    inet::IS_IPV4,
    inet::IS_IPV4_COMPAT,
    inet::IS_IPV4_MAPPED,
    inet::IS_IPV6,
    uuid::BIN_TO_UUID,
    uuid::IS_UUID,
    uuid::UUID_TO_BIN,
];

fn wrong_value(kind: &str, value: impl Display, function: &str) -> Error {
    let message = format!("Incorrect {kind} value: '{value:.128}' for function {function}");
    Error::new(Code::WRONG_VALUE_FOR_TYPE, message)
}

fn wrong_string(text: &[u8], function: &str) -> Error {
    let shown = &text[..text.len().min(512)];
    wrong_value("string", String::from_utf8_lossy(shown), function)
}
