//! PARTITION BY.

use porpoise_types::{Code, Error, Result};

use crate::ast::{Expr, Partition, PartitionBy, PartitionScheme, PartitionValues, Partitioning};
use crate::parser::Parser;

const WRONG_VALUES: Code = Code::new(1480, "HY000");
const MUST_BE_DEFINED: Code = Code::new(1492, "HY000");
const NO_PARTITIONS: Code = Code::new(1504, "HY000");

const METHODS: &[&str] = &["RANGE", "LIST", "HASH", "LINEAR HASH", "KEY", "LINEAR KEY"];

impl Parser<'_> {
    /// What follows PARTITION BY.
    pub(super) fn partitioning(&mut self) -> Result<Partitioning> {
        let scheme = self.partition_scheme(METHODS, "PARTITIONS")?;
        let subscheme = self.after("SUBPARTITION BY", |parser| {
            parser.partition_scheme(&METHODS[2..], "SUBPARTITIONS")
        })?;
        let mut partitions = Vec::new();
        if self.at("( PARTITION") {
            partitions = self.tuple(|parser| parser.partition(scheme.method))?;
            if scheme
                .count
                .is_some_and(|count| count != partitions.len() as u64)
            {
                return Err(self.expected("as many partitions as PARTITIONS says"));
            }
        } else if let method @ ("RANGE" | "LIST") = scheme.method {
            let message = format!("For {method} partitions each partition must be defined");
            return Err(Error::new(MUST_BE_DEFINED, message).at(self.peek().span));
        }
        Ok(Partitioning {
            scheme,
            subscheme,
            partitions,
        })
    }

    fn partition_scheme(
        &mut self,
        methods: &[&'static str],
        counted: &str,
    ) -> Result<PartitionScheme> {
        let method = self.one_of(methods)?;
        let is_key = method.ends_with("KEY");
        let has_old_hashing = is_key && !self.eat("ALGORITHM = 2") && self.eat("ALGORITHM = 1");
        let by = if is_key {
            PartitionBy::Columns(self.tuple_or_empty(Self::ident)?)
        } else if !method.ends_with("HASH") && self.eat_any(&["COLUMNS", "FIELDS"]) {
            PartitionBy::Columns(self.tuple(Self::ident)?)
        } else {
            PartitionBy::Expr(self.parenthesized(Self::expr)?)
        };
        let span = self.peek().span;
        let count = self.after(counted, Self::unsigned)?;
        if count == Some(0) {
            let message = format!(
                "Number of {} = 0 is not an allowed value",
                counted.to_lowercase()
            );
            return Err(Error::new(NO_PARTITIONS, message).at(span));
        }
        Ok(PartitionScheme {
            method,
            has_old_hashing,
            by,
            count,
        })
    }

    fn partition(&mut self, method: &str) -> Result<Partition> {
        let mut partition = self.named_partition("PARTITION")?;
        partition.values = self.partition_values(method)?;
        while self.partition_option(&mut partition)? {}
        if self.at("(") {
            partition.subpartitions = self.tuple(|parser| {
                let mut subpartition = parser.named_partition("SUBPARTITION")?;
                while parser.partition_option(&mut subpartition)? {}
                Ok(subpartition)
            })?;
        }
        Ok(partition)
    }

    fn named_partition(&mut self, keyword: &str) -> Result<Partition> {
        self.expect(keyword)?;
        Ok(Partition {
            name: self.ident()?,
            values: None,
            max_rows: None,
            min_rows: None,
            comment: None,
            subpartitions: Vec::new(),
        })
    }

    fn partition_values(&mut self, method: &str) -> Result<Option<PartitionValues>> {
        for (clause, owner) in [("VALUES LESS THAN", "RANGE"), ("VALUES IN", "LIST")] {
            if method == owner {
                self.expect(clause)?;
            } else if self.at(clause) {
                let message =
                    format!("Only {owner} PARTITIONING can use {clause} in partition definition");
                return Err(Error::new(WRONG_VALUES, message).at(self.peek().span));
            }
        }
        Ok(match method {
            "RANGE" if self.eat("MAXVALUE") => Some(PartitionValues::LessThan(vec![None])),
            "RANGE" => Some(PartitionValues::LessThan(self.tuple(Self::upper_bound)?)),
            "LIST" => Some(PartitionValues::In(self.tuple(Self::expr)?)),
            _ => None,
        })
    }

    fn upper_bound(&mut self) -> Result<Option<Expr>> {
        (!self.eat("MAXVALUE")).then(|| self.expr()).transpose()
    }

    fn partition_option(&mut self, partition: &mut Partition) -> Result<bool> {
        if let Some(rows) = self.option("MAX_ROWS", Self::unsigned)? {
            partition.max_rows = Some(rows);
        } else if let Some(rows) = self.option("MIN_ROWS", Self::unsigned)? {
            partition.min_rows = Some(rows);
        } else if let Some(comment) = self.option("COMMENT", Self::text_string)? {
            partition.comment = Some(comment);
        } else if self.eat_any(&["STORAGE ENGINE", "ENGINE"]) {
            self.skip_option_value()?;
        } else {
            return self.skip_storage_option();
        }
        Ok(true)
    }
}
