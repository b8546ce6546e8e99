//! A cursor for picking numbers and dates out of strings.

#[derive(Clone, Copy)]
pub struct Scanner<'a>(&'a [u8]);

pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The number that a run of digits spells, or the greatest there is.
pub fn value_of(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value: u64, digit| {
        value
            .saturating_mul(10)
            .saturating_add((digit - b'0').into())
    })
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Scanner<'a> {
        Scanner(text)
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    /// Whether only white space is left.
    pub fn is_finished(self) -> bool {
        self.0.iter().all(is_space)
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        !self.take(1, |&next| next == byte).is_empty()
    }

    /// Takes up to `limit` bytes, for as long as they are wanted.
    pub fn take(&mut self, limit: usize, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let run = self.0.iter().take(limit).take_while(|byte| wanted(byte));
        let (taken, rest) = self.0.split_at(run.count());
        self.0 = rest;
        taken
    }

    pub fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(usize::MAX, wanted)
    }

    /// Skips white space, and says whether there was any.
    pub fn skip_spaces(&mut self) -> bool {
        !self.take_while(is_space).is_empty()
    }

    /// Takes a sign if there is one, and says whether it was a minus.
    pub fn sign(&mut self) -> bool {
        !self.eat(b'+') && self.eat(b'-')
    }

    pub fn digits(&mut self) -> &'a [u8] {
        self.take_while(u8::is_ascii_digit)
    }

    pub fn number(&mut self) -> Option<u64> {
        let digits = self.digits();
        (!digits.is_empty()).then(|| value_of(digits))
    }

    /// Takes a separator and the number after it, or nothing.
    pub fn number_after(&mut self, separator: u8) -> Option<u64> {
        let mut ahead = *self;
        let number = ahead.eat(separator).then(|| ahead.number())??;
        *self = ahead;
        Some(number)
    }
}
