//! ALTER TABLE, and CREATE INDEX and DROP INDEX, which are short for it.

use porpoise_types::Result;

use super::Element;
use super::constraint::{KEY, KEY_KINDS, key_of};
use crate::ast::{
    AlterAction, AlterTable, Encoding, Ident, KeyKind, OrderItem, Place, TableName, TableOptions,
};
use crate::parser::Parser;
use crate::parser::name::implied;
use crate::parser::type_name::CHARACTER_SET;

/// These would need to know which rows are in which partition or file.
const UNSUPPORTED: &[&str] = &[
    "ADD PARTITION",
    "ANALYZE PARTITION",
    "CHECK PARTITION",
    "COALESCE PARTITION",
    "DISCARD",
    "DROP PARTITION",
    "EXCHANGE PARTITION",
    "IMPORT",
    "OPTIMIZE PARTITION",
    "REBUILD PARTITION",
    "REORGANIZE PARTITION",
    "REPAIR PARTITION",
    "SECONDARY_LOAD",
    "SECONDARY_UNLOAD",
    "TRUNCATE PARTITION",
];

const PARTITIONING: &[&str] = &["PARTITION BY", "REMOVE PARTITIONING"];

impl From<Element> for AlterAction {
    fn from(element: Element) -> AlterAction {
        match element {
            Element::Column(column) => AlterAction::AddColumn {
                column: *column,
                place: None,
            },
            Element::Key(key) => AlterAction::AddKey(key),
            Element::ForeignKey(key) => AlterAction::AddForeignKey(key),
            Element::Check(check) => AlterAction::AddCheck(check),
        }
    }
}

fn alteration(name: TableName, actions: Vec<AlterAction>) -> Box<AlterTable> {
    let options = TableOptions::default();
    Box::new(AlterTable {
        name,
        actions,
        options,
    })
}

impl Parser<'_> {
    /// What follows CREATE.
    pub(in crate::parser) fn create_index(&mut self) -> Result<Box<AlterTable>> {
        let mut key = key_of(self.choose(KEY_KINDS).unwrap_or(KeyKind::Index), []);
        self.expect("INDEX")?;
        key.name = Some(self.ident()?);
        key.options.using = self.index_type()?;
        self.expect("ON")?;
        let table = self.table_name()?;
        self.key_body(&mut key)?;
        while self.skip_method()? {}
        Ok(alteration(table, vec![AlterAction::AddKey(key)]))
    }

    /// What follows DROP INDEX.
    pub(in crate::parser) fn drop_index(&mut self) -> Result<Box<AlterTable>> {
        let key = self.ident()?;
        self.expect("ON")?;
        let table = self.table_name()?;
        while self.skip_method()? {}
        Ok(alteration(table, vec![AlterAction::DropKey(key)]))
    }

    /// What follows ALTER TABLE.
    pub(in crate::parser) fn alter_table(&mut self) -> Result<Box<AlterTable>> {
        let mut table = alteration(self.table_name()?, Vec::new());
        if !self.at_end() && !self.at_any(PARTITIONING) {
            self.list(|parser| parser.alter_item(&mut table))?;
        }
        if self.at_any(PARTITIONING) {
            self.eat("REMOVE PARTITIONING");
            let partitioning = self.after("PARTITION BY", Self::partitioning)?;
            table.actions.push(AlterAction::Partition(partitioning));
        }
        Ok(table)
    }

    /// Passes a clause that says how MySQL is to do the work, if one is next.
    fn skip_method(&mut self) -> Result<bool> {
        let algorithm =
            |parser: &mut Self| parser.one_of(&["DEFAULT", "INSTANT", "INPLACE", "COPY"]);
        let lock = |parser: &mut Self| parser.one_of(&["DEFAULT", "NONE", "SHARED", "EXCLUSIVE"]);
        Ok(self.option("ALGORITHM", algorithm)?.is_some() || self.option("LOCK", lock)?.is_some())
    }

    fn alter_item(&mut self, table: &mut AlterTable) -> Result<()> {
        self.refuse("ALTER TABLE ...", UNSUPPORTED)?;
        if self.skip_method()? || self.eat_any(&["FORCE", "WITH VALIDATION", "WITHOUT VALIDATION"])
        {
            return Ok(());
        }
        if self.table_option(&mut table.options)? {
            while self.table_option(&mut table.options)? {}
            return Ok(());
        }
        let mut elements = Vec::new();
        let action = if self.eat("ADD") {
            self.addition(&mut elements)?
        } else {
            Some(self.alter_action(&mut elements)?)
        };
        table.actions.extend(action);
        table
            .actions
            .extend(elements.into_iter().map(AlterAction::from));
        Ok(())
    }

    /// Only a single column has a place, and so an action that is no element.
    fn addition(&mut self, elements: &mut Vec<Element>) -> Result<Option<AlterAction>> {
        if !self.eat("COLUMN") && self.constraint(elements)? {
            return Ok(None);
        }
        if self.at("(") {
            elements.extend(self.elements()?);
            return Ok(None);
        }
        Ok(Some(AlterAction::AddColumn {
            column: self.column_def(elements)?,
            place: self.place()?,
        }))
    }

    fn alter_action(&mut self, elements: &mut Vec<Element>) -> Result<AlterAction> {
        if let Some(verb) = self.pick(&["CHANGE", "MODIFY"]) {
            self.eat("COLUMN");
            let old_name = (verb == "CHANGE").then(|| self.ident()).transpose()?;
            let column = self.column_def(elements)?;
            let name = old_name.unwrap_or_else(|| column.name.clone());
            let place = self.place()?;
            Ok(AlterAction::ChangeColumn {
                name,
                column,
                place,
            })
        } else if self.eat("DROP") {
            self.drop_action()
        } else if self.eat("ALTER") {
            self.adjustment()
        } else if self.eat("RENAME") {
            self.rename_action()
        } else if self.eat("CONVERT TO") {
            self.one_of(CHARACTER_SET)?;
            Ok(AlterAction::Convert(Encoding {
                charset: self.charset_or_default()?,
                collation: self.after("COLLATE", Self::encoding_name)?,
                binary: false,
            }))
        } else if self.eat("ORDER BY") {
            self.list(Self::order_column).map(AlterAction::OrderBy)
        } else {
            let enabled = self.choose(&[("ENABLE KEYS", true), ("DISABLE KEYS", false)]);
            let action = enabled.map(AlterAction::SetKeysEnabled);
            action.ok_or_else(|| self.expected("a change, such as ADD, DROP, MODIFY or RENAME"))
        }
    }

    fn place(&mut self) -> Result<Option<Place>> {
        if self.eat("FIRST") {
            return Ok(Some(Place::First));
        }
        Ok(self.after("AFTER", Self::ident)?.map(Place::After))
    }

    fn order_column(&mut self) -> Result<OrderItem> {
        Ok(OrderItem {
            expr: self.column_expr()?,
            descending: self.is_descending(),
        })
    }

    fn drop_action(&mut self) -> Result<AlterAction> {
        let start = self.offset();
        if self.eat("PRIMARY KEY") {
            return Ok(AlterAction::DropKey(implied(
                "PRIMARY",
                self.span_from(start),
            )));
        }
        let action = self.choose::<fn(Ident) -> AlterAction>(&[
            ("KEY", AlterAction::DropKey),
            ("INDEX", AlterAction::DropKey),
            ("FOREIGN KEY", AlterAction::DropForeignKey),
            ("CHECK", AlterAction::DropCheck),
            ("CONSTRAINT", AlterAction::DropConstraint),
        ]);
        if let Some(action) = action {
            return self.ident().map(action);
        }
        self.eat("COLUMN");
        let column = self.ident()?;
        self.eat_any(&["RESTRICT", "CASCADE"]);
        Ok(AlterAction::DropColumn(column))
    }

    /// What follows the action ALTER.
    fn adjustment(&mut self) -> Result<AlterAction> {
        if self.eat("INDEX") {
            let (key, visible) = (self.ident()?, self.required_visibility()?);
            return Ok(AlterAction::SetKeyVisible { key, visible });
        }
        if self.eat_any(&["CHECK", "CONSTRAINT"]) {
            let (check, enforced) = (self.ident()?, self.enforcement());
            let enforced = enforced.ok_or_else(|| self.expected("ENFORCED or NOT ENFORCED"))?;
            return Ok(AlterAction::SetEnforced { check, enforced });
        }
        self.eat("COLUMN");
        let column = self.ident()?;
        let default = match self.one_of(&["SET DEFAULT", "DROP DEFAULT", "SET"])? {
            "SET DEFAULT" => Some(self.default_value()?),
            "DROP DEFAULT" => None,
            _ => {
                let visible = self.required_visibility()?;
                return Ok(AlterAction::SetColumnVisible { column, visible });
            }
        };
        Ok(AlterAction::SetDefault { column, default })
    }

    fn required_visibility(&mut self) -> Result<bool> {
        let visible = self.visibility();
        visible.ok_or_else(|| self.expected("VISIBLE or INVISIBLE"))
    }

    fn rename_action(&mut self) -> Result<AlterAction> {
        let is_column = self.eat("COLUMN");
        if !is_column && !self.eat_any(KEY) {
            self.eat_any(&["TO", "AS", "="]);
            return self.table_name().map(AlterAction::RenameTo);
        }
        let from = self.ident()?;
        self.expect("TO")?;
        let to = self.ident()?;
        Ok(match is_column {
            true => AlterAction::RenameColumn { from, to },
            false => AlterAction::RenameKey { from, to },
        })
    }
}
