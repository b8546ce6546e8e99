//! The structure of a list, struct or map column, whose leaves are stored apart.

use std::ops::Range;

use parquet::basic::{ConvertedType, LogicalType, Repetition};
use parquet::schema::types::{SchemaDescriptor, Type};
use porpoise_types::{Error, Result};

use crate::parquet::leaf::{Leaf, Meaning};
use crate::parquet::page::Depth;

#[derive(Debug)]
pub struct Tree {
    pub root: Node,
    /// The position of the first leaf's chunk in each row group. The others follow it.
    pub position: usize,
    pub leaves: Vec<Leaf>,
}

#[derive(Debug)]
pub struct Node {
    /// The leaves below it, of which there is at least one.
    pub leaves: Range<usize>,
    /// It is NULL below this definition level. A list or a map is empty at exactly this one, and
    /// goes on while its leaves have a greater repetition level than this.
    pub depth: Depth,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Scalar,
    Struct(Vec<(String, Node)>),
    List(Box<Node>),
    Map(Box<[Node; 2]>),
}

impl Tree {
    pub fn of(schema: &SchemaDescriptor, root: &Type, position: usize) -> Result<Tree> {
        let mut builder = Builder {
            schema,
            position,
            leaves: Vec::new(),
        };
        Ok(Tree {
            root: builder.field(root, Depth::default())?,
            position,
            leaves: builder.leaves,
        })
    }
}

struct Builder<'a> {
    schema: &'a SchemaDescriptor,
    position: usize,
    leaves: Vec<Leaf>,
}

impl Builder<'_> {
    fn field(&mut self, ty: &Type, mut depth: Depth) -> Result<Node> {
        if is_repeated(ty) {
            let item = self.value(ty, inside(depth))?;
            let (leaves, form) = (item.leaves.clone(), Form::List(item.into()));
            return Ok(Node {
                leaves,
                depth,
                form,
            });
        }
        depth.definition += u32::from(ty.is_optional());
        self.value(ty, depth)
    }

    /// One occurrence of a field.
    fn value(&mut self, ty: &Type, depth: Depth) -> Result<Node> {
        let first = self.leaves.len();
        let form = if ty.is_primitive() {
            self.scalar()?
        } else {
            self.group(ty, depth)?
        };
        let leaves = first..self.leaves.len();
        Ok(Node {
            leaves,
            depth,
            form,
        })
    }

    fn scalar(&mut self) -> Result<Form> {
        let leaf = Leaf::of(&self.schema.column(self.position + self.leaves.len()))?;
        if leaf.meaning == Meaning::Binary {
            return Err(Error::unsupported("binary strings in JSON"));
        }
        self.leaves.push(leaf);
        Ok(Form::Scalar)
    }

    fn group(&mut self, ty: &Type, depth: Depth) -> Result<Form> {
        use ConvertedType::{LIST, MAP, MAP_KEY_VALUE};
        let info = ty.get_basic_info();
        if let Some(LogicalType::Variant(_)) = info.logical_type_ref() {
            return Err(Error::unsupported("Parquet's VARIANT type"));
        }
        match (info.converted_type(), ty.get_fields()) {
            (_, []) => Err(Error::unsupported("Parquet structs without fields")),
            (LIST | MAP | MAP_KEY_VALUE, [entry]) if is_repeated(entry) => {
                self.collection(ty, entry, inside(depth))
            }
            (_, fields) => {
                let member = |ty: &Type| Ok((ty.name().to_owned(), self.field(ty, depth)?));
                let members = fields.iter().map(AsRef::as_ref).map(member);
                members.collect::<Result<_>>().map(Form::Struct)
            }
        }
    }

    fn collection(&mut self, ty: &Type, entry: &Type, depth: Depth) -> Result<Form> {
        let is_map = ty.get_basic_info().converted_type() != ConvertedType::LIST;
        // In the lists of old writers the repeated field is the item, not a wrapper around it.
        let is_item = entry.name() == "array" || entry.name() == format!("{}_tuple", ty.name());
        Ok(match entry.is_group().then(|| entry.get_fields()) {
            Some([key, value]) if is_map => {
                Form::Map([self.field(key, depth)?, self.field(value, depth)?].into())
            }
            Some([item]) if !is_item && !is_repeated(item) => {
                Form::List(self.field(item, depth)?.into())
            }
            _ => Form::List(self.value(entry, depth)?.into()),
        })
    }
}

fn is_repeated(ty: &Type) -> bool {
    let info = ty.get_basic_info();
    info.has_repetition() && info.repetition() == Repetition::REPEATED
}

/// The levels within a repeated field.
fn inside(depth: Depth) -> Depth {
    Depth {
        repetition: depth.repetition + 1,
        definition: depth.definition + 1,
    }
}
