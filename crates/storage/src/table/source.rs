//! A version of a table as something to scan, with a block for each segment.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use porpoise_exec::source::{BlockReader, Source, Zone};
use porpoise_memory::Pool;
use porpoise_planner::ROW_ID;
use porpoise_types::{DataType, Field, Result, Value};
use porpoise_vector::{Chunk, Column, Flat};

use super::segment::ColumnReader;
use super::{IndexedColumn, Keys, Part, RowId, Table};

/// With more keys than this to look up, the table is scanned.
const MOST_LOOKUPS: usize = 1 << 14;

struct TableSource {
    name: String,
    table: Arc<Table>,
    /// The table's fields and then the row id, if that is wanted.
    with_row_id: Option<Vec<Field>>,
    /// If an index has found the only rows that matter, those, by part and in order.
    found: Option<Vec<(usize, Arc<[u32]>)>>,
}

impl Table {
    pub fn source(self: &Arc<Table>, name: &str) -> Arc<dyn Source> {
        Arc::new(TableSource::new(self, name, None))
    }

    /// With one more column, which is invisible and names each row to a [`Writer`](super::Writer).
    pub fn source_with_row_ids(self: &Arc<Table>, name: &str) -> Arc<dyn Source> {
        let mut fields = self.definition.fields.clone();
        fields.push(Field {
            name: ROW_ID.to_owned(),
            ty: DataType::BIGINT,
            nullable: false,
        });
        Arc::new(TableSource::new(self, name, Some(fields)))
    }
}

impl TableSource {
    fn new(table: &Arc<Table>, name: &str, with_row_id: Option<Vec<Field>>) -> TableSource {
        TableSource {
            name: name.to_owned(),
            table: table.clone(),
            with_row_id,
            found: None,
        }
    }

    fn part_number(&self, block: usize) -> usize {
        self.found.as_ref().map_or(block, |found| found[block].0)
    }

    fn part(&self, block: usize) -> &Part {
        &self.table.parts[self.part_number(block)]
    }

    /// Every combination of the values that `columns` may have, if they are known and few enough.
    fn combinations(
        &self,
        columns: &[IndexedColumn],
        known: &[(usize, Vec<Value>)],
    ) -> Option<Chunk> {
        let mut combined = Chunk::new(Vec::new(), 1);
        for column in columns {
            let (_, values) = known.iter().find(|known| known.0 == column.position)?;
            let (count, rows) = (values.len() as u32, combined.rows() * values.len());
            if rows > MOST_LOOKUPS {
                return None;
            }
            let lane = self.fields()[column.position].ty.lane();
            let values = Flat::from_values(lane, values.iter().map(Value::as_ref));
            let pairs = (0..rows as u32).map(|row| (row / count, row % count));
            let (earlier, own): (Vec<u32>, Vec<u32>) = pairs.unzip();
            combined = combined.take(&earlier);
            combined.push(values.take(&own).into());
        }
        Some(combined)
    }
}

impl fmt::Debug for TableSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Source for TableSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn fields(&self) -> &[Field] {
        let own = &self.table.definition.fields;
        self.with_row_id.as_ref().unwrap_or(own)
    }

    fn is_invisible(&self, column: usize) -> bool {
        let traits = self.table.definition.columns.get(column);
        traits.is_none_or(|traits| traits.invisible)
    }

    fn block_count(&self) -> usize {
        self.found.as_ref().map_or(self.table.parts.len(), Vec::len)
    }

    fn block_rows(&self, block: usize) -> usize {
        self.part(block).segment.summary.rows
    }

    fn rows(&self) -> usize {
        match &self.found {
            Some(found) => found.iter().map(|(_, rows)| rows.len()).sum(),
            None => self.table.rows(),
        }
    }

    fn zone(&self, block: usize, column: usize) -> Zone {
        match column < self.table.definition.fields.len() {
            true => self.part(block).segment.zone(column),
            false => Zone::unknown(0..self.block_rows(block)),
        }
    }

    fn look_up(&self, known: &[(usize, Vec<Value>)]) -> Result<Option<Arc<dyn Source>>> {
        let definition = &self.table.definition;
        let usable = definition.unique_keys().find_map(|key| {
            let columns = key.columns();
            // Strings can be equal although their first characters are not, as 'ß' and 'ss' are.
            let is_whole = columns.iter().all(|column| column.prefix.is_none());
            Some((
                self.combinations(&columns, known).filter(|_| is_whole)?,
                columns,
                key,
            ))
        });
        let Some((values, columns, key)) = usable else {
            return Ok(None);
        };
        let (keys, mut ids) = (Keys::of_values(definition, &columns, &values), Vec::new());
        self.table
            .find(&columns, &keys, &mut |_, id| ids.push(id))?;
        let name = format!("{} by key {}", self.name, key.name);
        Ok(Some(Arc::new(TableSource {
            found: Some(RowId::by_part(ids)),
            ..TableSource::new(&self.table, &name, self.with_row_id.clone())
        })))
    }

    fn open(&self, block: usize, memory: &Pool) -> Result<Box<dyn BlockReader>> {
        Ok(Box::new(Reader {
            table: self.table.clone(),
            part: self.part_number(block),
            found: self.found.as_ref().map(|found| found[block].1.clone()),
            columns: Vec::new(),
            memory: memory.clone(),
        }))
    }
}

struct Reader {
    table: Arc<Table>,
    part: usize,
    found: Option<Arc<[u32]>>,
    /// By position, from their first use.
    columns: Vec<Option<ColumnReader>>,
    memory: Pool,
}

impl BlockReader for Reader {
    fn present(&self, rows: Range<usize>) -> Option<Vec<u32>> {
        let Some(found) = &self.found else {
            return self.table.parts[self.part].present(rows);
        };
        let place = |row| found.partition_point(|&found| (found as usize) < row);
        let within = found[place(rows.start)..place(rows.end)].iter();
        Some(within.map(|row| row - rows.start as u32).collect())
    }

    fn read(
        &mut self,
        column: usize,
        rows: Range<usize>,
        selection: Option<&[u32]>,
    ) -> Result<Column> {
        let Some(field) = self.table.definition.fields.get(column) else {
            let first = RowId::new(self.part, rows.start as u32).to_number();
            let ids: Vec<i64> = match selection {
                Some(selection) => selection
                    .iter()
                    .map(|&row| first + i64::from(row))
                    .collect(),
                None => (first..).take(rows.len()).collect(),
            };
            return Ok(Flat::from(ids).into());
        };
        if self.columns.len() <= column {
            self.columns.resize_with(column + 1, || None);
        }
        let reader = match &mut self.columns[column] {
            Some(reader) => reader,
            none => {
                let segment = &self.table.parts[self.part].segment;
                none.insert(segment.column(column, &field.ty, &self.memory)?)
            }
        };
        reader.read(rows, selection)
    }
}
