//! The eight tables at scale factor 0.01.

use std::fmt::Display;

use tpchgen::distribution::Distributions;
use tpchgen::generators::{
    CustomerGenerator, LineItemGenerator, NationGenerator, OrderGenerator, PartGenerator,
    PartSuppGenerator, RegionGenerator, SupplierGenerator,
};
use tpchgen::text::TextPool;

use Kind::{Date, Int, Key, Money, Text};

const SCALE: f64 = 0.01;

/// Comments are cut from a pool of text. The standard one, of 300 MiB, is too slow to make here.
const TEXT_POOL_BYTES: i32 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// BIGINT
    Key,
    /// INT
    Int,
    /// DECIMAL(15,2)
    Money,
    Date,
    Text,
}

type Columns = &'static [(&'static str, Kind)];

pub struct Table {
    pub name: &'static str,
    pub columns: Columns,
    /// The text of each value.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Takes rows that display as their values, each followed by a bar.
    fn new(name: &'static str, columns: Columns, rows: impl Iterator<Item: Display>) -> Table {
        let split = |row: String| row.split_terminator('|').map(String::from).collect();
        let rows = rows.map(|row| split(row.to_string())).collect();
        Table {
            name,
            columns,
            rows,
        }
    }
}

pub fn tables() -> Vec<Table> {
    let spread = Distributions::static_default();
    let text = &TextPool::new(TEXT_POOL_BYTES, spread);
    let region = RegionGenerator::new_with_distributions_and_text_pool(spread, text);
    let nation = NationGenerator::new_with_distributions_and_text_pool(spread, text);
    let part = PartGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, spread, text);
    let supplier =
        SupplierGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, spread, text);
    let partsupp = PartSuppGenerator::new_with_text_pool(SCALE, 1, 1, text);
    let customer =
        CustomerGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, spread, text);
    let orders = OrderGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, spread, text);
    let lineitem =
        LineItemGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, spread, text);
    vec![
        Table::new("region", REGION, region.iter()),
        Table::new("nation", NATION, nation.iter()),
        Table::new("part", PART, part.iter()),
        Table::new("supplier", SUPPLIER, supplier.iter()),
        Table::new("partsupp", PARTSUPP, partsupp.iter()),
        Table::new("customer", CUSTOMER, customer.iter()),
        Table::new("orders", ORDERS, orders.iter()),
        Table::new("lineitem", LINEITEM, lineitem.iter()),
    ]
}

const REGION: Columns = &[("r_regionkey", Key), ("r_name", Text), ("r_comment", Text)];

const NATION: Columns = &[
    ("n_nationkey", Key),
    ("n_name", Text),
    ("n_regionkey", Key),
    ("n_comment", Text),
];

const PART: Columns = &[
    ("p_partkey", Key),
    ("p_name", Text),
    ("p_mfgr", Text),
    ("p_brand", Text),
    ("p_type", Text),
    ("p_size", Int),
    ("p_container", Text),
    ("p_retailprice", Money),
    ("p_comment", Text),
];

const SUPPLIER: Columns = &[
    ("s_suppkey", Key),
    ("s_name", Text),
    ("s_address", Text),
    ("s_nationkey", Key),
    ("s_phone", Text),
    ("s_acctbal", Money),
    ("s_comment", Text),
];

const PARTSUPP: Columns = &[
    ("ps_partkey", Key),
    ("ps_suppkey", Key),
    ("ps_availqty", Int),
    ("ps_supplycost", Money),
    ("ps_comment", Text),
];

const CUSTOMER: Columns = &[
    ("c_custkey", Key),
    ("c_name", Text),
    ("c_address", Text),
    ("c_nationkey", Key),
    ("c_phone", Text),
    ("c_acctbal", Money),
    ("c_mktsegment", Text),
    ("c_comment", Text),
];

const ORDERS: Columns = &[
    ("o_orderkey", Key),
    ("o_custkey", Key),
    ("o_orderstatus", Text),
    ("o_totalprice", Money),
    ("o_orderdate", Date),
    ("o_orderpriority", Text),
    ("o_clerk", Text),
    ("o_shippriority", Int),
    ("o_comment", Text),
];

const LINEITEM: Columns = &[
    ("l_orderkey", Key),
    ("l_partkey", Key),
    ("l_suppkey", Key),
    ("l_linenumber", Int),
    ("l_quantity", Money),
    ("l_extendedprice", Money),
    ("l_discount", Money),
    ("l_tax", Money),
    ("l_returnflag", Text),
    ("l_linestatus", Text),
    ("l_shipdate", Date),
    ("l_commitdate", Date),
    ("l_receiptdate", Date),
    ("l_shipinstruct", Text),
    ("l_shipmode", Text),
    ("l_comment", Text),
];
