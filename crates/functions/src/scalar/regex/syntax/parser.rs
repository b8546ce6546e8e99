//! From tokens to a tree.

use porpoise_types::{Error, Result};

use super::lexer::Token::{End, Escaped, Plain, Quoted};
use super::lexer::{Lexer, Token};
use super::{Assertion, Flags, Group, Node, Pattern, Quantifier};
use crate::scalar::regex::classes::{self, Class};
use crate::scalar::regex::fault::{Fault, syntax_error, too_large};
use crate::scalar::regex::fold::fold;

const MAX_PATTERN_BYTES: usize = 256 << 10;
/// The most ranges of characters in all of a pattern's classes. `\w` has some 800.
const MAX_RANGES: usize = 500_000;
/// ICU's limits.
const MAX_DEPTH: usize = 99;
const MAX_COUNT: u32 = 0xFF_FFFF;

pub fn parse(source: &str, flags: Flags) -> Result<Pattern> {
    match source.len() {
        0 => return Err(Fault::IllegalArgument.into()),
        1..=MAX_PATTERN_BYTES => {}
        _ => return Err(too_large()),
    }
    let mut parser = Parser {
        source,
        lexer: Lexer::new(source),
        flags,
        groups: Vec::new(),
        depth: 0,
        ranges: 0,
    };
    let root = parser.alternatives()?;
    parser.expect(End, Fault::Parenthesis)?;
    let groups = parser.groups;
    let bytes = source.len() * size_of::<Node>() + parser.ranges * size_of::<[char; 2]>();
    if root.has(&|node| matches!(node, Node::BackReference { group, .. } if *group > groups.len()))
    {
        return Err(Fault::BadBackReference.into());
    }
    Ok(Pattern {
        root,
        groups,
        bytes,
    })
}

pub(super) struct Parser<'a> {
    source: &'a str,
    pub lexer: Lexer<'a>,
    pub flags: Flags,
    groups: Vec<Option<String>>,
    depth: usize,
    ranges: usize,
}

enum Term {
    Character(char),
    Repeatable(Node),
    /// What no quantifier may follow.
    Single(Node),
    /// `(?i)`, which holds to the end of the enclosing group.
    Flags(Flags),
}

impl Parser<'_> {
    pub fn token(&mut self) -> Result<Token> {
        self.lexer.token(self.flags.free_spacing)
    }

    pub fn peek(&self) -> Result<Token> {
        let mut ahead = self.lexer;
        ahead.token(self.flags.free_spacing)
    }

    /// Passes over these operator characters if they all come next.
    pub fn eat(&mut self, operator: &str) -> bool {
        let mut ahead = self.lexer;
        let is_next = |wanted| ahead.token(self.flags.free_spacing) == Ok(Plain(wanted));
        let found = operator.chars().all(is_next);
        if found {
            self.lexer = ahead;
        }
        found
    }

    pub fn expect(&mut self, token: Token, otherwise: Fault) -> Result<()> {
        match self.token()? == token {
            true => Ok(()),
            false => Err(otherwise.into()),
        }
    }

    /// An error at the token read last.
    pub fn unexpected(&self) -> Error {
        syntax_error(&self.source[..self.source.len() - self.lexer.rest.len()])
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::TooDeep.into());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Counts a class against the limit on the pattern's size.
    pub fn counted(&mut self, class: Class) -> Result<Class> {
        self.ranges += class.ranges().len();
        (self.ranges <= MAX_RANGES)
            .then_some(class)
            .ok_or_else(too_large)
    }

    fn alternatives(&mut self) -> Result<Node> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(match branches.len() {
            1 => branches.remove(0),
            _ => Node::Alternatives(branches),
        })
    }

    fn sequence(&mut self) -> Result<Node> {
        let (mut nodes, mut text) = (Vec::new(), String::new());
        while !matches!(self.after_comments()?, End | Plain('|' | ')')) {
            let term = self.term()?;
            let quantifier = match term {
                Term::Character(_) | Term::Repeatable(_) => self.quantifier()?,
                Term::Single(_) | Term::Flags(_) => None,
            };
            if let (Term::Character(character), None) = (&term, quantifier) {
                text.push(*character);
                continue;
            }
            self.end_text(&mut text, &mut nodes);
            match term {
                Term::Character(only) => nodes.push(repeat(self.text(only.into()), quantifier)),
                Term::Repeatable(node) | Term::Single(node) => nodes.push(repeat(node, quantifier)),
                Term::Flags(flags) => self.flags = flags,
            }
        }
        self.end_text(&mut text, &mut nodes);
        Ok(Node::Sequence(nodes))
    }

    fn end_text(&self, text: &mut String, nodes: &mut Vec<Node>) {
        if !text.is_empty() {
            nodes.push(self.text(std::mem::take(text)));
        }
    }

    fn text(&self, text: String) -> Node {
        match self.flags.ignore_case {
            true => Node::Folded(fold(&text)),
            false => Node::Text(text),
        }
    }

    /// Skips any `(?#...)`, and peeks.
    fn after_comments(&mut self) -> Result<Token> {
        while self.eat_comment_start() {
            while !self.eat(")") {
                if self.token()? == End {
                    return Err(Fault::Parenthesis.into());
                }
            }
        }
        self.peek()
    }

    /// Its `#` does not begin a comment of the free-spacing kind.
    fn eat_comment_start(&mut self) -> bool {
        let before = self.lexer;
        let found = self.eat("(?") && self.lexer.token(false) == Ok(Plain('#'));
        if !found {
            self.lexer = before;
        }
        found
    }

    fn term(&mut self) -> Result<Term> {
        let (flags, unix) = (self.flags, self.flags.unix_lines);
        Ok(Term::Repeatable(match self.token()? {
            Plain('(') => return self.nested(Self::group),
            Escaped(letter) => return self.escape(letter),
            Plain('[') => Node::Set(self.set()?),
            Plain('.') if flags.dot_matches_all => Node::SetOrCrLf(classes::any()),
            Plain('.') if unix => Node::Set(classes::complement(&classes::range('\n', '\n'))),
            Plain('.') => Node::Set(classes::complement(&classes::line_breaks())),
            Plain('^') if flags.multi_line => Node::Assertion(Assertion::LineStart { unix }),
            Plain('^') => Node::Assertion(Assertion::TextStart),
            Plain('$') if flags.multi_line => Node::Assertion(Assertion::LineEnd { unix }),
            Plain('$') => Node::Assertion(Assertion::LastLineEnd { unix }),
            Plain('*' | '+' | '?' | '{' | '}') | End => return Err(self.unexpected()),
            Plain(character) => return Ok(Term::Character(character)),
            Quoted(point) => match char::from_u32(point) {
                Some(character) => return Ok(Term::Character(character)),
                None => Node::Set(Class::empty()),
            },
        }))
    }

    fn escape(&mut self, letter: char) -> Result<Term> {
        let unsupported = |what| Error::unsupported(format_args!("{what} in a regular expression"));
        let assert = |assertion| Term::Single(Node::Assertion(assertion));
        Ok(match letter {
            'A' => assert(Assertion::TextStart),
            'z' => assert(Assertion::TextEnd),
            'Z' => assert(Assertion::LastLineEnd { unix: false }),
            'G' => assert(Assertion::PreviousMatchEnd),
            'b' | 'B' if self.flags.unicode_words => return Err(unsupported(r"\b after (?w)")),
            'b' => assert(Assertion::WordBoundary { negated: false }),
            'B' => assert(Assertion::WordBoundary { negated: true }),
            'X' => return Err(unsupported(r"\X")),
            'R' => Term::Repeatable(Node::SetOrCrLf(classes::line_breaks())),
            '1'..='9' | 'k' => Term::Repeatable(Node::BackReference {
                group: self.referenced_group(letter)?,
                ignore_case: self.flags.ignore_case,
            }),
            _ => match self.class_escape(letter)? {
                Some(class) => Term::Repeatable(Node::Set(class)),
                None => Term::Character(letter),
            },
        })
    }

    fn referenced_group(&mut self, first: char) -> Result<usize> {
        let Some(first) = first.to_digit(10) else {
            self.expect(Plain('<'), Fault::BadGroupName)?;
            let name = Some(self.group_name()?);
            let at = self.groups.iter().position(|group| *group == name);
            return Ok(at.ok_or(Fault::BadGroupName)? + 1);
        };
        let mut group = first as usize;
        while group < self.groups.len()
            && let Some(digit) = self.digit()
        {
            group = group * 10 + digit as usize;
        }
        Ok(group)
    }

    fn digit(&mut self) -> Option<u32> {
        let Ok(Plain(digit @ '0'..='9')) = self.peek() else {
            return None;
        };
        self.token().ok()?;
        digit.to_digit(10)
    }

    /// Reads up to and including `>`.
    fn group_name(&mut self) -> Result<String> {
        let mut name = String::new();
        loop {
            match self.token()? {
                Plain('>') => return Ok(name),
                Plain(character) if character.is_ascii_alphanumeric() => name.push(character),
                _ => return Err(Fault::BadGroupName.into()),
            }
        }
    }

    /// What follows `(`.
    fn group(&mut self) -> Result<Term> {
        if !self.eat("?") {
            return self.capture(None);
        }
        if let Plain('d' | 'i' | 'm' | 's' | 'u' | 'w' | 'x' | '-' | ':') = self.peek()? {
            return self.flag_group();
        }
        let kind = match self.token()? {
            Plain('>') => Group::Atomic,
            Plain('=') => Group::Ahead { negated: false },
            Plain('!') => Group::Ahead { negated: true },
            Plain('<') if self.eat("=") => Group::Behind { negated: false },
            Plain('<') if self.eat("!") => Group::Behind { negated: true },
            Plain('<') if matches!(self.peek()?, Plain('a'..='z' | 'A'..='Z')) => {
                let name = self.group_name()?;
                return self.capture(Some(name));
            }
            Plain('(' | '{') => return Err(Fault::Unimplemented.into()),
            _ => return Err(self.unexpected()),
        };
        let body = Box::new(self.body(self.flags)?);
        match kind {
            Group::Atomic => Ok(Term::Repeatable(Node::Group(kind, body))),
            Group::Behind { .. } if body.has(&is_unbounded) => {
                Err(Fault::UnboundedLookBehind.into())
            }
            _ => Ok(Term::Single(Node::Group(kind, body))),
        }
    }

    fn capture(&mut self, name: Option<String>) -> Result<Term> {
        if name.is_some() && self.groups.contains(&name) {
            return Err(Fault::BadGroupName.into());
        }
        self.groups.push(name);
        let body = Box::new(self.body(self.flags)?);
        Ok(Term::Repeatable(Node::Group(Group::Capture, body)))
    }

    fn flag_group(&mut self) -> Result<Term> {
        let (mut flags, mut on) = (self.flags, true);
        loop {
            match self.token()? {
                Plain('d') => flags.unix_lines = on,
                Plain('i') => flags.ignore_case = on,
                Plain('m') => flags.multi_line = on,
                Plain('s') => flags.dot_matches_all = on,
                Plain('u') => {}
                Plain('w') => flags.unicode_words = on,
                Plain('x') => flags.free_spacing = on,
                Plain('-') => on = false,
                Plain(')') => return Ok(Term::Flags(flags)),
                Plain(':') => return self.body(flags).map(Term::Repeatable),
                _ => return Err(Fault::BadFlag.into()),
            }
        }
    }

    /// Reads up to and including `)`.
    fn body(&mut self, flags: Flags) -> Result<Node> {
        let outer = std::mem::replace(&mut self.flags, flags);
        let body = self.alternatives()?;
        self.expect(Plain(')'), Fault::Parenthesis)?;
        self.flags = outer;
        Ok(body)
    }

    /// The quantifier that comes next, and whether it is possessive.
    fn quantifier(&mut self) -> Result<Option<(Quantifier, bool)>> {
        let Plain(operator @ ('*' | '+' | '?' | '{')) = self.after_comments()? else {
            return Ok(None);
        };
        self.token()?;
        let (min, max) = match operator {
            '*' => (0, None),
            '+' => (1, None),
            '?' => (0, Some(1)),
            _ => self.interval()?,
        };
        let lazy = self.eat("?");
        let possessive = !lazy && self.eat("+");
        Ok(Some((Quantifier { min, max, lazy }, possessive)))
    }

    fn interval(&mut self) -> Result<(u32, Option<u32>)> {
        let min = self.count()?.ok_or(Fault::BadInterval)?;
        let max = match self.eat(",") {
            true => self.count()?,
            false => Some(min),
        };
        self.expect(Plain('}'), Fault::BadInterval)?;
        match max.is_some_and(|max| max < min) {
            true => Err(Fault::ReversedInterval.into()),
            false => Ok((min, max)),
        }
    }

    fn count(&mut self) -> Result<Option<u32>> {
        let mut count = None;
        while let Some(digit) = self.digit() {
            count = Some(count.unwrap_or(0) * 10 + digit);
            if count > Some(MAX_COUNT) {
                return Err(Fault::NumberTooBig.into());
            }
        }
        Ok(count)
    }
}

/// An empty group stays as it is, since the backtracker cannot repeat one.
fn repeat(node: Node, quantifier: Option<(Quantifier, bool)>) -> Node {
    let Some((quantifier, possessive)) = quantifier else {
        return node;
    };
    if !node.has(&|part| !matches!(part, Node::Sequence(_))) {
        return node;
    }
    let repeated = Node::Repeat(quantifier, Box::new(node));
    match possessive {
        true => Node::Group(Group::Atomic, Box::new(repeated)),
        false => repeated,
    }
}

fn is_unbounded(node: &Node) -> bool {
    matches!(
        node,
        Node::BackReference { .. } | Node::Repeat(Quantifier { max: None, .. }, _)
    )
}
