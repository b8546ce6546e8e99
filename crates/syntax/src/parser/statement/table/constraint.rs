//! Keys, foreign keys and checks.

use porpoise_types::Result;

use super::Element;
use crate::ast::{
    CheckDef, ForeignKeyDef, Ident, KeyDef, KeyKind, KeyOptions, KeyPart, KeyValue, ReferenceAction,
};
use crate::parser::Parser;

/// The words that may stand before KEY or INDEX.
pub const KEY_KINDS: &[(&str, KeyKind)] = &[
    ("UNIQUE", KeyKind::Unique),
    ("FULLTEXT", KeyKind::Fulltext),
    ("SPATIAL", KeyKind::Spatial),
];

pub const KEY: &[&str] = &["KEY", "INDEX"];

const ACTIONS: &[(&str, ReferenceAction)] = &[
    ("NO ACTION", ReferenceAction::NoAction),
    ("RESTRICT", ReferenceAction::Restrict),
    ("CASCADE", ReferenceAction::Cascade),
    ("SET NULL", ReferenceAction::SetNull),
    ("SET DEFAULT", ReferenceAction::SetDefault),
];

impl Parser<'_> {
    /// Adds the key or constraint that is next, and says whether there was one.
    pub(super) fn constraint(&mut self, elements: &mut Vec<Element>) -> Result<bool> {
        let name = self.after("CONSTRAINT", Self::optional_ident)?;
        if name.is_some() && !self.at_any(&["PRIMARY", "UNIQUE", "FOREIGN", "CHECK"]) {
            return Err(self.expected("PRIMARY KEY, UNIQUE, FOREIGN KEY or CHECK"));
        }
        let name = name.flatten();
        if self.at("CHECK") {
            elements.push(Element::Check(self.check(name, None)?));
        } else if self.eat("FOREIGN") {
            elements.extend(self.foreign_key(name)?);
        } else if let Some(kind) = self.key_kind()? {
            let mut key = key_of(kind, []);
            key.name = self.optional_ident()?.or(name);
            key.options.using = self.index_type()?;
            self.key_body(&mut key)?;
            elements.push(Element::Key(key));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn key_kind(&mut self) -> Result<Option<KeyKind>> {
        if self.eat("PRIMARY") {
            self.expect("KEY")?;
            return Ok(Some(KeyKind::Primary));
        }
        let kind = self.choose(KEY_KINDS);
        Ok(kind.or(self.eat_any(KEY).then_some(KeyKind::Index)))
    }

    pub(super) fn index_type(&mut self) -> Result<Option<&'static str>> {
        let is_named = self.eat_any(&["USING", "TYPE"]);
        is_named
            .then(|| self.one_of(&["BTREE", "HASH", "RTREE"]))
            .transpose()
    }

    /// `(part, ...) [option]...`
    pub(super) fn key_body(&mut self, key: &mut KeyDef) -> Result<()> {
        key.parts = self.tuple(Self::key_part)?;
        while self.key_option(&mut key.options)? {}
        Ok(())
    }

    fn key_part(&mut self) -> Result<KeyPart> {
        let value = match self.if_parenthesized(Self::expr)? {
            Some(expr) => KeyValue::Expr(expr),
            None => KeyValue::Column {
                name: self.ident()?,
                prefix: self.optional_length()?,
            },
        };
        let descending = self.is_descending();
        Ok(KeyPart { value, descending })
    }

    fn key_option(&mut self, options: &mut KeyOptions) -> Result<bool> {
        if let Some(using) = self.index_type()? {
            options.using = Some(using);
        } else if let Some(size) = self.option("KEY_BLOCK_SIZE", Self::unsigned)? {
            options.block_size = Some(size);
        } else if self.eat("WITH PARSER") {
            options.parser = Some(self.ident()?);
        } else if self.eat("COMMENT") {
            options.comment = Some(self.text_string()?);
        } else if let Some(visible) = self.visibility() {
            options.invisible = !visible;
        } else if self.eat("IGNORED") {
            // MariaDB's word.
            options.invisible = true;
        } else {
            return self.skip_storage_option();
        }
        Ok(true)
    }

    /// What follows FOREIGN.
    fn foreign_key(&mut self, name: Option<Ident>) -> Result<[Element; 2]> {
        self.expect("KEY")?;
        let index_name = self.optional_ident()?;
        let columns = self.tuple(Self::ident)?;
        let index = KeyDef {
            name: name.clone().or(index_name),
            is_implicit: true,
            ..key_of(KeyKind::Index, columns.clone())
        };
        Ok([
            Element::Key(index),
            Element::ForeignKey(self.references(name, columns)?),
        ])
    }

    pub(super) fn references(
        &mut self,
        name: Option<Ident>,
        columns: Vec<Ident>,
    ) -> Result<ForeignKeyDef> {
        self.expect("REFERENCES")?;
        let (parent, parent_columns) = (self.table_name()?, self.optional_columns()?);
        self.eat_any(&["MATCH FULL", "MATCH PARTIAL", "MATCH SIMPLE"]);
        let early_update = self.after("ON UPDATE", Self::reference_action)?;
        let on_delete = self.after("ON DELETE", Self::reference_action)?;
        let on_update = match early_update {
            None => self.after("ON UPDATE", Self::reference_action)?,
            early => early,
        };
        Ok(ForeignKeyDef {
            name,
            columns,
            parent,
            parent_columns,
            on_delete: on_delete.unwrap_or(ReferenceAction::NoAction),
            on_update: on_update.unwrap_or(ReferenceAction::NoAction),
        })
    }

    fn reference_action(&mut self) -> Result<ReferenceAction> {
        let action = self.choose(ACTIONS);
        action.ok_or_else(|| self.expected("RESTRICT, CASCADE, SET NULL or NO ACTION"))
    }

    pub(super) fn check(&mut self, name: Option<Ident>, column: Option<Ident>) -> Result<CheckDef> {
        self.expect("CHECK")?;
        Ok(CheckDef {
            name,
            column,
            condition: self.parenthesized(Self::expr)?,
            enforced: self.enforcement().unwrap_or(true),
        })
    }

    pub(super) fn enforcement(&mut self) -> Option<bool> {
        self.choose(&[("ENFORCED", true), ("NOT ENFORCED", false)])
    }
}

/// A key without a name on whole columns.
pub fn key_of(kind: KeyKind, columns: impl IntoIterator<Item = Ident>) -> KeyDef {
    let part = |name| KeyPart {
        value: KeyValue::Column { name, prefix: None },
        descending: false,
    };
    KeyDef {
        kind,
        name: None,
        parts: columns.into_iter().map(part).collect(),
        is_implicit: false,
        options: KeyOptions::default(),
    }
}
