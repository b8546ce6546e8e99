//! The functions of IP addresses.

use porpoise_types::{Collation, DataType, Error, Result, Value};
use porpoise_vector::Flat;

use super::address::{MAX_V6_LENGTH, parse_short_v4, parse_v4, parse_v6, write_v4, write_v6};
use super::{wrong_string, wrong_value};
use crate::Expr;
use crate::declare::{
    Batch, Binding, Call, Function, Kernel, Nulls, Param, PushDown, Written, map_text,
};
use crate::scalar::string::typing::{binary_result, connection_text};

pub const INET_ATON: Function = Function::new(
    "inet_aton",
    &[Param::Text],
    |_| Ok(DataType::UNSIGNED_BIGINT),
    |_| Kernel::fallible(to_numbers),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "An IPv4 address as a number.",
    &[
        ("inet_aton('10.0.5.9')", "167773449"),
        ("inet_aton('10.0.5.256')", "NULL"),
    ],
);

pub const INET_NTOA: Function = Function::new(
    "inet_ntoa",
    &[Param::Int],
    |call| Ok(connection_text(31, call.settings)),
    |_| Kernel::fallible(from_numbers),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The IPv4 address that a number stands for.",
    &[("inet_ntoa(167773449)", "10.0.5.9")],
);

pub const INET6_ATON: Function = Function::new(
    "inet6_aton",
    &[Param::Text],
    |_| Ok(binary_result(16)),
    |_| Kernel::fallible(to_bytes),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "An IPv6 address as 16 bytes, or an IPv4 address as 4.",
    &[(
        "hex(inet6_aton('fdfe::9089'))",
        "FDFE0000000000000000000000009089",
    )],
);

pub const INET6_NTOA: Function = Function::new("inet6_ntoa", &[Param::Any], ntoa_type, |call| {
    let is_binary = is_binary(call);
    Kernel::fallible(move |batch| from_bytes(batch, is_binary))
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The IPv6 or IPv4 address that a binary string stands for.",
    &[
        (
            "inet6_ntoa(inet6_aton('FDFE:0:0:0:0:0:0:0089'))",
            "fdfe::89",
        ),
        ("inet6_ntoa(x'0A000509')", "10.0.5.9"),
    ],
);

pub const IS_IPV4: Function = Function::new("is_ipv4", &[Param::Any], test_type, |_| {
    map_text(|text| i8::from(parse_v4(text).is_some()))
})
.push_down(PushDown::Mysql)
.doc(
    "Whether a string is an IPv4 address with all four numbers.",
    &[("is_ipv4('10.0.5.9')", "1"), ("is_ipv4('10.9')", "0")],
);

pub const IS_IPV6: Function = Function::new("is_ipv6", &[Param::Any], test_type, |_| {
    map_text(|text| i8::from(parse_v6(text).is_some()))
})
.push_down(PushDown::Mysql)
.doc(
    "Whether a string is an IPv6 address.",
    &[("is_ipv6('::1')", "1"), ("is_ipv6('10.0.5.9')", "0")],
);

pub const IS_IPV4_COMPAT: Function = Function::new(
    "is_ipv4_compat",
    &[Param::Any],
    test_type,
    // `::` and `::1` are IPv6's own.
    |call| test_address(call, |address| address > 1 && address >> 32 == 0),
)
.push_down(PushDown::Mysql)
.doc(
    "Whether 16 bytes are an IPv6 address of the form `::a.b.c.d`.",
    &[("is_ipv4_compat(inet6_aton('::10.0.5.9'))", "1")],
);

pub const IS_IPV4_MAPPED: Function =
    Function::new("is_ipv4_mapped", &[Param::Any], test_type, |call| {
        test_address(call, |address| address >> 32 == 0xFFFF)
    })
    .push_down(PushDown::Mysql)
    .doc(
        "Whether 16 bytes are an IPv6 address of the form `::ffff:a.b.c.d`.",
        &[("is_ipv4_mapped(inet6_aton('::ffff:10.0.5.9'))", "1")],
    );

fn is_binary(call: &Call<'_>) -> bool {
    call.arg_type(0).collation() == Collation::Binary
}

fn test_address(call: &Call<'_>, test: fn(u128) -> bool) -> Result<Kernel> {
    let is_binary = is_binary(call);
    let passes = move |bytes| is_binary && test(u128::from_be_bytes(bytes));
    map_text(move |bytes| i8::from(bytes.try_into().is_ok_and(passes)))
}

/// A BIT column counts as a number here.
fn is_number(ty: &DataType) -> bool {
    ty.is_numeric() || matches!(ty, DataType::Bit(_) | DataType::Year)
}

/// A number fails every test, even if it is NULL.
fn test_type(call: &mut Binding<'_>) -> Result<DataType> {
    if is_number(call.arg_type(0)) {
        call.args[0] = Expr::literal(Value::bytes(""), binary_result(0));
    }
    convert_to_text(call).map(|()| DataType::BOOL)
}

fn ntoa_type(call: &mut Binding<'_>) -> Result<DataType> {
    if let DataType::Bit(_) = call.arg_type(0) {
        call.cast_arg(0, &DataType::UNSIGNED_BIGINT)?;
    }
    convert_to_text(call).map(|()| connection_text(MAX_V6_LENGTH as u32, call.settings))
}

fn convert_to_text(call: &mut Binding<'_>) -> Result<()> {
    let arg = Param::Text.convert(call.args.remove(0), call.settings)?;
    call.args.push(arg);
    Ok(())
}

fn to_numbers(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.numbers(|row| {
        let address = parse_short_v4(texts.get(row));
        if address.is_none() {
            batch
                .context
                .warn(wrong_string(texts.get(row), "inet_aton"));
        }
        Ok(address.map(|address| i64::from(u32::from_be_bytes(address))))
    })
}

fn from_numbers(batch: &Batch<'_>) -> Result<Flat> {
    let numbers = batch.counts(0);
    batch.strings(batch.rows * 15, |row, out| {
        let Ok(address) = u32::try_from(numbers[row]) else {
            return null(batch, wrong_value("integer", numbers[row], "inet_ntoa"));
        };
        write_v4(&address.to_be_bytes(), out);
        Ok(Written::Text)
    })
}

fn to_bytes(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.strings(batch.rows * 16, |row, out| {
        let text = texts.get(row);
        if let Some(address) = parse_v4(text) {
            out.extend(address);
        } else if let Some(address) = parse_v6(text) {
            out.extend(address);
        } else {
            return null(batch, wrong_string(text, "inet6_aton"));
        }
        Ok(Written::Text)
    })
}

fn from_bytes(batch: &Batch<'_>, is_binary: bool) -> Result<Flat> {
    let addresses = batch.texts(0);
    batch.strings(batch.rows * MAX_V6_LENGTH, |row, out| {
        let bytes = addresses.get(row);
        match <&[u8; 16]>::try_from(bytes) {
            Ok(address) if is_binary => write_v6(address, out),
            _ if is_binary && bytes.len() == 4 => write_v4(bytes, out),
            _ => return null(batch, wrong_string(bytes, "inet6_ntoa")),
        }
        Ok(Written::Text)
    })
}

fn null(batch: &Batch<'_>, warning: Error) -> Result<Written> {
    batch.context.warn(warning);
    Ok(Written::Null)
}
