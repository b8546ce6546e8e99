//! The options of `read_csv` and `read_json`.

use encoding_rs::Encoding;
use porpoise_syntax::ast::{FileReader, Ident, Literal};
use porpoise_types::{Code, DataType, DecimalType, Error, Result};

use super::values::{DateFormat, Mark};
use crate::files::TEXT;

const COMMON: &str = "encoding, date_format, types and all_text";
const OF_CSV: &str =
    "delimiter, quote, escape, header, skip, skip_last, keep_blank_rows, trim, null, decimal, ";

/// What is `None` is worked out from the file.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub(super) is_json: bool,
    pub(super) delimiter: Option<u8>,
    /// `Some(None)` if there is none.
    pub(super) quote: Option<Option<u8>>,
    pub(super) escape: Option<Option<u8>>,
    /// The number of rows, of which the first has the names.
    pub(super) header: Option<usize>,
    pub(super) skip: Option<usize>,
    pub(super) skip_last: Option<usize>,
    pub(super) keep_blank_rows: Option<bool>,
    pub(super) trim: Option<bool>,
    pub(super) null: Option<String>,
    pub(super) decimal: Option<Mark>,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) date_format: Option<DateFormat>,
    pub(super) types: Vec<(String, DataType)>,
    pub(super) all_text: bool,
}

/// A value, or else what the option takes.
type Parsed<T> = std::result::Result<T, &'static str>;

impl Options {
    pub fn new(reader: FileReader, given: &[(Ident, Literal)]) -> Result<Options> {
        let mut options = Options {
            is_json: reader == FileReader::Json,
            ..Options::default()
        };
        let wrong = |cause: String| {
            let message = format!("Incorrect arguments to {}: {cause}", reader.name());
            Error::new(Code::WRONG_ARGUMENTS, message)
        };
        for (Ident { name, span }, value) in given {
            let own = if options.is_json { "" } else { OF_CSV };
            let cause = match options.set(name, value) {
                Ok(true) => continue,
                Ok(false) => format!("there is no option '{name}', only {own}{COMMON}"),
                Err(expected) => format!("{name} takes {expected}"),
            };
            return Err(wrong(cause).at(*span));
        }
        let quote = options.quote.unwrap_or(Some(b'"'));
        if options.delimiter.is_some()
            && [quote, options.escape.flatten()].contains(&options.delimiter)
        {
            return Err(wrong(
                "the delimiter must differ from quote and escape".into(),
            ));
        }
        Ok(options)
    }

    /// Tells whether there is such an option.
    fn set(&mut self, name: &str, value: &Literal) -> Parsed<bool> {
        match name {
            "all_text" => self.all_text = truth(value)?,
            "date_format" => self.date_format = Some(DateFormat::new(text(value)?)?),
            "encoding" => {
                let known = Encoding::for_label_no_replacement(text(value)?.as_bytes());
                self.encoding = Some(known.ok_or("a name such as 'windows-1252' or 'utf-16le'")?);
            }
            "types" => self.types = column_types(text(value)?).ok_or(TYPES)?,
            _ if self.is_json => return Ok(false),
            "decimal" => {
                self.decimal = Some(match text(value)? {
                    "." => Mark::Point,
                    "," => Mark::Comma,
                    _ => return Err("'.' or ','"),
                });
            }
            "delimiter" => self.delimiter = Some(character(value)?.ok_or(CHARACTER)?),
            "escape" => self.escape = Some(character(value)?),
            "header" => {
                let rows = truth(value).map(usize::from).or(count(value));
                self.header = Some(rows.or(Err("TRUE, FALSE or a number of rows"))?);
            }
            "keep_blank_rows" => self.keep_blank_rows = Some(truth(value)?),
            "null" => self.null = Some(text(value)?.to_owned()),
            "quote" => self.quote = Some(character(value)?),
            "skip" => self.skip = Some(count(value)?),
            "skip_last" => self.skip_last = Some(count(value)?),
            "trim" => self.trim = Some(truth(value)?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

const CHARACTER: &str = "one ASCII character that ends no line";
const TYPES: &str = "a list such as 'zip TEXT, price DECIMAL(9,2)', of the types TEXT, BIGINT, \
                     DECIMAL(p,s), DOUBLE, DATE, DATETIME and TIME";

fn text(value: &Literal) -> Parsed<&str> {
    match value {
        Literal::String { bytes, .. } => str::from_utf8(bytes).or(Err("text in UTF-8")),
        _ => Err("a string"),
    }
}

fn character(value: &Literal) -> Parsed<Option<u8>> {
    match text(value)?.as_bytes() {
        [] => Ok(None),
        br"\t" => Ok(Some(b'\t')),
        &[byte] if !matches!(byte, b'\n' | b'\r') => Ok(Some(byte)),
        _ => Err(CHARACTER),
    }
}

fn truth(value: &Literal) -> Parsed<bool> {
    match value {
        Literal::Bool(truth) => Ok(*truth),
        _ => Err("TRUE or FALSE"),
    }
}

fn count(value: &Literal) -> Parsed<usize> {
    match value {
        Literal::Number(digits) => digits.parse().or(Err("a whole number")),
        _ => Err("a whole number"),
    }
}

/// `name TYPE, ...`, where a name may have spaces.
fn column_types(list: &str) -> Option<Vec<(String, DataType)>> {
    let mut is_in_parentheses = false;
    let entries = list.split(|character| {
        is_in_parentheses = character == '(' || is_in_parentheses && character != ')';
        character == ',' && !is_in_parentheses
    });
    entries.map(|entry| column_type(entry.trim())).collect()
}

fn column_type(entry: &str) -> Option<(String, DataType)> {
    let (words, digits) = match entry.strip_suffix(')') {
        Some(open) => open.rsplit_once('(')?,
        None => (entry, ""),
    };
    let (name, kind) = words.trim_end().rsplit_once(char::is_whitespace)?;
    let ty = match (kind.to_ascii_uppercase().as_str(), digits) {
        ("TEXT" | "VARCHAR", "") => TEXT,
        ("BIGINT" | "INT", "") => DataType::BIGINT,
        ("DOUBLE", "") => DataType::DOUBLE,
        ("DATE", "") => DataType::Date,
        ("DATETIME", "") => DataType::DateTime(0),
        ("TIME", "") => DataType::Time(0),
        ("DECIMAL", _) => {
            let (precision, scale) = digits.split_once(',').unwrap_or((digits, "0"));
            let (precision, scale): (u8, u8) =
                (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
            let is_valid = (scale.max(1)..=DecimalType::MAX_PRECISION).contains(&precision);
            (is_valid && scale <= DecimalType::MAX_SCALE)
                .then(|| DataType::decimal(precision, scale))?
        }
        _ => return None,
    };
    Some((name.trim().trim_matches('`').to_owned(), ty))
}
