//! Bracket expressions, and the escapes that stand for sets.
//!
//! From the loosest, the operators are: a leading `^`; `--` and `&&`; and then union together
//! with the `-` and `&` that stand between two nested sets.

use std::mem::take;

use porpoise_types::{Error, Result};
use regex_syntax::hir::ClassUnicodeRange;

use super::lexer::Token::{End, Escaped, Plain, Quoted};
use super::parser::Parser;
use crate::scalar::regex::classes::{self, Class};
use crate::scalar::regex::fault::Fault;
use crate::scalar::regex::fold::add_cases;

type Operator = fn(&mut Class, &Class);

/// What was read last, which decides what `-` and `&` mean.
#[derive(Clone, Copy, PartialEq)]
enum Previous {
    Nothing,
    Character(u32),
    Range,
    Set,
}

impl Parser<'_> {
    /// What follows `[`.
    pub fn set(&mut self) -> Result<Class> {
        if let Some(class) = self.posix_class()? {
            return Ok(class);
        }
        let negated = self.eat("^");
        if self.set_operator().is_some() {
            return Err(self.unexpected());
        }
        let mut class = self.nested(Self::union)?;
        while let Some(operator) = self.set_operator() {
            if self.eat("]") {
                return Err(self.unexpected());
            }
            operator(&mut class, &self.nested(Self::union)?);
            class = self.counted(class)?;
        }
        self.expect(Plain(']'), Fault::UnclosedSet)?;
        self.finish(class, negated)
    }

    fn set_operator(&mut self) -> Option<Operator> {
        if self.eat("--") {
            Some(Class::difference)
        } else {
            self.eat("&&").then_some(Class::intersect)
        }
    }

    fn finish(&mut self, mut class: Class, negated: bool) -> Result<Class> {
        if self.flags.ignore_case {
            add_cases(&mut class);
        }
        if negated {
            class = classes::complement(&class);
        }
        self.counted(class)
    }

    /// Members up to `]` or an operator. The first is a member whatever it is.
    fn union(&mut self) -> Result<Class> {
        let mut ranges = Vec::new();
        let mut previous = self.member(Previous::Nothing, &mut ranges)?;
        loop {
            let before = self.lexer;
            if self.eat("]") || self.set_operator().is_some() {
                self.lexer = before;
                return Ok(Class::new(ranges));
            }
            previous = self.member(previous, &mut ranges)?;
        }
    }

    fn member(
        &mut self,
        previous: Previous,
        ranges: &mut Vec<ClassUnicodeRange>,
    ) -> Result<Previous> {
        let point = match (self.token()?, previous) {
            (End, _) => return Err(Fault::UnclosedSet.into()),
            (Plain('['), _) => return self.nested_set(None, ranges),
            (Plain('-'), Previous::Set) if self.eat("[") => {
                return self.nested_set(Some(Class::difference), ranges);
            }
            (Plain('&'), Previous::Set) if self.eat("[") => {
                return self.nested_set(Some(Class::intersect), ranges);
            }
            (Plain('-'), Previous::Character(first))
                if !matches!(self.peek()?, Plain('[' | ']')) =>
            {
                ranges.extend(characters(first, self.range_end(first)?));
                return Ok(Previous::Range);
            }
            (Escaped(letter), _) => match self.class_escape(letter)? {
                Some(class) => {
                    ranges.extend(class.ranges());
                    let is_property = matches!(letter, 'p' | 'P');
                    return Ok(if is_property {
                        Previous::Set
                    } else {
                        Previous::Range
                    });
                }
                None => letter.into(),
            },
            (Plain(character), _) => character.into(),
            (Quoted(point), _) => point,
        };
        ranges.extend(characters(point, point));
        Ok(Previous::Character(point))
    }

    fn nested_set(
        &mut self,
        operator: Option<Operator>,
        ranges: &mut Vec<ClassUnicodeRange>,
    ) -> Result<Previous> {
        let mut class = self.set()?;
        if let Some(operator) = operator {
            let mut left = self.counted(Class::new(take(ranges)))?;
            operator(&mut left, &class);
            class = left;
        }
        ranges.extend(class.ranges());
        Ok(Previous::Set)
    }

    fn range_end(&mut self, first: u32) -> Result<u32> {
        let last = match self.token()? {
            Escaped('d' | 'D' | 's' | 'S' | 'w' | 'W') => return Err(self.unexpected()),
            Escaped('N') => return Err(self.named_character()),
            Plain(character) | Escaped(character) => character.into(),
            Quoted(point) => point,
            End => return Err(Fault::ReversedRange.into()),
        };
        match first <= last {
            true => Ok(last),
            false => Err(Fault::ReversedRange.into()),
        }
    }

    /// The rest of `[:name:]` or `[:^name:]`. Anything else is left unread.
    fn posix_class(&mut self) -> Result<Option<Class>> {
        let before = self.lexer;
        if self.eat(":") {
            let negated = self.eat("^");
            if let Some(name) = self.property_name(':')
                && !name.is_empty()
                && self.eat("]")
            {
                return self.finish(classes::property(&name)?, negated).map(Some);
            }
        }
        self.lexer = before;
        Ok(None)
    }

    /// The set that a backslash and this letter begin, if they do.
    pub fn class_escape(&mut self, letter: char) -> Result<Option<Class>> {
        let class = match letter {
            'N' => return Err(self.named_character()),
            'p' | 'P' => {
                self.expect(Plain('{'), Fault::IllegalArgument)?;
                let name = self.property_name('}').ok_or(Fault::IllegalArgument)?;
                Some(self.finish(classes::property(&name)?, letter == 'P'))
            }
            _ => classes::shorthand(letter).map(|class| self.counted(class)),
        };
        class.transpose()
    }

    fn property_name(&mut self, end: char) -> Option<String> {
        let mut name = String::new();
        while let Ok(Plain(character)) = self.token() {
            if character == end {
                return Some(name);
            }
            name.push(character);
        }
        None
    }

    fn named_character(&mut self) -> Error {
        match self.eat("{") {
            true => Error::unsupported(r"\N{name} in a regular expression"),
            false => Fault::IllegalArgument.into(),
        }
    }
}

/// A range of code points without the surrogates, which no text has.
fn characters(first: u32, last: u32) -> Option<ClassUnicodeRange> {
    let first = char::from_u32(first).unwrap_or('\u{E000}');
    let last = char::from_u32(last).unwrap_or('\u{D7FF}');
    (first <= last).then(|| ClassUnicodeRange::new(first, last))
}
