//! Sets of characters, and those that have names.

use porpoise_types::{Error, Result};
use regex_syntax::hir::{self, ClassUnicodeRange, HirKind};

use super::fault::Fault;

pub type Class = hir::ClassUnicode;

pub const LINE_BREAKS: &str = r"[\n-\r\x{85}\x{2028}\x{2029}]";
/// Accents and formatting characters, which a word boundary looks through.
pub const MARKS: &str = r"[\p{Grapheme_Extend}\p{Cf}]";
const BLANK: &str = r"[\t\p{Zs}]";

pub fn range(first: char, last: char) -> Class {
    Class::new([ClassUnicodeRange::new(first, last)])
}

pub fn any() -> Class {
    range('\0', char::MAX)
}

pub fn line_breaks() -> Class {
    known(LINE_BREAKS)
}

pub fn complement(class: &Class) -> Class {
    let mut rest = any();
    rest.difference(class);
    rest
}

pub fn contains(class: &Class, character: char) -> bool {
    let ranges = class.ranges();
    let at = ranges.partition_point(|range| range.end() < character);
    ranges.get(at).is_some_and(|it| it.start() <= character)
}

/// What a letter such as the `d` of `\d` stands for. A capital stands for all the rest.
pub fn shorthand(letter: char) -> Option<Class> {
    let class = known(match letter.to_ascii_lowercase() {
        'd' => r"\d",
        'h' => BLANK,
        's' => r"\s",
        'v' => LINE_BREAKS,
        'w' => r"\w",
        _ => return None,
    });
    Some(match letter.is_ascii_uppercase() {
        true => complement(&class),
        false => class,
    })
}

/// The characters of `\p{name}` or `[:name:]`.
pub fn property(name: &str) -> Result<Class> {
    let mut key = name.to_ascii_lowercase();
    key.retain(|character| !" _-".contains(character));
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "=.".contains(character);
    if !key.chars().all(is_allowed) {
        return Err(Fault::IllegalArgument.into());
    }
    let by_name = format!(r"\p{{{key}}}");
    let class = parse(match key.strip_prefix("is").unwrap_or(&key) {
        "all" => r"\p{Any}",
        "alnum" => r"[\p{Alphabetic}\d]",
        "blank" => BLANK,
        "cs" | "surrogate" => r"\P{Any}",
        "graph" => r"[\p{Assigned}--\s\p{Cc}]",
        "print" => r"[\p{Assigned}--\p{Cc}\p{Zl}\p{Zp}]",
        "word" => r"\w",
        "xdigit" => r"[\d\p{Hex_Digit}]",
        _ => &by_name,
    });
    // ICU also knows blocks, Java's classes and many more properties that have values.
    let may_exist = key.contains('=') || key.starts_with("in") || key.starts_with("java");
    class.ok_or_else(|| match may_exist {
        true => Error::unsupported(format_args!("the property {name} in a regular expression")),
        false => Fault::IllegalArgument.into(),
    })
}

/// A class in the syntax of `regex_syntax`.
pub fn known(class: &'static str) -> Class {
    parse(class).expect("a valid class")
}

fn parse(class: &str) -> Option<Class> {
    match regex_syntax::parse(class).ok()?.into_kind() {
        HirKind::Class(hir::Class::Unicode(class)) => Some(class),
        HirKind::Class(hir::Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(literal) => {
            let only = str::from_utf8(&literal.0).ok()?.chars().next()?;
            Some(range(only, only))
        }
        _ => None,
    }
}
