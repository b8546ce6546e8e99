//! The keywords of a schema, tried in MySQL's order. Like MySQL, it ignores any others.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use fancy_regex::Regex;
use porpoise_types::json::{self, Comparer, Json, Kind};
use porpoise_types::text::Charset;
use porpoise_types::{Control, Error, Result};

use super::pointer;
use crate::scalar::json::contain::key_of;

/// The most schemas that may be applied within each other. References can go round in a circle.
const MAX_NESTING: usize = 3 * json::MAX_DEPTH;

pub struct Failure<'a> {
    pub keyword: &'static str,
    pub schema: Json<'a>,
    pub value: Json<'a>,
}

enum Stop<'a> {
    Failed(Failure<'a>),
    Error(Error),
}

impl From<Error> for Stop<'_> {
    fn from(error: Error) -> Self {
        Stop::Error(error)
    }
}

type Checked<'a> = Result<(), Stop<'a>>;

/// A value and the schema that it is to conform to.
#[derive(Clone, Copy)]
struct Case<'a> {
    schema: Json<'a>,
    value: Json<'a>,
    nesting: usize,
}

impl<'a> Case<'a> {
    fn get(&self, keyword: &str) -> Option<Json<'a>> {
        self.schema.member(keyword.as_bytes())
    }

    /// The array after a keyword, unless it is empty.
    fn list(&self, keyword: &str) -> Option<impl Iterator<Item = Json<'a>> + use<'a>> {
        let list = self.get(keyword)?.elements();
        list.clone().next().map(|_| list)
    }

    fn has_flag(&self, keyword: &str, flag: &str) -> bool {
        self.get(keyword)
            .is_some_and(|own| own.0 == flag.as_bytes())
    }

    fn within(self, schema: Json<'a>, value: Json<'a>) -> Case<'a> {
        let nesting = self.nesting + 1;
        Case {
            schema,
            value,
            nesting,
        }
    }

    fn require(self, keyword: &'static str, holds: bool) -> Checked<'a> {
        let Case { schema, value, .. } = self;
        holds.then_some(()).ok_or(Stop::Failed(Failure {
            keyword,
            schema,
            value,
        }))
    }

    fn require_count(self, [least, most]: [&'static str; 2], count: usize) -> Checked<'a> {
        let bound = |keyword| self.get(keyword)?.integer().filter(|bound| *bound >= 0);
        self.require(
            least,
            bound(least).is_none_or(|least| count as i128 >= least),
        )?;
        self.require(most, bound(most).is_none_or(|most| count as i128 <= most))
    }
}

pub struct Validator<'a> {
    control: &'a Control,
    root: Json<'a>,
    comparer: Comparer,
    /// `None` for a pattern that is invalid, which then requires nothing.
    patterns: HashMap<&'a [u8], Option<Regex>>,
}

impl<'a> Validator<'a> {
    pub fn new(control: &'a Control) -> Validator<'a> {
        Validator {
            control,
            root: Json::NULL,
            comparer: Comparer::default(),
            patterns: HashMap::new(),
        }
    }

    pub fn validate(&mut self, schema: Json<'a>, value: Json<'a>) -> Result<Option<Failure<'a>>> {
        self.root = schema;
        self.failure(Case {
            schema,
            value,
            nesting: 0,
        })
    }

    fn failure(&mut self, case: Case<'a>) -> Result<Option<Failure<'a>>> {
        match self.check(case) {
            Ok(()) => Ok(None),
            Err(Stop::Failed(failure)) => Ok(Some(failure)),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    fn conforms(&mut self, case: Case<'a>) -> Result<bool> {
        Ok(self.failure(case)?.is_none())
    }

    fn check(&mut self, case: Case<'a>) -> Checked<'a> {
        self.control.check()?;
        if case.nesting > MAX_NESTING {
            let feature = format!("JSON Schemas applied over {MAX_NESTING} deep");
            return Err(Error::unsupported(feature).into());
        }
        if let Some(reference) = case.get("$ref").filter(|it| it.is_quoted()) {
            return self.check_reference(case, reference.content());
        }
        if let Some(types) = case.get("type") {
            let mut types = types.wrapped();
            case.require(
                "type",
                types.any(|name| has_type(case.value, name.content())),
            )?;
        }
        match case.value.kind() {
            Kind::Object => self.check_object(case)?,
            Kind::Array => self.check_array(case)?,
            kind if kind.is_number() => self.check_number(case)?,
            _ if case.value.is_quoted() => self.check_string(case)?,
            _ => {}
        }
        self.check_alternatives(case)
    }

    fn check_reference(&mut self, case: Case<'a>, reference: &[u8]) -> Checked<'a> {
        if !reference.starts_with(b"#") {
            return Err(Error::unsupported("references in JSON Schema").into());
        }
        match pointer::resolve(self.root, reference) {
            Some(schema) => self.check(case.within(schema, case.value)),
            None => Ok(()),
        }
    }

    fn check_alternatives(&mut self, case: Case<'a>) -> Checked<'a> {
        if let Some(mut allowed) = case.list("enum") {
            case.require(
                "enum",
                allowed.any(|it| self.comparer.equal(it, case.value)),
            )?;
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let Some(schemas) = case.list(keyword) else {
                continue;
            };
            let (mut met, mut all) = (0, 0);
            for schema in schemas {
                met += usize::from(self.conforms(case.within(schema, case.value))?);
                all += 1;
            }
            let holds = match keyword {
                "allOf" => met == all,
                "anyOf" => met > 0,
                _ => met == 1,
            };
            case.require(keyword, holds)?;
        }
        match case.get("not") {
            Some(schema) => case.require("not", !self.conforms(case.within(schema, case.value))?),
            None => Ok(()),
        }
    }

    fn check_number(&mut self, case: Case<'a>) -> Checked<'a> {
        let number = |keyword| case.get(keyword).filter(|it| it.kind().is_number());
        for (keyword, exclusive, inside) in [
            ("minimum", "exclusiveMinimum", Ordering::Greater),
            ("maximum", "exclusiveMaximum", Ordering::Less),
        ] {
            if let Some(bound) = number(keyword) {
                let order = self.comparer.compare(case.value, bound);
                let is_on_bound = order.is_eq() && !case.has_flag(exclusive, "true");
                case.require(keyword, order == inside || is_on_bound)?;
            }
        }
        let is_multiple = number("multipleOf").and_then(|unit| is_multiple(case.value, unit));
        case.require("multipleOf", is_multiple != Some(false))
    }

    fn check_string(&mut self, case: Case<'a>) -> Checked<'a> {
        let text = case.value.unquoted();
        case.require_count(
            ["minLength", "maxLength"],
            Charset::Utf8mb4.char_count(&text),
        )?;
        match case.get("pattern").filter(|it| it.is_quoted()) {
            Some(pattern) => case.require(
                "pattern",
                self.matches(pattern.content(), &text)? != Some(false),
            ),
            None => Ok(()),
        }
    }

    /// `None` if the pattern, which is given with its escapes, is invalid.
    fn matches(&mut self, pattern: &'a [u8], text: &[u8]) -> Result<Option<bool>> {
        let compile = || Regex::new(&String::from_utf8_lossy(&json::unescape(pattern))).ok();
        let regex = self
            .patterns
            .entry(pattern)
            .or_insert_with(compile)
            .as_ref();
        let found = regex.map(|regex| regex.is_match(&*String::from_utf8_lossy(text)));
        let too_slow = |_| Error::unsupported("a JSON Schema pattern that backtracks this much");
        found.transpose().map_err(too_slow)
    }

    fn check_array(&mut self, case: Case<'a>) -> Checked<'a> {
        let items = case.get("items").unwrap_or(Json::NULL);
        let (mut listed, mut count) = (items.elements(), 0);
        let mut seen = case.has_flag("uniqueItems", "true").then(HashSet::new);
        for element in case.value.elements() {
            let here = case.within(case.schema, element);
            let schema = match listed.next() {
                None if items.is_array() => {
                    here.require(
                        "additionalItems",
                        !case.has_flag("additionalItems", "false"),
                    )?;
                    case.get("additionalItems").unwrap_or(Json::NULL)
                }
                schema => schema.unwrap_or(items),
            };
            self.check(case.within(schema, element))?;
            here.require(
                "uniqueItems",
                seen.as_mut()
                    .is_none_or(|seen| seen.insert(key_of(element))),
            )?;
            count += 1;
        }
        case.require_count(["minItems", "maxItems"], count)
    }

    fn check_object(&mut self, case: Case<'a>) -> Checked<'a> {
        let properties: HashMap<_, _> = case
            .get("properties")
            .unwrap_or(Json::NULL)
            .members()
            .collect();
        let required = case.list("required").into_iter().flatten();
        let required: HashSet<_> = required
            .filter(|it| it.is_quoted())
            .map(Json::content)
            .collect();
        let mut keys = HashSet::new();
        for (key, value) in case.value.members() {
            keys.insert(key);
            // A name that is required counts as declared.
            let schema = properties.get(key).copied();
            let schema = schema.or(required.contains(key).then_some(Json::NULL));
            self.check_member(case.within(case.schema, value), key, schema)?;
        }
        let has_default = |key: &[u8]| {
            let default = properties
                .get(key)
                .and_then(|schema| schema.member(b"default"));
            default.is_some_and(|default| default.is_quoted() && !default.content().is_empty())
        };
        case.require(
            "required",
            required
                .iter()
                .all(|key| keys.contains(key) || has_default(key)),
        )?;
        case.require_count(["minProperties", "maxProperties"], keys.len())?;
        let dependencies = case.get("dependencies").unwrap_or(Json::NULL).members();
        for (_, needed) in dependencies.filter(|(key, _)| keys.contains(key)) {
            let has_keys = needed.elements().all(|key| keys.contains(key.content()));
            case.require(
                "dependencies",
                has_keys && self.conforms(case.within(needed, case.value))?,
            )?;
        }
        Ok(())
    }

    /// `case` has a member's value and the schema of its object, which may declare one for it.
    fn check_member(
        &mut self,
        case: Case<'a>,
        key: &[u8],
        declared: Option<Json<'a>>,
    ) -> Checked<'a> {
        let mut is_known = declared.is_some();
        for (pattern, schema) in case
            .get("patternProperties")
            .unwrap_or(Json::NULL)
            .members()
        {
            if self.matches(pattern, &json::unescape(key))? == Some(true) {
                is_known = true;
                case.require("patternProperties", self.conforms(Case { schema, ..case })?)?;
            }
        }
        let additional = case.get("additionalProperties").filter(|_| !is_known);
        case.require(
            "additionalProperties",
            additional.is_none_or(|it| it.0 != b"false"),
        )?;
        match declared.or(additional) {
            Some(schema) => self.check(Case { schema, ..case }),
            None => Ok(()),
        }
    }
}

fn has_type(value: Json<'_>, name: &[u8]) -> bool {
    match name {
        b"null" => value.is_null(),
        b"boolean" => value.kind() == Kind::Boolean,
        b"integer" => value.integer().is_some(),
        b"number" => value.kind().is_number(),
        b"string" => value.is_quoted(),
        b"array" => value.is_array(),
        b"object" => value.is_object(),
        _ => false,
    }
}

/// `None` unless the unit is positive.
fn is_multiple(value: Json<'_>, unit: Json<'_>) -> Option<bool> {
    let size = unit.double().filter(|size| *size > 0.0)?;
    if let Some((value, unit)) = value.integer().zip(unit.integer()) {
        return Some(value % unit == 0);
    }
    let value = value.double()?.abs();
    Some(value - (value / size).floor() * size <= 0.0)
}
