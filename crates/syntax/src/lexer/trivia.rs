//! White space and comments.

use porpoise_types::Span;

use super::Lexer;

/// `/*!80400 ... */` is SQL; with any higher number it is a comment.
const VERSION: u32 = 80400;

/// MySQL's white space, which unlike Rust's includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

impl Lexer<'_> {
    /// Moves to the next token. Returns false, at its start, if a comment never ends.
    pub(super) fn skip_trivia(&mut self) -> bool {
        loop {
            match self.rest() {
                [byte, ..] if is_space(*byte) => self.position += 1,
                [b'#', ..] | [b'-', b'-'] | [b'-', b'-', 0..=b' ' | 0x7f, ..] => {
                    self.skip_while(|byte| byte != b'\n');
                }
                [b'/', b'*', rest @ ..] => {
                    let ends = match rest {
                        [b'!', rest @ ..] => self.versioned_comment(rest),
                        _ => comment_length(rest, false)
                            .map(|length| self.position += 2 + length)
                            .is_some(),
                    };
                    if !ends {
                        return false;
                    }
                }
                [b'*', b'/', ..] if self.in_versioned_comment => {
                    self.in_versioned_comment = false;
                    self.hide(2);
                }
                [] => return !self.in_versioned_comment,
                _ => return true,
            }
        }
    }

    /// Enters or skips the comment whose text after `/*!` is `body`. Returns whether it could.
    fn versioned_comment(&mut self, body: &[u8]) -> bool {
        let digits = version_digits(body);
        let version = digits
            .iter()
            .fold(0, |version, digit| version * 10 + u32::from(digit - b'0'));
        if version <= VERSION {
            self.in_versioned_comment = true;
            self.hide(3 + digits.len());
            return true;
        }
        comment_length(body, true)
            .map(|length| self.hide(3 + length))
            .is_some()
    }

    fn hide(&mut self, length: usize) {
        let start = self.position;
        self.position += length;
        self.hidden.push(Span {
            start,
            end: self.position,
        });
    }
}

/// A version has five digits, or six if a space follows.
fn version_digits(body: &[u8]) -> &[u8] {
    let count = body.iter().take_while(|b| b.is_ascii_digit()).count();
    match count {
        0..=4 => &[],
        6 if body.get(6).copied().is_some_and(is_space) => &body[..6],
        _ => &body[..5],
    }
}

/// The length of a comment's text with its closing `*/`.
fn comment_length(body: &[u8], may_hold_comments: bool) -> Option<usize> {
    let mut length = 0;
    loop {
        length += match &body[length..] {
            [] => return None,
            [b'*', b'/', ..] => return Some(length + 2),
            [b'/', b'*', inner @ ..] if may_hold_comments => 2 + comment_length(inner, false)?,
            _ => 1,
        };
    }
}
