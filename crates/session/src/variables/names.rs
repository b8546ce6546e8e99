//! The character set and collation of a connection. Text travels as UTF-8 or not at all.

use porpoise_types::text::Charset;
use porpoise_types::{Code, Collation, Error, Result};

use crate::diagnostics::{Diagnostics, Level};

/// Checks a character set that a client asks for. Many ask for `utf8` and mean any UTF-8.
pub(super) fn check_charset(name: &str, diagnostics: &Diagnostics) -> Result<()> {
    if is_utf8mb3(name) {
        let message = format!("'{name}' is taken to mean utf8mb4");
        diagnostics.raise(Level::Warning, Error::new(Code::NOT_SUPPORTED, message));
        return Ok(());
    }
    match Charset::from_name(name)? {
        Charset::Utf8mb4 => Ok(()),
        _ => Err(Error::unsupported(format_args!("a connection in {name}"))),
    }
}

/// The collation of `SET NAMES charset [COLLATE collation]`.
pub(super) fn collation(charset: &str, collation: Option<&str>) -> Result<Collation> {
    let Some(name) = collation else {
        return Ok(Collation::DEFAULT);
    };
    let (owner, rule) = name.split_once('_').unwrap_or((name, ""));
    match (is_utf8mb3(charset) && is_utf8mb3(owner), rule) {
        (true, "general_ci") => return Ok(Collation::DEFAULT),
        (true, "bin") => return Ok(Collation::Utf8mb4Bin),
        (true, _) => return Collation::from_name(name),
        (false, _) => {}
    }
    match Collation::from_name(name) {
        Err(error) if error.code() == Code::UNKNOWN_COLLATION => Err(error),
        found if owner == charset => found,
        _ => {
            let message = format!("COLLATION '{name}' is not valid for CHARACTER SET '{charset}'");
            Err(Error::new(Code::COLLATION_CHARSET_MISMATCH, message))
        }
    }
}

fn is_utf8mb3(charset: &str) -> bool {
    charset.eq_ignore_ascii_case("utf8") || charset.eq_ignore_ascii_case("utf8mb3")
}
