//! The text of SHOW CREATE TABLE.

use porpoise_storage::catalog::Name;
use porpoise_storage::table::{
    Check, ColumnDefault, ColumnTraits, Definition, IndexedColumn, Key, KeyKind, KeyPart, KeyValue,
    Table,
};
use porpoise_syntax::{quoted, with_ansi_quotes};
use porpoise_types::{Collation, DataType, Field, Settings, TextKind, Value, display};

use crate::Session;
use crate::statement::canonical::{Canonical, hex, joined};
use crate::statement::query::ident;

/// How `sql_mode` has definitions shown.
#[derive(Clone, Copy)]
pub(super) struct Style {
    has_ansi_quotes: bool,
    /// Whether to leave out options that only MySQL has.
    pub is_portable: bool,
}

impl Style {
    pub fn of(session: &Session) -> Style {
        Style {
            has_ansi_quotes: session.dialect().ansi_quotes,
            is_portable: session.system.modes.has("ANSI"),
        }
    }

    /// The names in a table's expressions keep their backticks, and so do not come here.
    pub fn quote(self, sql: &str) -> String {
        match self.has_ansi_quotes {
            true => with_ansi_quotes(sql),
            false => sql.to_owned(),
        }
    }

    fn name(self, name: &str) -> String {
        self.quote(&ident(name).to_string())
    }
}

pub(super) fn statement(name: &Name, table: &Table, settings: &Settings, style: Style) -> String {
    let definition = table.definition();
    let columns = definition.fields.iter().zip(&definition.columns);
    let collation = definition.options.collation;
    let mut lines: Vec<String> = columns
        .map(|(field, traits)| column(field, traits, collation, settings, style))
        .collect();
    lines.extend(definition.keys.iter().map(|it| key(definition, it, style)));
    let mut foreign_keys: Vec<_> = definition.foreign_keys.iter().collect();
    foreign_keys.sort_by_key(|key| key.name.to_lowercase());
    lines.extend(
        foreign_keys
            .iter()
            .map(|key| style.quote(&key.declaration(&name.database, definition))),
    );
    lines.extend(definition.checks.iter().map(|it| check(it, style)));
    format!(
        "CREATE {}TABLE {} (\n  {}\n){}{}",
        if table.is_temporary() {
            "TEMPORARY "
        } else {
            ""
        },
        style.name(&name.name),
        lines.join(",\n  "),
        if style.is_portable {
            String::new()
        } else {
            options(table)
        },
        partitioning(definition, style),
    )
}

fn column(
    field: &Field,
    traits: &ColumnTraits,
    usual: Collation,
    settings: &Settings,
    style: Style,
) -> String {
    let mut text = format!("{} {}", style.name(&field.name), type_name(field, traits));
    if let Some(collation) = collation_of(&field.ty) {
        if traits.names_collation || collation != usual {
            text += &format!(
                " CHARACTER SET {} COLLATE {}",
                collation.charset().name(),
                collation.name()
            );
        } else if collation != collation.charset().default_collation() {
            text += &format!(" COLLATE {}", collation.name());
        }
    }
    if let ColumnDefault::Generated { expr, stored } = &traits.default {
        let kind = if *stored { "STORED" } else { "VIRTUAL" };
        text += &format!(
            " GENERATED ALWAYS AS ({}) {kind}",
            Canonical::default().expr(expr)
        );
    }
    text += match field.ty {
        _ if !field.nullable => " NOT NULL",
        DataType::Timestamp(_) => " NULL",
        _ => "",
    };
    if let Some((_, Some(srid))) = traits.shape {
        text += &format!(" /*!80003 SRID {srid} */");
    }
    if let Some(default) = default(field, &traits.default, settings) {
        text += &format!(" DEFAULT {default}");
    }
    if traits.stamps_updates {
        text += &format!(" ON UPDATE {}", now(&field.ty));
    }
    if traits.default == ColumnDefault::AutoIncrement {
        text += " AUTO_INCREMENT";
    }
    if traits.invisible {
        text += " /*!80023 INVISIBLE */";
    }
    text + &comment(" COMMENT ", &traits.comment)
}

fn default(field: &Field, default: &ColumnDefault, settings: &Settings) -> Option<String> {
    let is_binary = field.ty.collation() == Collation::Binary;
    let is_plain =
        |bytes| str::from_utf8(bytes).is_ok_and(|text| text.chars().all(|c| c.len_utf8() < 4));
    Some(match (default, &field.ty) {
        (ColumnDefault::Value(_), DataType::Text(text)) if text.kind == TextKind::Large => {
            return None;
        }
        (ColumnDefault::Value(Value::Null), _) => "NULL".to_owned(),
        (ColumnDefault::Value(value), DataType::Bit(_)) => bits(value),
        (ColumnDefault::Value(Value::Bytes(bytes)), _) if is_binary && !is_plain(bytes) => {
            hex(bytes)
        }
        (ColumnDefault::Value(value), ty) => {
            quoted(&display::to_string(value.as_ref(), ty, settings)).to_string()
        }
        (ColumnDefault::Now, ty) => now(ty),
        (ColumnDefault::Expr(expr), _) => format!("({})", Canonical::default().expr(expr)),
        _ => return None,
    })
}

fn key(table: &Definition, key: &Key, style: Style) -> String {
    let name = style.name(&key.name);
    let title = match key.kind {
        KeyKind::Primary => "PRIMARY KEY".to_owned(),
        KeyKind::Unique => format!("UNIQUE KEY {name}"),
        KeyKind::Index => format!("KEY {name}"),
        KeyKind::Fulltext => format!("FULLTEXT KEY {name}"),
        KeyKind::Spatial => format!("SPATIAL KEY {name}"),
    };
    format!(
        "{title} ({}){}{}{}{}",
        joined(&key.parts, ",", |part| key_part(table, part, style)),
        joined(
            key.algorithm.iter().filter(|_| !style.is_portable),
            "",
            |algorithm| format!(" USING {algorithm}")
        ),
        comment(
            " COMMENT ",
            if style.is_portable { "" } else { &key.comment }
        ),
        if key.invisible {
            " /*!80000 INVISIBLE */"
        } else {
            ""
        },
        joined(&key.parser, "", |parser| format!(
            " /*!50100 WITH PARSER {} */ ",
            style.name(parser)
        )),
    )
}

fn key_part(table: &Definition, part: &KeyPart, style: Style) -> String {
    let value = match &part.value {
        KeyValue::Column(IndexedColumn { position, prefix }) => {
            let prefix = joined(prefix, "", |length| format!("({length})"));
            format!("{}{prefix}", style.name(&table.fields[*position].name))
        }
        KeyValue::Expr(expr) => format!("({})", Canonical::default().expr(expr)),
    };
    value + if part.descending { " DESC" } else { "" }
}

fn check(check: &Check, style: Style) -> String {
    format!(
        "CONSTRAINT {} CHECK ({}){}",
        style.name(&check.name),
        Canonical::default().expr(&check.condition),
        if check.enforced {
            ""
        } else {
            " /*!80016 NOT ENFORCED */"
        }
    )
}

fn options(table: &Table) -> String {
    let (options, next) = (&table.definition().options, table.counter().get());
    let mut text = format!(" ENGINE={}", options.engine);
    if next > 1 && table.definition().auto_increment().is_some() {
        text += &format!(" AUTO_INCREMENT={}", next.min(u64::MAX.into()));
    }
    text += &format!(" DEFAULT CHARSET={}", options.collation.charset().name());
    if is_worth_naming(options.collation) {
        text += &format!(" COLLATE={}", options.collation.name());
    }
    text += &joined(&options.others, "", |(name, value)| {
        format!(" {name}={value}")
    });
    text + &comment(" COMMENT=", &options.comment)
}

fn partitioning(table: &Definition, style: Style) -> String {
    match table.options.partitioning.as_str() {
        "" => String::new(),
        clause => format!("\n{}", style.quote(clause)),
    }
}

fn comment(words: &str, comment: &str) -> String {
    match comment {
        "" => String::new(),
        _ => format!("{words}{}", quoted(comment)),
    }
}

/// Whether its character set does not imply it, in this version of MySQL or an older one.
pub(super) fn is_worth_naming(collation: Collation) -> bool {
    collation == Collation::DEFAULT || collation != collation.charset().default_collation()
}

/// The collation of a type that is declared with one.
pub(super) fn collation_of(ty: &DataType) -> Option<Collation> {
    match ty {
        DataType::Text(text) if text.collation != Collation::Binary => Some(text.collation),
        DataType::Enum(members) | DataType::Set(members) => Some(members.collation),
        _ => None,
    }
}

pub(super) fn type_name(field: &Field, traits: &ColumnTraits) -> String {
    let shape = traits.shape.as_ref();
    shape.map_or_else(|| field.ty.to_string(), |(shape, _)| shape.clone())
}

pub(super) fn bits(value: &Value) -> String {
    format!("b'{:b}'", value.as_i128().unwrap_or(0))
}

pub(super) fn now(ty: &DataType) -> String {
    match ty {
        DataType::DateTime(digits @ 1..) | DataType::Timestamp(digits @ 1..) => {
            format!("CURRENT_TIMESTAMP({digits})")
        }
        _ => "CURRENT_TIMESTAMP".to_owned(),
    }
}
