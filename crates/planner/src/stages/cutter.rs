//! The walk over a plan, and the making of stages.

use std::collections::HashMap;

use porpoise_exec::Sizes;
use porpoise_exec::exchange::{Output, Reach, Receive, Routing};
use porpoise_exec::plan::{JoinFilterId, Node, Op, PhysicalPlan};
use porpoise_functions::{ColumnId, Expr};
use porpoise_types::{Collation, Lane, Settings};

use super::rounding::rounded_columns;
use super::{Capacity, Stage, Stages};
use crate::logical::{ColumnSet, reads_any};

/// A task's rows are meant to take one part in this many of its memory.
const OUTPUTS_IN_LIMIT: usize = 4;
const MAX_TASK_BYTES: usize = 512 << 20;
/// Every task of a stage may have a part for every task of the next.
const MAX_TASKS_PER_SLOT: usize = 64;
const NUMBER_BYTES: f64 = 8.0;
const TEXT_BYTES: f64 = 32.0;

pub type HashKeys = Vec<(ColumnId, Collation)>;

pub struct Cutter<'a> {
    plan: &'a PhysicalPlan,
    pub settings: &'a Settings,
    pub capacity: Capacity,
    sizes: Sizes,
    pub result: Stages,
    /// No row may be routed by these.
    pub rounded: ColumnSet,
    /// The stage of each shared body that has been cut.
    shared: HashMap<usize, usize>,
    /// The stage and the column that have the build keys of a join.
    pub build_keys: HashMap<JoinFilterId, (usize, ColumnId)>,
}

/// A stage so far. Its tasks' rows, one task after another, are those of `node`.
#[derive(Clone)]
pub struct Fragment {
    pub node: Node,
    pub tasks: Tasks,
    /// Rows that are equal in these columns are in the same task.
    pub hashed: HashKeys,
    /// Why it has a single task.
    pub reason: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Tasks {
    Exactly(usize),
    /// It shares out the blocks of a scan, so the choice can wait until its output is known.
    UpTo(usize),
}

impl Fragment {
    pub fn new(node: Node, tasks: Tasks) -> Fragment {
        Fragment {
            node,
            tasks,
            hashed: Vec::new(),
            reason: None,
        }
    }

    pub fn is_single(&self) -> bool {
        matches!(self.tasks, Tasks::Exactly(1) | Tasks::UpTo(0 | 1))
    }

    /// Puts it beneath a copy of `node`.
    pub fn then(self, node: &Node) -> Fragment {
        Fragment {
            node: node.over(vec![self.node]),
            ..self
        }
    }
}

impl<'a> Cutter<'a> {
    pub fn new(
        plan: &'a PhysicalPlan,
        capacity: Capacity,
        sizes: Sizes,
        settings: &'a Settings,
    ) -> Cutter<'a> {
        let result = Stages {
            stages: Vec::new(),
            columns: plan.columns.clone(),
            node_count: plan.node_count,
            branches: HashMap::new(),
            roles: HashMap::new(),
        };
        Cutter {
            plan,
            settings,
            capacity,
            sizes,
            result,
            rounded: rounded_columns(plan),
            shared: HashMap::new(),
            build_keys: HashMap::new(),
        }
    }

    pub fn finish(mut self) -> Stages {
        let root = self.cut(&self.plan.root);
        let last = self.close(root);
        self.add_output(last, self.plan.output.clone(), Routing::Whole);
        self.result
    }

    pub fn cut(&mut self, node: &Node) -> Fragment {
        match &node.op {
            Op::Scan(scan) => Fragment::new(node.clone(), Tasks::UpTo(scan.source.block_count())),
            Op::Selection(_) | Op::Projection(_) | Op::Unnest(..) | Op::Shortlist(_) => {
                self.cut(&node.inputs[0]).then(node)
            }
            Op::Shared { body, columns } => {
                let node = self.shared(node, *body, columns, Reach::Own);
                let tasks = self.result.stages[self.shared[body]].tasks;
                Fragment::new(node, Tasks::Exactly(tasks))
            }
            Op::HashJoin(join) => self.join(node, join),
            Op::HashAggregate { .. } => self.aggregate(node),
            Op::Sort { keys, limit } => self.sort(node, keys, *limit),
            Op::Limit { offset, count, per } => {
                self.limit(node, offset.saturating_add(*count), per)
            }
            Op::Window(window) => self.window(node, window),
            Op::Union(_) => self.union(node),
            _ => Fragment {
                reason: matches!(node.op, Op::Recursive(..)).then_some("it is recursive"),
                ..Fragment::new(self.whole(node), Tasks::Exactly(1))
            },
        }
    }

    /// A copy for one task to run.
    fn whole(&mut self, node: &Node) -> Node {
        match &node.op {
            Op::Shared { body, columns } => self.shared(node, *body, columns, Reach::All),
            _ => node.over(node.inputs.iter().map(|it| self.whole(it)).collect()),
        }
    }

    fn shared(&mut self, node: &Node, body: usize, columns: &[ColumnId], reach: Reach) -> Node {
        if let (false, Some(root)) = (self.shared.contains_key(&body), &self.plan.shared[body]) {
            let fragment = self.cut(root);
            let stage = self.close(fragment);
            self.shared.insert(body, stage);
        }
        let mut received = self.receive(self.shared[&body], Routing::Whole, reach);
        if let Op::Receive(receive) = &mut received.op {
            let position = |id| received.output.iter().position(|own| own == id);
            receive.columns = columns.iter().filter_map(position).collect();
        }
        received.output = node.output.clone();
        received
    }

    /// Each task takes a share of one input, so the inputs keep their order.
    fn union(&mut self, node: &Node) -> Fragment {
        let inputs: Vec<Fragment> = node.inputs.iter().map(|it| self.cut(it)).collect();
        let mut tasks = 1;
        if !inputs.iter().all(Fragment::is_single) {
            let branches: Vec<usize> = inputs.iter().map(|it| self.task_count(it)).collect();
            tasks = branches.iter().sum();
            self.result.branches.insert(node.id, branches);
        }
        let inputs = inputs.into_iter().map(|input| input.node).collect();
        Fragment::new(node.over(inputs), Tasks::Exactly(tasks))
    }

    /// Makes a stage of it, as yet without outputs.
    pub fn close(&mut self, mut fragment: Fragment) -> usize {
        let tasks = self.task_count(&fragment);
        self.place_filters(&mut fragment.node, Some(tasks));
        self.add_stage(fragment, tasks, false)
    }

    pub fn add_stage(&mut self, fragment: Fragment, tasks: usize, is_sample: bool) -> usize {
        self.result.stages.push(Stage {
            root: fragment.node,
            tasks,
            outputs: Vec::new(),
            is_sample,
            reason: fragment.reason,
        });
        self.result.stages.len() - 1
    }

    pub fn add_output(
        &mut self,
        stage: usize,
        columns: Vec<ColumnId>,
        routing: Routing,
    ) -> Receive {
        let positions = (0..columns.len()).collect();
        let (outputs, new) = (
            &mut self.result.stages[stage].outputs,
            Output { columns, routing },
        );
        let output = outputs.iter().position(|known| *known == new);
        let output = output.unwrap_or_else(|| {
            outputs.push(new);
            outputs.len() - 1
        });
        Receive {
            stage,
            output,
            reach: Reach::All,
            columns: positions,
            inputs: 0..0,
        }
    }

    /// A node that reads all the columns of a stage.
    pub fn receive(&mut self, stage: usize, routing: Routing, reach: Reach) -> Node {
        let root = &self.result.stages[stage].root;
        let (columns, rows) = (root.output.clone(), root.estimated_rows);
        let receive = self.add_output(stage, columns.clone(), routing);
        self.node(
            Op::Receive(Receive { reach, ..receive }),
            Vec::new(),
            columns,
            rows,
        )
    }

    /// Brings all the rows to one task.
    pub fn gather(&mut self, fragment: Fragment, reason: &'static str) -> Fragment {
        if fragment.is_single() {
            return fragment;
        }
        let stage = self.close(fragment);
        let node = self.receive(stage, Routing::Whole, Reach::All);
        Fragment {
            reason: Some(reason),
            ..Fragment::new(node, Tasks::Exactly(1))
        }
    }

    /// Brings together the rows of a stage that are equal in `keys`.
    pub fn shuffle(&mut self, stage: usize, keys: HashKeys, parts: usize) -> Fragment {
        let hashed = keys.clone();
        let node = self.receive(stage, Routing::Hash { keys, parts }, Reach::Partition);
        Fragment {
            hashed,
            ..Fragment::new(node, Tasks::Exactly(parts))
        }
    }

    /// Has `rows` compute those of `keys` that are no columns, and makes them refer to the results.
    pub fn as_columns(&mut self, rows: &mut Fragment, keys: Vec<&mut Expr>) -> HashKeys {
        let mut output = rows.node.output.clone();
        let mut exprs: Vec<Expr> = output
            .iter()
            .map(|&id| self.result.columns.expr(id))
            .collect();
        let mut found = Vec::new();
        for key in keys {
            let id = key.as_column().unwrap_or_else(|| {
                let name = key.describe(&|id| self.result.columns.name(id).to_owned());
                let id = self.result.columns.add(name, key.ty.clone());
                self.rounded.extend(self.is_rounded(key).then_some(id));
                output.push(id);
                exprs.push(std::mem::replace(key, self.result.columns.expr(id)));
                id
            });
            found.push((id, key.ty.collation()));
        }
        if output.len() > rows.node.output.len() {
            self.wrap(&mut rows.node, Op::Projection(exprs), output);
        }
        found
    }

    pub fn is_rounded(&self, key: &Expr) -> bool {
        reads_any(key, &self.rounded)
    }

    /// Puts a new node above `node`.
    pub fn wrap(&mut self, node: &mut Node, op: Op, output: Vec<ColumnId>) {
        let parent = self.node(op, Vec::new(), output, node.estimated_rows);
        let input = std::mem::replace(node, parent);
        node.inputs.push(input);
    }

    pub fn node(&mut self, op: Op, inputs: Vec<Node>, output: Vec<ColumnId>, rows: f64) -> Node {
        self.result.node_count += 1;
        Node {
            id: self.result.node_count - 1,
            op,
            inputs,
            output,
            estimated_rows: rows,
        }
    }

    pub fn task_count(&self, fragment: &Fragment) -> usize {
        match fragment.tasks {
            Tasks::Exactly(tasks) => tasks,
            Tasks::UpTo(most) => self.tasks_for(self.bytes(&fragment.node)).min(most).max(1),
        }
    }

    /// Whole rounds of the cluster's slots, as many as keep each task's rows small enough.
    pub fn tasks_for(&self, bytes: f64) -> usize {
        let Capacity {
            slots,
            memory_limit,
        } = self.capacity;
        let round_bytes = slots * MAX_TASK_BYTES.min(memory_limit / OUTPUTS_IN_LIMIT);
        slots * ((bytes / round_bytes as f64).ceil() as usize).clamp(1, MAX_TASKS_PER_SLOT)
    }

    /// Whether sharing out so much would take longer than working on it.
    pub fn is_small(&self, bytes: f64) -> bool {
        bytes <= self.sizes.work_bytes as f64
    }

    pub fn bytes(&self, node: &Node) -> f64 {
        let width = |&id: &ColumnId| match self.result.columns.ty(id).lane() {
            Lane::Bytes => TEXT_BYTES,
            _ => NUMBER_BYTES,
        };
        node.estimated_rows * node.output.iter().map(width).sum::<f64>()
    }
}
