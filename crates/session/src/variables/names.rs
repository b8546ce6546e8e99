//! The character sets and the collation of a connection.

use porpoise_types::text::Charset;
use porpoise_types::{Collation, Result};

use super::setting::{Assigned, Setting};

#[derive(Clone, Copy)]
pub(super) struct Names {
    /// That of statements.
    pub client: Charset,
    /// That of literals.
    pub connection: Collation,
    /// That of results. With `None`, each column is sent in its own.
    pub results: Option<Collation>,
}

impl Names {
    pub fn all(collation: Collation) -> Names {
        Names {
            client: collation.charset(),
            connection: collation,
            results: Some(collation),
        }
    }

    /// `SET NAMES charset [COLLATE collation]`
    pub fn parse(charset: &str, collation: Option<&str>) -> Result<Names> {
        let charset = Charset::from_name(charset)?;
        let collation = collation.map_or(Ok(charset.default_collation()), Collation::from_name)?;
        collation.check_charset(charset)?;
        Ok(Names::all(collation))
    }
}

/// The collation that is assigned by its name or its number.
pub(super) fn collation(given: &Assigned<'_>) -> Result<Collation> {
    match given.value {
        Setting::Number(number) => Collation::from_id(number.try_into().unwrap_or(u16::MAX)),
        _ => Collation::from_name(given.text()?),
    }
}

/// The default collation of the character set that is assigned.
pub(super) fn charset(given: &Assigned<'_>) -> Result<Collation> {
    match given.value {
        Setting::Number(_) => collation(given),
        _ => Ok(Charset::from_name(given.text()?)?.default_collation()),
    }
}
