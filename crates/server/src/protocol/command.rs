//! What a client asks for once it has logged in.

use std::borrow::Cow;

use porpoise_types::{Code, Error, Result};

pub enum Command<'a> {
    Quit,
    UseDatabase(Cow<'a, str>),
    Query(&'a [u8]),
    Ping,
    Reset,
    /// Closes or feeds a prepared statement. The client expects no reply, not even an error.
    Unanswered,
}

impl Command<'_> {
    pub fn parse(packet: &[u8]) -> Result<Command<'_>> {
        let refuse = |feature| Err(Error::unsupported(feature));
        match packet {
            [0x01, ..] => Ok(Command::Quit),
            [0x02, name @ ..] => Ok(Command::UseDatabase(String::from_utf8_lossy(name))),
            [0x03, sql @ ..] => Ok(Command::Query(sql)),
            [0x0E, ..] => Ok(Command::Ping),
            [0x1F, ..] => Ok(Command::Reset),
            [0x18 | 0x19, ..] => Ok(Command::Unanswered),
            [0x04, ..] => refuse("COM_FIELD_LIST"),
            [0x09, ..] => refuse("COM_STATISTICS"),
            [0x11, ..] => refuse("COM_CHANGE_USER"),
            [0x1B, ..] => refuse("COM_SET_OPTION"),
            [0x12 | 0x15 | 0x1E, ..] => refuse("serving replicas"),
            [0x16 | 0x17 | 0x1A | 0x1C, ..] => refuse("prepared statements"),
            _ => Err(Error::new(Code::UNKNOWN_COMMAND, "Unknown command")),
        }
    }
}
