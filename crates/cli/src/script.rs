//! Reading a script as editors save it.

use std::io::Read;

use porpoise_types::{Code, Error, Result};

const UTF8_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// The script's bytes, which stay bytes because a dump's binary strings are not UTF-8. As in the
/// mysql client, a byte order mark is dropped and CRLF becomes LF.
pub fn read(mut input: impl Read) -> Result<Vec<u8>> {
    let mut script = Vec::new();
    input.read_to_end(&mut script).map_err(|cause| {
        Error::new(
            Code::ERROR_ON_READ,
            format!("Error reading the script: {cause}"),
        )
    })?;
    check_form(&script)?;
    let start = if script.starts_with(UTF8_MARK) {
        UTF8_MARK.len()
    } else {
        0
    };
    let mut kept = 0;
    for at in start..script.len() {
        if !script[at..].starts_with(b"\r\n") {
            script[kept] = script[at];
            kept += 1;
        }
    }
    script.truncate(kept);
    Ok(script)
}

/// Refuses what would be misread. With CR alone, the first comment would never end.
fn check_form(script: &[u8]) -> Result<()> {
    let message = match script {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, ..] | [_, 0, ..] => {
            "The script is in UTF-16 or UTF-32; save it as UTF-8"
        }
        _ if !script.contains(&b'\n') && script.contains(&b'\r') => {
            "The script's lines end with CR alone; save it with LF or CRLF"
        }
        _ => return Ok(()),
    };
    Err(Error::new(Code::INVALID_CHARACTER_STRING, message))
}
