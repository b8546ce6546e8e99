//! CREATE and DROP, of databases and views.

use porpoise_types::{Code, Error, Result};

use crate::ast::{CreateDatabase, CreateView, DropTables, Encoding, Statement};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::parser::type_name::CHARACTER_SET;

/// What else can be created and dropped.
const UNSUPPORTED_OBJECTS: &[&str] = &[
    "AGGREGATE FUNCTION",
    "EVENT",
    "FULLTEXT INDEX",
    "FUNCTION",
    "INDEX",
    "LOGFILE GROUP",
    "PREPARE",
    "PROCEDURE",
    "RESOURCE GROUP",
    "ROLE",
    "SERVER",
    "SPATIAL",
    "TABLESPACE",
    "TEMPORARY TABLE",
    "TEMPORARY TABLES",
    "TRIGGER",
    "UNDO TABLESPACE",
    "UNIQUE INDEX",
    "USER",
];

impl Parser<'_> {
    /// What follows CREATE.
    pub(super) fn create(&mut self) -> Result<Statement> {
        if self.eat_any(&["DATABASE", "SCHEMA"]) {
            return self.create_database().map(Statement::CreateDatabase);
        }
        if self.eat("TABLE") {
            return self.create_table().map(Statement::CreateTable);
        }
        let or_replace = self.eat("OR REPLACE");
        self.skip_view_options()?;
        self.refuse("CREATE", UNSUPPORTED_OBJECTS)?;
        if !self.eat("VIEW") {
            return Err(self.expected("DATABASE, TABLE or VIEW"));
        }
        self.create_view(or_replace).map(Statement::CreateView)
    }

    fn create_database(&mut self) -> Result<CreateDatabase> {
        let mut database = CreateDatabase {
            if_not_exists: self.eat("IF NOT EXISTS"),
            name: self.ident()?,
            encoding: Encoding::default(),
        };
        while self.encoding_option(&mut database.encoding)? || self.encryption_option()? {}
        Ok(database)
    }

    /// `[DEFAULT] CHARACTER SET [=] name` or `[DEFAULT] COLLATE [=] name`, if one is next.
    pub(super) fn encoding_option(&mut self, encoding: &mut Encoding) -> Result<bool> {
        self.eat("DEFAULT");
        let target = if self.eat_any(CHARACTER_SET) {
            &mut encoding.charset
        } else if self.eat("COLLATE") {
            &mut encoding.collation
        } else {
            return Ok(false);
        };
        self.eat("=");
        *target = Some(self.encoding_name()?);
        Ok(true)
    }

    /// `ENCRYPTION [=] 'N'`, which dumps hold, if it is next.
    pub(super) fn encryption_option(&mut self) -> Result<bool> {
        if !self.eat("ENCRYPTION") {
            return Ok(false);
        }
        self.eat("=");
        if !self.string()?.eq_ignore_ascii_case(b"N") {
            return Err(self.unsupported("ENCRYPTION"));
        }
        Ok(true)
    }

    fn skip_view_options(&mut self) -> Result<()> {
        if self.eat("ALGORITHM") {
            self.skip_option_value()?;
        }
        if self.eat("DEFINER =") && !self.eat_any(&["CURRENT_USER ( )", "CURRENT_USER"]) {
            self.ident_or_string()?;
            if self.peek().kind == TokenKind::UserVariable {
                self.advance();
            }
        }
        self.eat_any(&["SQL SECURITY DEFINER", "SQL SECURITY INVOKER"]);
        Ok(())
    }

    fn create_view(&mut self, or_replace: bool) -> Result<Box<CreateView>> {
        let name = self.table_name()?;
        let columns = self.optional_columns()?;
        self.expect("AS")?;
        let (query, outfile) = self.query_and_outfile()?;
        if let Some(outfile) = outfile {
            let message = "View's SELECT contains a 'INTO' clause";
            return Err(Error::new(Code::VIEW_SELECT_CLAUSE, message).at(outfile.span));
        }
        self.refuse_features(&[("WITH", "WITH CHECK OPTION")])?;
        Ok(Box::new(CreateView {
            name,
            or_replace,
            columns,
            query,
        }))
    }

    /// What follows DROP.
    pub(super) fn drop(&mut self) -> Result<Statement> {
        self.refuse("DROP", UNSUPPORTED_OBJECTS)?;
        if self.eat_any(&["DATABASE", "SCHEMA"]) {
            Ok(Statement::DropDatabase {
                if_exists: self.eat("IF EXISTS"),
                name: self.ident()?,
            })
        } else if self.eat_any(&["TABLE", "TABLES"]) {
            self.drop_tables().map(Statement::DropTables)
        } else if self.eat("VIEW") {
            self.drop_tables().map(Statement::DropViews)
        } else {
            Err(self.expected("DATABASE, TABLE or VIEW"))
        }
    }

    fn drop_tables(&mut self) -> Result<DropTables> {
        let tables = DropTables {
            if_exists: self.eat("IF EXISTS"),
            names: self.list(Self::table_name)?,
        };
        self.eat_any(&["RESTRICT", "CASCADE"]);
        Ok(tables)
    }
}
