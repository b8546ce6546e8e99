//! The errors of regular expressions, as MySQL numbers and words them.

use porpoise_types::{Code, Error};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    ResultTooLong = 3684,
    IllegalArgument = 3685,
    OutOfBounds = 3686,
    TooDeep = 3687,
    BadEscape = 3689,
    Unimplemented = 3690,
    Parenthesis = 3691,
    BadInterval = 3692,
    ReversedInterval = 3693,
    BadBackReference = 3694,
    UnboundedLookBehind = 3695,
    UnclosedSet = 3696,
    ReversedRange = 3697,
    StackOverflow = 3698,
    Timeout = 3699,
    BadGroupName = 3887,
    BadFlag = 3900,
    NumberTooBig = 4007,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        use Fault::*;
        let message = match fault {
            ResultTooLong => "The result string is larger than the result buffer.",
            IllegalArgument => "Illegal argument to a regular expression.",
            OutOfBounds => "Index out of bounds in regular expression search.",
            TooDeep => "Internal error in the regular expression library.",
            BadEscape => "Unrecognized escape sequence in regular expression.",
            Unimplemented => {
                "The regular expression contains a feature that is not implemented in this \
                 library version."
            }
            Parenthesis => "Mismatched parenthesis in regular expression.",
            BadInterval => "Incorrect description of a {min,max} interval.",
            ReversedInterval => "The maximum is less than the minumum in a {min,max} interval.",
            BadBackReference => "Invalid back-reference in regular expression.",
            UnboundedLookBehind => {
                "The look-behind assertion exceeds the limit in regular expression."
            }
            UnclosedSet => "The regular expression contains an unclosed bracket expression.",
            ReversedRange => {
                "The regular expression contains an [x-y] character range where x comes after y."
            }
            StackOverflow => "Overflow in the regular expression backtrack stack.",
            Timeout => "Timeout exceeded in regular expression match.",
            BadGroupName => "A capture group has an invalid name.",
            BadFlag => "Invalid match mode flag in regular expression.",
            NumberTooBig => "Decimal number in regular expression is too large.",
        };
        Error::new(Code::new(fault as u16, "HY000"), message)
    }
}

/// A syntax error at the last character of what has been `read`.
pub fn syntax_error(read: &str) -> Error {
    let lines = read.split('\n');
    let character = lines.clone().next_back().unwrap_or("").chars().count();
    let line = lines.count();
    let message =
        format!("Syntax error in regular expression on line {line}, character {character}.");
    Error::new(Code::new(3688, "HY000"), message)
}

pub fn too_large() -> Error {
    Error::unsupported("a regular expression this large")
}
