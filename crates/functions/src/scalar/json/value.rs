//! JSON_VALUE.

use porpoise_types::json::{self, Json, Matches, Parser, Path};
use porpoise_types::text::Charset;
use porpoise_types::{
    Code, Coercibility, Collation, DataType, Error, Lane, Result, Settings, TextKind, TextType,
    Value, ValueRef, convert,
};
use porpoise_vector::{Flat, FlatBuilder};

use super::args::{self, is_binary};
use crate::Expr;
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Param};
use crate::scalar::constant::quiet_value;
use crate::scalar::warning::incorrect_value;

const PATH: usize = 1;
/// A NULL, of the type after RETURNING if there is one.
const RETURNING: usize = 2;
/// Whether the clause says ERROR. Its default, or NULL, is the next argument.
const ON_EMPTY: usize = 3;
const ON_ERROR: usize = 5;
const ARGUMENTS: usize = 7;

const WITHOUT_RETURNING: DataType = DataType::Text(TextType {
    kind: TextKind::Varying,
    length: 512,
    collation: Collation::Utf8mb4_0900Bin,
    coercibility: Coercibility::Literal,
});

pub const FUNCTIONS: &[Function] = &[Function::new(
    "json_value",
    &[Param::Any; ARGUMENTS],
    rule,
    kernel,
)
.optional(5)
.nulls(Nulls::Handled)
.doc(
    "The value at a path as an SQL value, of the type after `RETURNING`. `ON EMPTY` and \
         `ON ERROR` choose among `NULL`, `ERROR` and a `DEFAULT`.",
    &[
        (r#"json_value('{"a": "x"}', '$.a')"#, "x"),
        (
            r#"json_value('{"a": "1.25"}', '$.a' returning decimal(3, 1))"#,
            "1.3",
        ),
        (
            r#"json_value('["x"]', '$[0]' returning signed default -1 on error)"#,
            "-1",
        ),
    ],
)];

fn rule(call: &mut Binding<'_>) -> Result<DataType> {
    if call.args[PATH..].iter().any(|arg| !arg.is_constant()) {
        return Err(Error::unsupported(
            "JSON_VALUE with a path or a default that varies",
        ));
    }
    call.args.resize(ARGUMENTS, Expr::null(DataType::Null));
    if *call.arg_type(RETURNING) == DataType::Null {
        call.cast_arg(RETURNING, &WITHOUT_RETURNING)?;
    }
    // Text is parsed by the kernel, because ON ERROR covers its faults.
    if !matches!(call.arg_type(0), ty @ DataType::Text(_) if !is_binary(ty)) {
        args::document(call, 0)?;
    }
    let (ty, settings) = (call.arg_type(RETURNING).clone(), call.settings);
    for clause in [ON_EMPTY, ON_ERROR] {
        call.convert_arg(clause + 1, |given, _| default(given, &ty, settings))?;
    }
    Ok(ty)
}

/// A default as a literal of the result's type, which must hold it exactly.
fn default(given: Expr, ty: &DataType, settings: &Settings) -> Result<Expr> {
    let quietly = |expr: &Expr| quiet_value(expr, settings);
    let cast = given.clone().cast(ty)?;
    let mut value = quietly(&cast);
    if given.ty.is_numeric() && ty.is_numeric() && ty.lane() == Lane::Exact {
        let is_same = quietly(&Expr::call("=", vec![given.clone(), cast], settings)?);
        value = value.filter(|_| is_same != Some(Value::int(0)));
    }
    let text = quietly(&Param::Text.convert(given.clone(), settings)?);
    let text = text.as_ref().and_then(Value::as_bytes).unwrap_or_default();
    let is_misread = match ty {
        DataType::Int(_) => !matches!(given.ty, DataType::Int(_)),
        DataType::Text(_) => false,
        _ => !given.ty.is_numeric(),
    };
    match value {
        Some(value) => Ok(Expr::literal(value, ty.clone())),
        None if *ty == DataType::Json
            && let Err(why) = json::normalize(text) =>
        {
            Err(why.in_argument(1, "json_value"))
        }
        None if is_misread => {
            let prefix = format!("Truncated incorrect {}", type_name(ty));
            Err(incorrect_value(&prefix, text))
        }
        None => Err(out_of_range(&format!("{} DEFAULT", type_name(ty)))),
    }
}

fn type_name(ty: &DataType) -> &'static str {
    match ty {
        DataType::Int(int) if int.unsigned => "UNSIGNED",
        DataType::Int(_) => "SIGNED",
        DataType::Decimal(_) => "DECIMAL",
        DataType::Float(_) => "FLOAT",
        DataType::Double(_) => "DOUBLE",
        DataType::Year => "YEAR",
        DataType::Date => "DATE",
        DataType::Time(_) => "TIME",
        DataType::DateTime(_) => "DATETIME",
        _ => "STRING",
    }
}

fn out_of_range(what: &str) -> Error {
    let message = format!("{what} value is out of range in 'json_value'");
    Error::new(Code::OUT_OF_RANGE, message)
}

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let constants: Vec<_> = (PATH..call.args().len())
        .map(|index| quiet_value(&call.args()[index], call.settings).unwrap_or(Value::Null))
        .collect();
    let constant = |index: usize| &constants[index - PATH];
    let response = |clause: usize, error: Error| match constant(clause).as_i64() {
        Some(1) => Err(error),
        _ => Ok(constant(clause + 1).clone()),
    };
    let found = |amount: &str, code| {
        let message = format!("{amount} was found by 'json_value' on the specified path.");
        Error::new(code, message)
    };
    let ty = call.result_type().clone();
    let extractor = Extractor {
        is_text: *call.arg_type(0) != DataType::Json,
        path: Path::parse(constant(PATH).as_bytes().unwrap_or_default())?,
        if_none: response(ON_EMPTY, found("No value", Code::JSON_VALUE_MISSING)),
        if_several: response(
            ON_ERROR,
            found("More than one value", Code::JSON_VALUES_SEVERAL),
        ),
        if_unfit: response(ON_ERROR, out_of_range(type_name(&ty))),
        ty,
    };
    for index in PATH..call.args().len() {
        call.take_constant(index);
    }
    Kernel::fallible(move |batch| extractor.run(batch))
}

struct Extractor {
    /// Whether the documents have yet to be parsed.
    is_text: bool,
    path: Path,
    ty: DataType,
    if_none: Result<Value>,
    if_several: Result<Value>,
    if_unfit: Result<Value>,
}

impl Extractor {
    fn run(&self, batch: &Batch<'_>) -> Result<Flat> {
        let documents = batch.texts(0);
        if self.ty.lane() == Lane::Bytes {
            let defaults = [&self.if_none, &self.if_unfit].into_iter().flatten();
            let longest = defaults.filter_map(Value::as_bytes).map(<[u8]>::len).max();
            let bytes = documents.text_bytes() + longest.unwrap_or(0) * batch.rows;
            batch.memory.reserve(bytes)?;
        }
        let mut results = FlatBuilder::new(self.ty.lane());
        let (mut parser, mut parsed) = (Parser::default(), Vec::new());
        for (row, text) in documents.iter().enumerate() {
            parsed.clear();
            if batch.args[0].is_null(row) {
                results.push(ValueRef::Null);
            } else if !self.is_text {
                self.add(&mut results, Json(text), &batch.context.settings)?;
            } else if let Err(why) = parser.write(&mut parsed, text) {
                let error = why.in_argument(1, batch.function);
                results.push(self.if_unfit.as_ref().map_err(|_| error.clone())?.as_ref());
                batch.context.warn(error);
            } else {
                self.add(&mut results, Json(&parsed), &batch.context.settings)?;
            }
        }
        Ok(results.finish())
    }

    fn add(
        &self,
        results: &mut FlatBuilder,
        document: Json<'_>,
        settings: &Settings,
    ) -> Result<()> {
        let response = match self.find(document) {
            Ok(json) if self.add_converted(results, json, settings).is_some() => return Ok(()),
            Ok(_) => &self.if_unfit,
            Err(response) => response,
        };
        results.push(response.as_ref().map_err(Error::clone)?.as_ref());
        Ok(())
    }

    fn find<'a>(&self, document: Json<'a>) -> Result<Json<'a>, &Result<Value>> {
        if !self.path.is_plural() {
            return self.path.find(document).ok_or(&self.if_none);
        }
        match *self.path.select(document, &mut Matches::default()) {
            [] => Err(&self.if_none),
            [only] => Ok(only),
            _ => Err(&self.if_several),
        }
    }

    /// Adds nothing, and gives `None`, if the value does not fit the type.
    fn add_converted(
        &self,
        results: &mut FlatBuilder,
        json: Json<'_>,
        settings: &Settings,
    ) -> Option<()> {
        match &self.ty {
            _ if json.is_null() => results.push(ValueRef::Null),
            DataType::Json => results.push(ValueRef::Bytes(json.0)),
            DataType::Text(ty) => {
                let text = json.unquoted();
                fits(&text, ty).then(|| results.push(ValueRef::Bytes(&text)))?;
            }
            DataType::Int(int) if let Some(number) = json.integer() => {
                let (least, greatest) = int.range();
                let fits = (least..=greatest).contains(&number);
                fits.then(|| results.push(Value::int(number).as_ref()))?;
            }
            ty => results.push(convert::json_scalar_as(json, ty, settings)?.as_ref()),
        }
        Some(())
    }
}

fn fits(text: &[u8], ty: &TextType) -> bool {
    let (charset, length) = (ty.collation.charset(), ty.length as usize);
    let has_characters = matches!(charset, Charset::Utf8mb4 | Charset::Binary)
        || charset.valid_len(text, Charset::Utf8mb4) == text.len();
    has_characters && (text.len() <= length || charset.char_count(text) <= length)
}
