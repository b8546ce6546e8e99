//! The warning that several families give for text that they could not wholly read.

use porpoise_types::{Code, Error};

pub fn incorrect_value(prefix: &str, text: &[u8]) -> Error {
    let message = format!("{prefix} value: '{:.128}'", String::from_utf8_lossy(text));
    Error::new(Code::TRUNCATED_WRONG_VALUE, message)
}
