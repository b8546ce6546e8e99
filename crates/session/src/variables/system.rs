//! `@@name`

use porpoise_functions::Expr;
use porpoise_syntax::ast::{Scope, SystemVariable};
use porpoise_types::{Code, Collation, DataType, DecimalType, Error, Result, Settings, Value};

use super::sql_mode::Modes;
use super::time_zone::NamedZone;
use super::{Constant, names, system_text, wrong_value};
use crate::diagnostics::{Diagnostics, Level};
use crate::{MAX_ALLOWED_PACKET, VERSION};

/// The variables that a session can change.
#[derive(Clone)]
pub(crate) struct SystemVariables {
    pub autocommit: bool,
    pub modes: Modes,
    collation: Collation,
    /// The number of a collation that the client announced, and for which `collation` stands in.
    pub missing_collation: Option<u8>,
    div_precision_increment: u8,
    time_zone: NamedZone,
}

impl Default for SystemVariables {
    fn default() -> SystemVariables {
        SystemVariables {
            autocommit: true,
            modes: Modes::default(),
            collation: Collation::DEFAULT,
            missing_collation: None,
            div_precision_increment: 4,
            time_zone: NamedZone::system(),
        }
    }
}

/// A variable's value.
#[derive(Clone, PartialEq)]
enum Setting {
    Null,
    Number(i128),
    Text(String),
}

/// The variables that describe the server, which no session has a copy of.
fn server_variable(name: &str) -> Option<Setting> {
    Some(match name {
        "init_connect" => Setting::text(""),
        "license" => Setting::text(env!("CARGO_PKG_LICENSE")),
        "lower_case_table_names" | "performance_schema" | "read_only" => Setting::Number(0),
        "system_time_zone" => Setting::text("UTC"),
        "version" => Setting::text(VERSION),
        "version_comment" => Setting::text("Porpoise"),
        _ => return None,
    })
}

impl SystemVariables {
    /// The settings for a statement that starts now.
    pub fn settings(&self) -> Settings {
        Settings {
            sql_mode: self.modes.flags(),
            time_zone: self.time_zone.zone.clone(),
            div_precision_increment: self.div_precision_increment,
            collation: self.collation,
            ..Settings::default()
        }
    }

    pub fn get(&self, variable: &SystemVariable) -> Result<Expr> {
        let name = &variable.name.name;
        let setting = match (server_variable(name), variable.scope) {
            (Some(_), Some(Scope::Session)) => return Err(wrong_scope(name, "GLOBAL")),
            (Some(setting), _) => setting,
            (None, Some(Scope::Global)) => SystemVariables::default().read(name)?,
            (None, _) => self.read(name)?,
        };
        Ok(match setting {
            Setting::Null => system_text(None),
            Setting::Text(text) => system_text(Some(&text)),
            Setting::Number(number) if name == "autocommit" => Expr::boolean(number != 0),
            Setting::Number(number) => Expr::literal(Value::int(number), DataType::UNSIGNED_BIGINT),
        })
    }

    /// `None` stands for DEFAULT.
    pub fn set(
        &mut self,
        variable: &SystemVariable,
        value: Option<&Constant>,
        diagnostics: &Diagnostics,
    ) -> Result<()> {
        let name = &variable.name.name;
        if server_variable(name).is_some() {
            return Err(wrong_scope(name, "read only"));
        }
        let default = SystemVariables::default().read(name)?;
        if variable.scope == Some(Scope::Global) {
            return Err(Error::unsupported("SET GLOBAL"));
        }
        let setting = value.map_or(Ok(default), |value| Setting::new(name, value))?;
        self.write(name, setting, diagnostics)
    }

    pub fn set_names(
        &mut self,
        charset: &str,
        collation: Option<&str>,
        diagnostics: &Diagnostics,
    ) -> Result<()> {
        names::check_charset(charset, diagnostics)?;
        self.collation = names::collation(charset, collation)?;
        self.missing_collation = None;
        Ok(())
    }

    /// Says that literals may not compare as the client asked at login.
    pub fn collation_warning(&self) -> Option<Error> {
        let (id, used) = (self.missing_collation?, self.collation.name());
        let message = format!(
            "The client asked for collation number {id}, which Porpoise lacks, so literals compare \
             under {used}. Send SET NAMES utf8mb4 to accept that"
        );
        Some(Error::new(Code::NOT_SUPPORTED, message))
    }

    fn read(&self, name: &str) -> Result<Setting> {
        Ok(match name {
            "autocommit" => Setting::Number(self.autocommit.into()),
            "collation_connection" => Setting::text(self.collation.name()),
            "div_precision_increment" => Setting::Number(self.div_precision_increment.into()),
            "sql_mode" => Setting::Text(self.modes.list()),
            "time_zone" => Setting::text(&self.time_zone.name),
            // The rest are what common clients ask for, and have one value.
            "auto_increment_increment" | "auto_increment_offset" => Setting::Number(1),
            "character_set_client"
            | "character_set_connection"
            | "character_set_results"
            | "character_set_server" => Setting::text("utf8mb4"),
            "collation_server" => Setting::text(Collation::DEFAULT.name()),
            "default_storage_engine" => Setting::text("InnoDB"),
            "interactive_timeout" | "wait_timeout" => Setting::Number(28_800),
            "max_allowed_packet" => Setting::Number(MAX_ALLOWED_PACKET as i128),
            "net_buffer_length" => Setting::Number(16_384),
            "net_write_timeout" => Setting::Number(60),
            "sql_auto_is_null" | "transaction_read_only" => Setting::Number(0),
            // Each statement sees the latest commits.
            "transaction_isolation" => Setting::text("READ-COMMITTED"),
            _ => {
                let message = format!("Unknown system variable '{name}'");
                return Err(Error::new(Code::UNKNOWN_SYSTEM_VARIABLE, message));
            }
        })
    }

    fn write(&mut self, name: &str, value: Setting, diagnostics: &Diagnostics) -> Result<()> {
        match name {
            "autocommit" => self.autocommit = value.into_switch(name)?,
            // NULL asks for results without conversion, which is how they always come.
            "character_set_results" if value == Setting::Null => {}
            "character_set_client" | "character_set_results" => {
                names::check_charset(&value.into_text(name)?, diagnostics)?;
            }
            "character_set_connection" => {
                self.set_names(&value.into_text(name)?, None, diagnostics)?;
            }
            "collation_connection" => {
                self.collation = Collation::from_name(&value.into_text(name)?)?;
                self.missing_collation = None;
            }
            "div_precision_increment" => {
                let most = DecimalType::MAX_SCALE;
                self.div_precision_increment = value.into_number(name, most, diagnostics)?;
            }
            "sql_mode" => self.modes = Modes::parse(&value.into_text(name)?)?,
            "time_zone" => self.time_zone = NamedZone::parse(&value.into_text(name)?)?,
            _ if value == self.read(name)? => {}
            _ => return Err(Error::unsupported(format_args!("changing {name}"))),
        }
        Ok(())
    }
}

impl Setting {
    fn new(name: &str, given: &Constant) -> Result<Setting> {
        match (&given.value, &given.ty) {
            (Value::Null, _) => Ok(Setting::Null),
            (Value::Exact(number), DataType::Int(_)) => Ok(Setting::Number(number.as_i128())),
            (Value::Bytes(text), _) => Ok(Setting::text(&String::from_utf8_lossy(text))),
            _ => Err(wrong_type(name)),
        }
    }

    fn text(text: &str) -> Setting {
        Setting::Text(text.to_owned())
    }

    fn into_text(self, name: &str) -> Result<String> {
        match self {
            Setting::Text(text) => Ok(text),
            Setting::Null => Err(wrong_value(name, "NULL")),
            Setting::Number(_) => Err(wrong_type(name)),
        }
    }

    fn into_switch(self, name: &str) -> Result<bool> {
        match self {
            Setting::Number(number @ (0 | 1)) => Ok(number == 1),
            Setting::Number(number) => Err(wrong_value(name, &number.to_string())),
            other => match other.into_text(name)? {
                word if word.eq_ignore_ascii_case("ON") => Ok(true),
                word if word.eq_ignore_ascii_case("OFF") => Ok(false),
                word => Err(wrong_value(name, &word)),
            },
        }
    }

    /// A number out of range is moved into it, with a warning.
    fn into_number(self, name: &str, most: u8, diagnostics: &Diagnostics) -> Result<u8> {
        let Setting::Number(number) = self else {
            return Err(wrong_type(name));
        };
        let clamped = number.clamp(0, most.into());
        if clamped != number {
            let message = format!("Truncated incorrect {name} value: '{number}'");
            diagnostics.raise(
                Level::Warning,
                Error::new(Code::TRUNCATED_WRONG_VALUE, message),
            );
        }
        Ok(clamped as u8)
    }
}

fn wrong_type(name: &str) -> Error {
    let message = format!("Incorrect argument type to variable '{name}'");
    Error::new(Code::WRONG_TYPE_FOR_VAR, message)
}

fn wrong_scope(name: &str, kind: &str) -> Error {
    let message = format!("Variable '{name}' is a {kind} variable");
    Error::new(Code::INCORRECT_VARIABLE_SCOPE, message)
}
