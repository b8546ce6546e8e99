//! A file's top-level columns as fields.

use std::sync::Arc;

use parquet::schema::types::{SchemaDescriptor, Type};
use porpoise_types::{DataType, Error, Field, Result};

use super::Tree;
use crate::parquet::error::corrupt;
use crate::parquet::leaf::Leaf;
use crate::parquet::thrift::Reader;

/// The `parquet` crate recurses over a schema without any limit.
const MAX_NESTING: usize = 64;

/// How a field is read.
#[derive(Debug)]
pub enum Shape {
    /// From the chunk at this position in each row group.
    Flat { position: usize, leaf: Leaf },
    /// As JSON.
    Nested(Arc<Tree>),
    /// Not at all, which stops only the queries that need it.
    Unreadable(Error),
}

pub fn columns(schema: &SchemaDescriptor) -> (Vec<Field>, Vec<Shape>) {
    let mut position = 0;
    let column = |root: &Type| {
        let shape = shape(schema, root, position).unwrap_or_else(Shape::Unreadable);
        position += leaf_count(root);
        let (ty, nullable) = match &shape {
            Shape::Flat { leaf, .. } => (leaf.meaning.data_type(), leaf.meaning.makes_nulls()),
            _ => (DataType::Json, true),
        };
        let field = Field {
            name: root.name().to_owned(),
            ty,
            nullable: nullable || root.is_optional(),
        };
        (field, shape)
    };
    let roots = schema.root_schema().get_fields().iter();
    roots.map(AsRef::as_ref).map(column).unzip()
}

fn shape(schema: &SchemaDescriptor, root: &Type, position: usize) -> Result<Shape> {
    if root.is_primitive() && schema.column(position).max_rep_level() == 0 {
        let leaf = Leaf::of(&schema.column(position))?;
        return Ok(Shape::Flat { position, leaf });
    }
    Ok(Shape::Nested(Tree::of(schema, root, position)?.into()))
}

fn leaf_count(node: &Type) -> usize {
    match node {
        Type::PrimitiveType { .. } => 1,
        Type::GroupType { fields, .. } => fields.iter().map(|field| leaf_count(field)).sum(),
    }
}

/// Refuses, from a footer's bytes, what the `parquet` crate would mishandle.
pub fn check_footer(footer: &[u8]) -> Result<()> {
    const SCHEMA: i64 = 2;
    const ENCRYPTION: i64 = 8;
    let (mut depth, mut encrypted) = (0, false);
    let parsed = Reader::new(footer).members(|reader, member| {
        encrypted |= member.id == ENCRYPTION;
        match member.id {
            SCHEMA => depth = nesting(reader)?.max(depth),
            _ => reader.skip(member)?,
        }
        Some(())
    });
    match parsed {
        None => Err(corrupt("its footer is damaged")),
        _ if encrypted => Err(Error::unsupported("encrypted Parquet files")),
        _ if depth > MAX_NESTING => Err(Error::unsupported(format!(
            "Parquet schemas of more than {MAX_NESTING} levels"
        ))),
        _ => Ok(()),
    }
}

/// The depth of a tree that is listed parents first, each node with its number of children.
fn nesting(reader: &mut Reader<'_>) -> Option<usize> {
    const CHILDREN: i64 = 5;
    let (mut awaited, mut deepest) = (Vec::new(), 0);
    for _ in 0..reader.list()? {
        while awaited.pop_if(|children| *children == 0).is_some() {}
        if let Some(siblings) = awaited.last_mut() {
            *siblings -= 1;
        }
        let mut children = 0;
        reader.members(|reader, member| match member.id {
            CHILDREN => reader.size().map(|count| children = count),
            _ => reader.skip(member),
        })?;
        awaited.push(children);
        deepest = deepest.max(awaited.len());
    }
    Some(deepest)
}
