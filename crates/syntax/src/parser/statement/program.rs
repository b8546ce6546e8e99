//! Triggers, routines and events, which are passed over.

use porpoise_types::Result;

use crate::ast::Statement;
use crate::lexer::TokenKind;
use crate::parser::Parser;

pub const PROGRAMS: &[&str] = &["TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"];

impl Parser<'_> {
    /// What follows the verb, any definer, and the kind of program.
    pub(super) fn skip_program(&mut self, verb: &str, program: &str) -> Result<Statement> {
        self.eat(if verb == "DROP" {
            "IF EXISTS"
        } else {
            "IF NOT EXISTS"
        });
        let name = self.table_name()?;
        if self.has_body(verb, program) {
            self.skip_body()?;
        } else if verb == "ALTER" {
            self.position = self.tokens.len();
        }
        let kind = format!("{verb} {program}");
        Ok(Statement::Skipped { kind, name })
    }

    fn has_body(&self, verb: &str, program: &str) -> bool {
        verb == "CREATE" || (verb == "ALTER" && program == "EVENT" && self.has_ahead("DO"))
    }

    /// A body may hold semicolons, and what follows them must not run. Only inside a body can END
    /// or UNTIL follow a semicolon, and one body cannot hold another. So it reaches to the last
    /// such word before the next body.
    fn skip_body(&mut self) -> Result<()> {
        let mut is_closed = self.has_ahead("END") || !self.opens_block();
        let mut probe = Parser::new(self.lexer.clone());
        while probe.next_statement() {
            if probe.at_any(&["END", "UNTIL"]) {
                (self.lexer, is_closed) = (probe.lexer.clone(), true);
            } else if probe.begins_body() {
                break;
            }
        }
        self.position = self.tokens.len();
        if self.token(self.position - 1).kind == TokenKind::Invalid {
            self.position -= 1;
        } else if !is_closed {
            return Err(self.expected("END (in a script, set another DELIMITER around a body)"));
        }
        Ok(())
    }

    fn begins_body(&mut self) -> bool {
        let Some(verb) = self.pick(&["CREATE", "ALTER"]) else {
            return false;
        };
        self.eat("OR REPLACE");
        let program = self.definer().ok().and_then(|_| self.pick(PROGRAMS));
        program.is_some_and(|program| self.has_body(verb, program))
    }

    /// BEGIN is not reserved, so it may also name a column or a parameter.
    fn opens_block(&self) -> bool {
        let is_word = |at| matches!(self.token(at).kind, TokenKind::Word | TokenKind::Reserved);
        let before_name = [
            "(", ",", "=", "SELECT", "WHERE", "AND", "OR", "BY", "IN", "OUT", "INOUT",
        ];
        let begins = |at| {
            self.is_at(at, "BEGIN")
                && is_word(at + 1)
                && !before_name.iter().any(|word| self.is_at(at - 1, word))
        };
        (self.position..self.tokens.len()).any(begins)
            || ["THEN", "LOOP", "WHILE"]
                .iter()
                .any(|word| self.has_ahead(word))
    }
}
