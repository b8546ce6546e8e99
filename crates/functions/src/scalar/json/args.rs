//! The kinds of arguments: documents, values and paths.

use porpoise_types::json::{self, Json, Path};
use porpoise_types::text::Charset;
use porpoise_types::{
    Code, Coercibility, Collation, DataType, Error, IntSize, IntType, Result, Value,
};

use crate::Expr;
use crate::declare::{Batch, Binding, Call, Param, Prepared, PreparedRows};
use crate::scalar::string::typing::string_type;

/// The type of the tests for which MySQL declares no BIGINT.
pub const SHORT_BOOL: DataType = DataType::Int(IntType {
    digits: 1,
    ..IntType::new(IntSize::Int, false)
});

/// The type of the text that a JSON function gives.
pub fn text_type(characters: u32) -> DataType {
    let derivation = (Collation::Utf8mb4Bin, Coercibility::Literal);
    DataType::Text(string_type(characters, derivation))
}

pub fn is_binary(ty: &DataType) -> bool {
    *ty != DataType::Null && ty.charset() == Charset::Binary
}

/// Makes JSON of an argument that must be a document or the text of one.
pub fn document(call: &mut Binding<'_>, index: usize) -> Result<()> {
    if matches!(call.arg_type(index), DataType::Json | DataType::Null) {
        return call.cast_arg(index, &DataType::Json);
    }
    let name = Value::bytes(call.name);
    let name = Expr::literal(name, text_type(0));
    let number = Expr::literal(Value::int(index as u64 + 1), DataType::BIGINT);
    let settings = call.settings;
    call.convert_arg(index, |text, _| {
        Expr::call("json_document", vec![text, name, number], settings)
    })
}

/// The type rule of a function whose first argument is a document.
pub fn on_document(call: &mut Binding<'_>, result: DataType) -> Result<DataType> {
    document(call, 0).map(|()| result)
}

/// Makes JSON of a value that is to go into a document, where NULL is `null`.
pub fn element(call: &mut Binding<'_>, index: usize) -> Result<()> {
    let settings = call.settings;
    call.convert_arg(index, |value, _| {
        Expr::call("json_element", vec![value], settings)
    })
}

pub fn text(call: &mut Binding<'_>, index: usize) -> Result<()> {
    let settings = call.settings;
    call.convert_arg(index, |arg, _| Param::Text.convert(arg, settings))
}

/// Checks that the arguments from `first` on come in pairs.
pub fn expect_pairs(call: &Binding<'_>, first: usize) -> Result<()> {
    if (call.args.len() - first).is_multiple_of(2) {
        return Ok(());
    }
    let message = format!(
        "Incorrect parameter count in the call to native function '{}'",
        call.name
    );
    Err(Error::new(Code::WRONG_PARAMETER_COUNT, message))
}

pub fn not_a_document(number: usize, function: &str) -> Error {
    let message = format!(
        "Invalid data type for JSON data in argument {number} to function {function}; a JSON \
         string or JSON type is required."
    );
    Error::new(Code::INVALID_TYPE_FOR_JSON, message)
}

#[inline]
pub fn json_at<'a>(batch: &Batch<'a>, index: usize, row: usize) -> Json<'a> {
    Json(batch.texts(index).get(row))
}

/// The arguments of a call that are paths.
pub struct Paths(Vec<Prepared<Result<Path>>>);

impl Paths {
    /// `check` refuses the paths that the function has no use for.
    pub fn new(
        call: &Call<'_>,
        indexes: impl Iterator<Item = usize>,
        check: fn(Path) -> Result<Path>,
    ) -> Paths {
        let prepare = |index| {
            let is_binary = is_binary(call.arg_type(index));
            Prepared::new(call, index, move |text| match is_binary {
                true => Err(json::binary_text()),
                false => Path::parse(text).and_then(check),
            })
        };
        Paths(indexes.map(prepare).collect())
    }

    /// The path, if there is just one, and it is constant and singular.
    pub fn only_singular(&self) -> Option<&Path> {
        let [only] = &self.0[..] else { return None };
        let path = only.constant()?.as_ref().ok();
        path.filter(|path| !path.is_plural())
    }

    pub fn rows<'a>(&'a self, batch: &Batch<'a>) -> Vec<PathRows<'a>> {
        let rows = self.0.iter().map(|path| PathRows(path.rows(batch)));
        rows.collect()
    }
}

pub struct PathRows<'a>(PreparedRows<'a, Result<Path>>);

impl PathRows<'_> {
    #[inline]
    pub fn get(&mut self, row: usize) -> Result<&Path> {
        self.0.get(row).as_ref().map_err(Error::clone)
    }
}

/// The value at a path that may be left out, and is then `$`.
pub fn at_optional_path<'a>(
    document: Json<'a>,
    paths: &mut [PathRows<'_>],
    row: usize,
) -> Result<Option<Json<'a>>> {
    Ok(match paths.first_mut() {
        Some(path) => path.get(row)?.find(document),
        None => Some(document),
    })
}

/// Whether the argument `one_or_all` says `all`.
pub fn wants_all(word: &[u8], function: &str) -> Result<bool> {
    let is_all = word.eq_ignore_ascii_case(b"all");
    if is_all || word.eq_ignore_ascii_case(b"one") {
        return Ok(is_all);
    }
    let message =
        format!("The oneOrAll argument to {function} may take these values: 'one' or 'all'.");
    Err(Error::new(Code::JSON_ONE_OR_ALL, message))
}
