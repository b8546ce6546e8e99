//! Numbers with their digits grouped.

use porpoise_types::{
    Code, DataType, DecimalType, Error, Lane, Result, Value, decimal, i256, real,
};
use porpoise_vector::Flat;

use super::locale::Locale;
use super::typing::connection_text;
use crate::Expr;
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Param, Prepared, Written};
use crate::scalar::math::round::{power_of_ten, to_fraction};

const MAX_SCALE: u8 = DecimalType::MAX_SCALE;

pub const FORMAT: Function = Function::new(
    "format",
    &[Param::Any, Param::Int, Param::Text],
    result_type,
    kernel,
)
.optional(1)
.nulls(Nulls::Added)
.doc(
    "A number rounded to so many decimals, and written as in a locale, by default `en_US`.",
    &[
        ("format(1234567.891, 2)", "1,234,567.89"),
        ("format(1234567.891, 1, 'de_DE')", "1.234.567,9"),
        ("format(1234567.891, 0, 'en_IN')", "12,34,568"),
    ],
);

type Locales = Option<Prepared<Result<Locale>>>;

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let length = call.arg_type(0).text_length();
    let is_temporal = call.arg_type(0).is_temporal();
    let param = if is_temporal {
        Param::Double
    } else {
        Param::Number
    };
    call.convert_arg(0, |arg, settings| param.convert(arg, settings))?;
    if let Some(locale) = call.args.get_mut(2).filter(|locale| locale.nullable) {
        // NULL is just another unknown locale.
        let word = Expr::literal(Value::bytes("NULL"), locale.ty.clone());
        *locale = Expr::coalesce(vec![locale.clone(), word], locale.ty.clone());
    }
    // Besides the separators: a sign, a point and the decimals.
    let added = length / 3 + 2 + u32::from(MAX_SCALE);
    Ok(connection_text(length.saturating_add(added), call.settings))
}

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let locales = call
        .args()
        .get(2)
        .map(|_| Prepared::new(call, 2, find_locale));
    let held = match call.arg_type(0) {
        ty if ty.lane() == Lane::Real => return of_reals(locales),
        DataType::Decimal(ty) => ty.held,
        _ => 0,
    };
    Kernel::fallible(move |batch| {
        let numbers = batch.values(0).exact::<i256>();
        format_rows(batch, &locales, |row, scale, out| {
            write_exact(numbers[row], held, scale, out);
        })
    })
}

fn find_locale(name: &[u8]) -> Result<Locale> {
    Locale::from_name(name).ok_or_else(|| {
        let message = format!("Unknown locale: '{:.64}'", String::from_utf8_lossy(name));
        Error::new(Code::UNKNOWN_LOCALE, message)
    })
}

fn of_reals(locales: Locales) -> Result<Kernel> {
    Kernel::fallible(move |batch| {
        let numbers = batch.values(0).reals();
        format_rows(batch, &locales, |row, scale, out| {
            let unit = power_of_ten(scale.into());
            real::write_fixed(
                out,
                to_fraction(numbers[row], unit, f64::round_ties_even),
                scale,
            );
        })
    })
}

fn write_exact(number: i256, held: u8, scale: u8, out: &mut Vec<u8>) {
    let kept = held.min(scale);
    decimal::write(
        out,
        decimal::rescale(number, held, kept).unwrap_or(number),
        kept,
    );
    out.extend((kept == 0 && scale > 0).then_some(b'.'));
    out.resize(out.len() + usize::from(scale - kept), b'0');
}

/// Puts into each row's locale what `write_plain` writes, given the row and its decimals.
fn format_rows(
    batch: &Batch<'_>,
    locales: &Locales,
    write_plain: impl Fn(usize, u8, &mut Vec<u8>),
) -> Result<Flat> {
    let scales = batch.values(1).exact::<i128>();
    let mut locales = locales.as_ref().map(|locales| locales.rows(batch));
    let mut plain = Vec::new();
    batch.strings(0, |row, out| {
        let locale = match locales.as_mut().map(|locales| locales.get(row)) {
            Some(Ok(locale)) => *locale,
            Some(Err(unknown)) => {
                batch.context.warn(unknown.clone());
                Locale::DEFAULT
            }
            None => Locale::DEFAULT,
        };
        // MySQL reads only 32 bits of the count.
        let scale = (scales[row] as i32).clamp(0, MAX_SCALE.into());
        plain.clear();
        write_plain(row, scale as u8, &mut plain);
        locale.write(&plain, out);
        Ok(Written::Text)
    })
}
