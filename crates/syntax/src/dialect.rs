//! The flags of `sql_mode` that change how text is parsed.

/// A tree means the same whichever dialect it was parsed in, and prints in the default one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub ansi_quotes: bool,
    pub high_not_precedence: bool,
    pub ignore_space: bool,
    pub no_backslash_escapes: bool,
    pub pipes_as_concat: bool,
    pub real_as_float: bool,
}

impl Dialect {
    /// Whether what `quote` encloses is a name, rather than a string.
    #[inline(always)]
    pub(crate) fn quotes_names(self, quote: u8) -> bool {
        quote == b'`' || (quote == b'"' && self.ansi_quotes)
    }

    /// The byte that begins an escape between such quotes. Where none does, it is the quote.
    #[inline(always)]
    pub(crate) fn escape_within(self, quote: u8) -> u8 {
        match self.no_backslash_escapes || self.quotes_names(quote) {
            true => quote,
            false => b'\\',
        }
    }
}
