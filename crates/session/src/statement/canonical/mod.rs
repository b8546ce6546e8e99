//! Expressions and queries as MySQL prints those that it has stored: in lower case, with each
//! operation in parentheses, and with negations worked in. The text means what the original does.

mod condition;
mod query;
mod window;

use porpoise_syntax::ast::{
    BinaryOp, Call, Case, CastType, ColumnName, Expr, ExprKind, JsonResponse, JsonValue, Literal,
    TableName, UnaryOp,
};

/// Other names of functions, each with the one that MySQL prints.
const SYNONYMS: [(&str, &str); 10] = [
    ("ceil", "ceiling"),
    ("character_length", "char_length"),
    ("day", "dayofmonth"),
    ("lcase", "lower"),
    ("octet_length", "length"),
    ("power", "pow"),
    ("schema", "database"),
    ("sha1", "sha"),
    ("substring", "substr"),
    ("ucase", "upper"),
];

#[derive(Default)]
pub(super) struct Canonical<'a> {
    /// The database that goes without saying.
    pub implied_database: Option<&'a str>,
}

impl Canonical<'_> {
    pub fn expr(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Literal(value) => literal(value),
            ExprKind::Column(column) => self.column(column),
            ExprKind::Unary { op, operand } if *op != UnaryOp::Not => {
                format!("{op}({})", self.expr(operand))
            }
            ExprKind::Binary { op, left, right } if *op != BinaryOp::Xor => {
                format!("({} {op} {})", self.expr(left), self.expr(right))
            }
            ExprKind::Subquery(query) => format!("({})", self.subquery(query)),
            ExprKind::Row(fields) => format!("({})", self.list(fields)),
            ExprKind::Case(case) => self.case(case),
            ExprKind::Cast { operand, to } if let CastType::AtTimeZone { .. } = **to => {
                format!("cast({} {to})", self.expr(operand))
            }
            ExprKind::Cast { operand, to } => {
                format!("cast({} as {})", self.expr(operand), cast_type(to))
            }
            ExprKind::Collate { operand, collation } => {
                format!(
                    "({} collate {})",
                    self.expr(operand),
                    collation.name.to_lowercase()
                )
            }
            ExprKind::DateAdd {
                date,
                amount,
                unit,
                subtract,
            } => {
                let (date, sign) = (self.expr(date), if *subtract { '-' } else { '+' });
                format!(
                    "({date} {sign} interval {} {})",
                    self.expr(amount),
                    unit.name().to_lowercase()
                )
            }
            ExprKind::Extract { unit, operand } => {
                format!(
                    "extract({} from {})",
                    unit.name().to_lowercase(),
                    self.expr(operand)
                )
            }
            ExprKind::JsonValue(call) => self.json_value(call),
            ExprKind::Call(call) => self.call(call) + &self.over(call.over.as_ref()),
            ExprKind::Assign { .. }
            | ExprKind::UserVariable(_)
            | ExprKind::Parameter(_)
            | ExprKind::SystemVariable(_) => expr.to_string(),
            // As a value it needs the parentheses that it lacks as a condition.
            ExprKind::InSubquery { negated: false, .. } => {
                format!("({})", self.condition(expr, false))
            }
            _ => self.condition(expr, false),
        }
    }

    fn list(&self, items: &[Expr]) -> String {
        joined(items, ",", |item| self.expr(item))
    }

    fn table_name(&self, table: &TableName) -> String {
        match &table.database {
            Some(database) if Some(&*database.name) != self.implied_database => table.to_string(),
            _ => table.name.to_string(),
        }
    }

    fn column(&self, ColumnName { table, name }: &ColumnName) -> String {
        match table {
            Some(table) => format!("{}.{name}", self.table_name(table)),
            None => name.to_string(),
        }
    }

    fn case(&self, case: &Case) -> String {
        let operand = self.after(" ", case.operand.as_ref());
        let branches = joined(&case.branches, "", |branch| {
            format!(
                " when {} then {}",
                self.expr(&branch.condition),
                self.expr(&branch.result)
            )
        });
        format!(
            "(case{operand}{branches}{} end)",
            self.after(" else ", case.otherwise.as_ref())
        )
    }

    /// Nothing at all if there is no expression.
    fn after(&self, words: &str, expr: Option<&Expr>) -> String {
        expr.map_or(String::new(), |expr| format!("{words}{}", self.expr(expr)))
    }

    fn json_value(&self, call: &JsonValue) -> String {
        let returning = call.returning.as_ref();
        let returning = returning.map_or("char(512)".to_owned(), |ty| match ty {
            CastType::Char { .. } => ty.to_string().to_lowercase(),
            _ => cast_type(ty),
        });
        let clause = |response: &JsonResponse, event| match response {
            JsonResponse::Null => String::new(),
            JsonResponse::Error => format!(" error on {event}"),
            JsonResponse::Default(value) => format!(" default {value} on {event}"),
        };
        format!(
            "json_value({}, {} returning {returning}{}{})",
            self.expr(&call.document),
            self.expr(&call.path),
            clause(&call.on_empty, "empty"),
            clause(&call.on_error, "error")
        )
    }

    fn call(&self, call: &Call) -> String {
        let name = call.name.name.as_str();
        let trim =
            |side, text, cut| format!("trim({side}{} from {})", self.expr(cut), self.expr(text));
        match (name, &call.args[..]) {
            ("count", []) => "count(0)".to_owned(),
            ("member of", [value, array]) => {
                format!("{} member of ({})", self.expr(value), self.expr(array))
            }
            ("isnull", [value]) => format!("({} is null)", self.expr(value)),
            ("date", [value]) => format!("cast({} as date)", self.expr(value)),
            ("datediff", [a, b]) => {
                format!("(to_days({}) - to_days({}))", self.expr(a), self.expr(b))
            }
            ("trim", [text, cut]) => trim("", text, cut),
            ("trim_leading", [text, cut]) => trim("leading ", text, cut),
            ("trim_trailing", [text, cut]) => trim("trailing ", text, cut),
            ("weight_string", [text, length]) => {
                format!("{name}({} as char({}))", self.expr(text), self.expr(length))
            }
            ("char_using", [bytes, charset])
                if let Some(codes) = bytes.arguments_of("char")
                    && let ExprKind::Literal(Literal::String { bytes, .. }) = &charset.kind =>
            {
                format!("char({} using {})", self.list(codes), bytes.escape_ascii())
            }
            ("timestampdiff" | "get_format", [first, rest @ ..])
                if let ExprKind::Literal(Literal::String { bytes, .. }) = &first.kind =>
            {
                format!("{name}({},{})", bytes.escape_ascii(), self.list(rest))
            }
            (_, args) => {
                let synonym = SYNONYMS.iter().find(|(other, _)| *other == name);
                let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let name = match synonym {
                    Some((_, usual)) => (*usual).to_owned(),
                    None if is_plain => name.to_owned(),
                    None => call.name.to_string(),
                };
                format!(
                    "{name}({}{}{}{})",
                    if call.distinct { "distinct " } else { "" },
                    self.list(args),
                    self.order(" order by ", &call.order_by),
                    self.after(" separator ", call.separator.as_ref()),
                )
            }
        }
    }
}

pub(super) fn joined<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    print: impl FnMut(T) -> String,
) -> String {
    items
        .into_iter()
        .map(print)
        .collect::<Vec<_>>()
        .join(separator)
}

pub(super) fn hex(bytes: &[u8]) -> String {
    format!("0x{}", joined(bytes, "", |byte| format!("{byte:02X}")))
}

/// Text as it stands between the quotes of a string in an expression.
pub(super) fn escaped(text: &str) -> String {
    joined(text.chars(), "", |character| match character {
        '\\' | '\'' => format!("\\{character}"),
        '\0' => r"\0".to_owned(),
        '\n' => r"\n".to_owned(),
        '\r' => r"\r".to_owned(),
        '\x1A' => r"\Z".to_owned(),
        _ => character.to_string(),
    })
}

fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Bool(value) => value.to_string(),
        Literal::Number(digits) => match digits.trim_start_matches('0').trim_end_matches('.') {
            rest if rest.is_empty() || rest.starts_with('.') => format!("0{rest}"),
            rest => rest.to_owned(),
        },
        Literal::String { bytes, charset } if let Ok(text) = str::from_utf8(bytes) => {
            let introducer = charset
                .as_ref()
                .map_or(String::new(), |name| format!("_{name}"));
            format!("{introducer}'{}'", escaped(text))
        }
        Literal::Hex(bytes) if !bytes.is_empty() => hex(bytes).to_lowercase(),
        Literal::Date(_) | Literal::Time(_) | Literal::Timestamp(_) => {
            literal.to_string().replacen(' ', "", 1)
        }
        _ => literal.to_string(),
    }
}

fn cast_type(to: &CastType) -> String {
    let text = |length: &Option<u64>, charset: &str| match length {
        Some(length) => format!("char({length}) charset {charset}"),
        None => format!("char charset {charset}"),
    };
    match to {
        CastType::Decimal { precision, scale } => format!(
            "decimal({},{})",
            precision.unwrap_or(10),
            scale.unwrap_or(0)
        ),
        CastType::Char { length, encoding } if !encoding.binary => text(
            length,
            &encoding
                .charset
                .as_ref()
                .map_or("utf8mb4".to_owned(), |it| it.name.to_lowercase()),
        ),
        CastType::Binary(length) => text(length, "binary"),
        CastType::Time(0) => "time".to_owned(),
        CastType::DateTime(0) => "datetime".to_owned(),
        _ => to.to_string().to_lowercase(),
    }
}
